// The readers of point files.

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>

#include <gtest/gtest.h>

#include <berth/tools/text/decode.hpp>

#include "points/generate.hpp"
#include "points/read.hpp"
#include "support/errors.hpp"

namespace berth::test {
namespace {

using namespace std::string_literals;
using apps::Cloud;
using apps::parse_points;

Cloud two_points() {
  return {{1.5, -2, 300}, {0.25, 5, 6}};
}

void expect_two_points(std::string const& extension, std::initializer_list<std::string> files) {
  for (auto const& file : files) {
    try {
      EXPECT_EQ(parse_points(file, extension), two_points()) << file;
    } catch (Error const& error) {
      ADD_FAILURE() << error.what() << "\nin\n" << file;
    }
  }
}

std::string as_utf16(std::string const& ascii, bool big_endian) {
  std::string wide;
  for (char const c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

/// The code units as a file holds them, after a byte-order mark.
template <class Unit>
std::string with_mark(std::basic_string<Unit> const& units, bool big_endian) {
  std::string bytes;
  for (std::uint32_t const unit : Unit{0xFEFF} + units) {
    for (std::size_t i = 0; i < sizeof(Unit); ++i) {
      bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof(Unit) - 1 - i : i));
    }
  }
  return bytes;
}

TEST(DecodeText, FollowsTheByteOrderMark) {
  for (bool const big : {false, true}) {
    EXPECT_EQ(detail::decode_text(with_mark(u"a\u00F6\U0001F600"s, big)), "a\u00F6\U0001F600");
    EXPECT_EQ(detail::decode_text(with_mark(U"a\u00F6\U0001F600"s, big)), "a\u00F6\U0001F600");
    EXPECT_EQ(detail::decode_text(with_mark(u""s, big)), "");
    EXPECT_EQ(detail::decode_text(with_mark(std::u16string(10'000, u'x'), big)),
              std::string(10'000, 'x'));
  }
  EXPECT_EQ(detail::decode_text("\xEF\xBB\xBFx"), "x");
  EXPECT_EQ(detail::decode_text("Latin-1: \xF6"), "Latin-1: \xF6");
}

TEST(DecodeText, ReplacesInvalidUnitsAndRefusesPartOfOne) {
  EXPECT_EQ(detail::decode_text(with_mark(std::u16string{0xD800, u'x', 0xDC00, 0xD800}, false)),
            "\uFFFDx\uFFFD\uFFFD");
  EXPECT_EQ(detail::decode_text(with_mark(std::u32string{0xD800, U'x', 0xFFFFFFFF}, true)),
            "\uFFFDx\uFFFD");
  EXPECT_FAILS(detail::decode_text("\xFF\xFEx"), "UTF-16", "truncated");
  EXPECT_FAILS(detail::decode_text(with_mark(std::u32string{}, false) + "xy"), "UTF-32",
               "truncated");
}

TEST(Table, ReadsTextAsPeopleSaveIt) {
  std::string const plain = "1.5 -2 300\n0.25 5 6\n";
  expect_two_points(
      ".xyz",
      {plain, "1.5 -2 300\r\n0.25 5 6", "1.5 -2 300\r0.25 5 6\r", "\xEF\xBB\xBF" + plain + "\x1A",
       "\xFF\xFE" + as_utf16(plain, false), "\xFE\xFF" + as_utf16(plain, true),
       as_utf16(plain, false), as_utf16(plain, true), "\n  1.5\t\t-2   3e2 \n\n\t+.25\t5.\t6\n\n",
       "1.5\u00A0\u22122 3.0D+02\n0.25 5 6\n", "1,5 -2,0 300,0\n0,25 5 6\n",
       "# made by a scanner\n1.5 -2 300 # first\n// and\n% so on\n0.25 5 6\n",
       "1.5 -2 300 255 0 0\n0.25 5 6 0 255 0\n", "Scan 2 of room 101\n" + plain, "2\n" + plain,
       "2\nenergy -1.5 2 3\nC 1.5 -2 300\nH 0.25 5 6\n", "2\n\nC 1.5 -2 300\nH 0.25 5 6\n",
       "# id z y x\n7 300 -2 1.5\n8 6 5 0.25\n"});
}

TEST(Table, ReadsWhatSpreadsheetsAndProgramsExport) {
  expect_two_points(
      ".CSV", {"1.5,-2,300\n0.25,5,6\n", "x,y,z\n1.5, -2, 300,\n,,\n0.25, 5, 6,\n",
               "sep=;\nX;Y;Z\n1,5;-2;300\n0,25;5;6\n",
               "\"x\",\"y\",\"z\"\n\"1,5\",\"-2\",\"300\"\n\"0,25\",\"5\",\"6\"\n",
               "Survey,,\nExported 2026-01-02,,\n\nx,y,z\nm,m,m\n1.5,-2,300\nx,y,z\n0.25,5,6\n",
               ",z,name,x,y\n0,300,\"a, \"\"b\"\" #1\",1.5,-2\n1,6,,0.25,5\n",
               "name,x,y,z\nPoint #1,1.5,-2,300\nb,0.25,5,6\n",
               "name\tX (m)\tY (m)\tZ (m)\tnormal x\nbig tree\t1.5\t-2\t300\t1\n\t0.25\t5\t6\n",
               "//X,Y,Z,R\n1.5,-2,300,9\n0.25,5,6,9\n",
               "T,Points:0,Points:1,Points:2\n9,1.5,-2,300\n9,0.25,5,6\n",
               "id|pos_x|pos_y|pos_z\n1|1.5|-2|300\n2|0.25|5|6\n",
               "east,north,height\n1.5,-2,300\n0.25,5,6\n", "V1,V2,V3\n1.5,-2,300\n0.25,5,6\n"});
}

TEST(Table, ReadsACountWithDimensionsOnlyIfItIsRight) {
  std::string const plain = "1.5 -2 300\n0.25 5 6\n";
  expect_two_points(".xyz",
                    {"2 3\n" + plain, "Scan\n 2\t3 # points\n" + plain, "2 3\nx y z\n" + plain,
                     "2,3,\n1.5,-2,300\n0.25,5,6\n", "2;3\n1,5;-2;300\n0,25;5;6\n"});
  EXPECT_FAILS(parse_points("8 3\n" + plain, ".xyz"), "line 1", "z is missing", "claims 8",
               "holds 2");
  EXPECT_FAILS(parse_points("2 4\n1 2 3 4\n5 6 7 8\n", ".xyz"), "line 1", "3 dimensions");
  EXPECT_FAILS(parse_points("x y z\n2 3\n" + plain, ".xyz"), "line 2", "z is missing");
  EXPECT_FAILS(parse_points("2 3\n2 3\n" + plain, ".xyz"), "line 2", "z is missing");
}

TEST(Table, TakesDashesForUnitsOnlyRightUnderTheNames) {
  std::string const plain = "1.5,-2,300\n0.25,5,6\n";
  expect_two_points(".csv", {"x,y,z\n-,-,-\n" + plain, "x,y,z\n[m],[m],[-]\n" + plain,
                             "east,north,height\n-,-,-\n" + plain, "# x,y,z\n-,-,-\n" + plain,
                             "id x y z\n-- --- --- ---\n7 1.5 -2 300\n8 0.25 5 6\n"});
  EXPECT_FAILS(parse_points("-,-,-\n" + plain, ".csv"), "line 1", "units or a point");
  EXPECT_FAILS(parse_points("Survey\n-,-,-\n" + plain, ".csv"), "line 2", "units or a point");
  EXPECT_FAILS(parse_points("x,y,z\nm,m,m\n-,-,-\n" + plain, ".csv"), "line 3", "units or a point");
  EXPECT_FAILS(parse_points("x,y,z\n" + plain + "-,-,-\n", ".csv"), "line 4", "'-'");
  EXPECT_FAILS(parse_points("name,x,y,z\noak,-,-,-\nelm,1,2,3\n", ".csv"), "line 2", "'-'");
}

TEST(Table, AsksWhereTheColumnsAreUnclear) {
  std::string const named = "id,east,north,height\n1,1.5,-2,300\n2,0.25,5,6\n";
  EXPECT_FAILS(parse_points(named, ".csv"), "--columns");
  EXPECT_EQ(parse_points(named, ".csv", {"East", "north", "4"}), two_points());
  EXPECT_EQ(parse_points(named, ".csv", {"2", "3", "4"}), two_points());
  EXPECT_FAILS(parse_points(named, ".csv", {"east", "north", "up"}), "'up'");
  EXPECT_FAILS(parse_points("1 .5 2 3\n2 .7 2 3\n3 .1 2 3\n4 .2 2 3\n", ".xyz"), "row numbers");
  EXPECT_FAILS(parse_points("id,x,y\n1,1.5,-2\n2,0.25,5\n", ".csv"), "--columns");
}

TEST(Table, NamesTheBadLine) {
  EXPECT_FAILS(parse_points("1 2 3\n\n4 five 6\n", ".xyz"), "line 3", "'five'");
  EXPECT_FAILS(parse_points("NA NA NA\n4 5 6\n", ".xyz"), "line 1", "not a number");
  EXPECT_FAILS(parse_points("1 2 3x\n4 5 6\n", ".xyz"), "line 1", "'3x'");
  EXPECT_FAILS(parse_points("1 2\n4 5 6\n", ".xyz"), "line 1", "z is missing");
  EXPECT_FAILS(parse_points("1.5 abc def\n4 5 6\n", ".xyz"), "line 1", "'abc'");
  EXPECT_FAILS(parse_points("1 2 3\nhello\n4 5 6\n", ".xyz"), "line 2");
  EXPECT_FAILS(parse_points("1 2 3\r\n4 5", ".xyz"), "line 2", "z is missing");
  EXPECT_FAILS(parse_points("1 2 3\n4 5 6 7 8 9\n", ".xyz"), "line 2", "6 fields");
  EXPECT_FAILS(parse_points("1\t2\t3\t9\n4\t\t6\t9\n", ".xyz"), "line 2");
  EXPECT_FAILS(parse_points("x,y,z\n1,,3\n", ".csv"), "line 2", "y is missing");
  EXPECT_FAILS(parse_points("x,y,z\nNA,NA,NA\n1,2,3\n", ".csv"), "line 2", "'NA'");
  EXPECT_FAILS(parse_points("x,y,z\n1,2,3\n#N/A,2,3\n", ".csv"), "line 3");
  EXPECT_FAILS(parse_points("x,y,z\n1,5,2,5,3,5\n", ".csv"), "line 2", "6 fields");
  EXPECT_FAILS(parse_points("1.5;2;3\n1,234;5;6\n", ".csv"), "line 2", "decimal mark");
  EXPECT_FAILS(parse_points("1,2,3\n\"1,234\",5,6\n", ".csv"), "line 2", "thousands");
  EXPECT_FAILS(parse_points("id,x,y,z\na,1,2,3\nTotal,1,2,3\n\n", ".csv"), "line 3", "summary");
  EXPECT_FAILS(parse_points("1;2;3\n1,234.5;5;6\n", ".csv"), "line 2", "thousands");
  EXPECT_FAILS(parse_points("1 2 3\n4 5\0 6\n"s, ".xyz"), "line 2", "zero byte");
}

TEST(Table, RefusesWhatIsNotFiniteOrNotAllThere) {
  EXPECT_FAILS(parse_points("nan nan nan\n1 2 3\n", ".xyz"), "line 1", "NaN");
  EXPECT_FAILS(parse_points("1 2 3\n1 -inf 3\n", ".xyz"), "line 2", "infinite");
  EXPECT_FAILS(parse_points("1 2 1e999\n", ".xyz"), "line 1", "infinite");
  EXPECT_FAILS(parse_points("1 2 1e200\n", ".xyz"), "line 1", "1e150");
  EXPECT_EQ(parse_points("1 2 1e-999\n", ".xyz"), (Cloud{{1, 2, 0}}));
  EXPECT_FAILS(parse_points("3\n1 2 3\n", ".xyz"), "claims 3", "truncated");
  EXPECT_FAILS(parse_points("", ".xyz"), "empty");
  EXPECT_FAILS(parse_points("x,y,z\n", ".csv"), "no points");
  EXPECT_FAILS(parse_points("\x1F\x8B\x08", ".gz"), "gzip");
}

TEST(Obj, ReadsTheVerticesAlone) {
  std::string const mesh =
      "# Blender\nmtllib a.mtl\nv 1.5 -2 300 1\nvn 0 0 1\nvt 0 1\n v 0.25 \\\r\n 5 6 # c\nf 1/1/1 "
      "2//1 -1\n";
  expect_two_points(".obj", {mesh, "\xFF\xFE" + as_utf16(mesh, false)});
  expect_two_points("", {mesh});
  EXPECT_FAILS(parse_points("v 1 2 3\nv 1 2\n", ".obj"), "line 2", "z is missing");
  EXPECT_FAILS(parse_points("v 1 nan 3\n", ".obj"), "line 1", "NaN");
  EXPECT_FAILS(parse_points("v 1 2 3\nv1 2 3\n", ".obj"), "line 2", "keyword");
  EXPECT_FAILS(parse_points("v 1 2 3\nf 1 2 3\n", ".obj"), "line 2", "vertex 3", "truncated");
}

std::string ply_header(std::string const& format, std::string const& vertices = "2",
                       std::string const& end = "\n") {
  std::string header;
  for (auto const& line :
       {"ply"s, "format " + format + " 1.0", "comment made by hand"s, "element face 1"s,
        "property list uchar short corners"s, "element vertex " + vertices, "property double x"s,
        "property uchar red"s, "property float32 z"s, "property int16 y"s, "end_header"s}) {
    header += line + end;
  }
  return header;
}

std::string ply_binary(bool big_endian, Cloud const& points = two_points()) {
  std::string body;
  auto const put = [&]<class T>(T value) {
    auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (big_endian != (std::endian::native == std::endian::big)) std::ranges::reverse(bytes);
    body.append(bytes.begin(), bytes.end());
  };
  put('\n');  // A list of 10, so that the data starts like a line end.
  body.append(20, '\r');
  for (auto const& point : points) {
    put(point.x);
    put('r');
    put(static_cast<float>(point.z));
    put(static_cast<std::int16_t>(point.y));
  }
  return body;
}

constexpr char const* ply_text = "3 0 1 1\n1.5 9 300 -2\n0.25 9 6 5\n";
constexpr char const* little = "binary_little_endian";

TEST(Ply, ReadsTextAndBothByteOrders) {
  expect_two_points(".dat", {ply_header("ascii") + ply_text,
                             "\xEF\xBB\xBF" + ply_header("ascii", "2", " \r\n") + ply_text + "\n",
                             "\xFF\xFE" + as_utf16(ply_header("ascii") + ply_text, false),
                             ply_header(little) + ply_binary(false),
                             ply_header(little, "2", "\r\n") + ply_binary(false) + "\n",
                             ply_header(little, "2", "\r") + ply_binary(false),
                             ply_header("binary_big_endian") + ply_binary(true)});
}

TEST(Ply, RefusesAHeaderThatDoesNotFitTheBody) {
  for (std::string const count : {"3", "4000000000", "99999999999999999999999"}) {
    EXPECT_FAILS(parse_points(ply_header("ascii", count) + ply_text, ".ply"), "claims", "only 2");
    EXPECT_FAILS(parse_points(ply_header(little, count) + ply_binary(false), ".ply"), "claims",
                 "only 2");
  }
  EXPECT_FAILS(parse_points(ply_header("ascii", "1") + ply_text, ".ply"), "line 14",
               "more than its header");
  EXPECT_FAILS(parse_points(ply_header(little, "1") + ply_binary(false), ".ply"), "15 bytes more");
  EXPECT_FAILS(parse_points(ply_header("ascii", "-2") + ply_text, ".ply"), "line 6");
  EXPECT_FAILS(parse_points(ply_header("ascii") + "0\n1 2 3 4\n1 2 3\n", ".ply"), "line 14");
  EXPECT_FAILS(parse_points(ply_header("ebcdic"), ".ply"), "line 2", "'ebcdic'");
  EXPECT_FAILS(parse_points("ply\nformat ascii 1.0\nelement vertex 0\nend_header\n", ".ply"),
               "no property x");
  EXPECT_FAILS(
      parse_points(ply_header(little) + ply_binary(false, {{1, 2, 3}, {1, 2, NAN}}), ".ply"),
      "vertex 2", "z is NaN");
}

TEST(Ply, EveryTruncationOfABinaryFileIsAnError) {
  std::string const whole = ply_header(little) + ply_binary(false);
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_THROW(parse_points(whole.substr(0, length), ".ply"), Error) << length;
  }
}

TEST(Readers, GiveFinitePointsOrAnErrorForAnyDamage) {
  std::mt19937 random(1);
  std::string const tempting = "0123456789 \t\r\n,;.#\"-e\\\xFF\xFE\0"s;
  int read = 0;
  for (auto const& sample : {ply_header(little) + ply_binary(false), ply_header("ascii") + ply_text,
                             "title\nid,x,y,z\n1,\"1.5\",-2,300\n2,0.25,5,6\n"s,
                             "2\nt\nC 1 2 3\nH 4 5 6\n"s, "v 1 2 3\nv 4 5 \\\n6\nf 1 2 2\n"s}) {
    for (int trial = 0; trial < 3000; ++trial) {
      std::string file = sample;
      for (auto edits = 1 + random() % 3; edits > 0; --edits) {
        file.replace(random() % file.size(), random() % 3, random() % 3,
                     tempting[random() % tempting.size()]);
      }
      try {
        for (auto const& point : parse_points(file, "")) {
          ASSERT_TRUE(std::isfinite(point.x + point.y + point.z)) << file;
        }
        ++read;
      } catch (Error const& error) {
        ASSERT_STRNE(error.what(), "");
      }
    }
  }
  EXPECT_GT(read, 1000);
}

TEST(Clouds, ThatCollapseInFloatAreRefused) {
  EXPECT_FAILS(apps::to_float({{0, 0, 0}, {1e-50, 0, 0}}), "too close together for float");
  EXPECT_THAT(apps::to_float({{1, 2, 3}, {1, 2, 3}}), ::testing::Each(Point<float>{1, 2, 3}));
}

TEST(Files, ThatCannotBeReadAreNamedWithTheCause) {
  EXPECT_FAILS(apps::read_points("/no/such/file.xyz"), "/no/such/file.xyz", "No such file");
  EXPECT_FAILS(apps::read_points(::testing::TempDir()), "directory");

  std::string const huge = ::testing::TempDir() + "berth_huge_" + std::to_string(getpid()) + ".xyz";
  std::ofstream(huge).close();
  std::filesystem::resize_file(huge,
                               apps::max_file_bytes + 1);  // It is all one hole, and takes no room.
  EXPECT_FAILS(apps::read_points(huge), "limit of 4 GiB");
  std::filesystem::remove(huge);
}

}  // namespace
}  // namespace berth::test
