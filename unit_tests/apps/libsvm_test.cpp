// The reader of LIBSVM files, and the binning of their features.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <unistd.h>

#include "libsvm/bins.hpp"
#include "libsvm/read.hpp"
#include "support/errors.hpp"

namespace berth::test {
namespace {

using apps::parse_libsvm;
using ::testing::ElementsAre;

void expect_two_rows(std::string const& file) {
  SCOPED_TRACE(file);
  apps::SparseRows const rows = parse_libsvm(file);
  EXPECT_THAT(rows.labels, ElementsAre(1, 0));
  EXPECT_THAT(rows.weights, ElementsAre(1, 1));
  EXPECT_THAT(rows.feature_numbers, ElementsAre(2, 3, 10));
  EXPECT_THAT(rows.row_offsets, ElementsAre(0, 2, 4));
  EXPECT_THAT(rows.features, ElementsAre(1, 2, 0, 2));
  EXPECT_THAT(rows.values, ElementsAre(0.5, -2, 0, 300));
}

TEST(Libsvm, ReadsRowsHoweverTheyAreSaved) {
  for (char const* const file : {
           "1 3:0.5 10:-2\n0 2:0 10:300\n",
           "1 3:0.5 10:-2\n0 2:0 10:300",
           "1 3:0.5 10:-2\r\n0 2:0 10:300\r\n\x1A",
           "1 3:0.5 10:-2\r0 2:0 10:300\r",
           "\xEF\xBB\xBF+1 3:0.5 10:-2\n-1 2:0 10:300\n",
           "  1\t3:0.5  10:-2 \n\n \t\n0\t2:0\t10:300\t\n\n",
           "# a, b: c\n1 3:0.5 10:-2 # 4:1\n0 2:0 10:300#\n",
           "1 qid:7 3:0.5 10:-2\n0 qid:7 2:0 10:300\n",
           "1 10:-2 3:0.5\n0 10:300 2:0\n",
           "1.0 03:.5 10:-2.\n0e0 2:-0 10:+3E2\n",
       }) {
    expect_two_rows(file);
  }
  std::string wide = "\xFF\xFE";
  for (char const c : std::string("1 3:0.5 10:-2\r\n0 2:0 10:300\r\n")) wide += {c, '\0'};
  expect_two_rows(wide);
}

TEST(Libsvm, KeepsWeightsAndRowsWithoutFeatures) {
  auto const rows = parse_libsvm("1:2.5 1:1\n0\n-1:0\n");
  EXPECT_THAT(rows.weights, ElementsAre(2.5, 1, 0));
  EXPECT_EQ(rows.weighted_rows, 2);
  EXPECT_THAT(rows.row_offsets, ElementsAre(0, 1, 1, 1));
  EXPECT_THAT(parse_libsvm("3:2 1:1\n4:1 1:1\n").labels, ElementsAre(3, 4));
}

TEST(Libsvm, MinusOneBecomesZeroOnlyBesidePlusOne) {
  EXPECT_TRUE(parse_libsvm("-1\n+1\n").signed_labels);
  EXPECT_FALSE(parse_libsvm("1\n").signed_labels);
  EXPECT_THAT(parse_libsvm("-1\n0\n1\n").labels, ElementsAre(-1, 0, 1));
}

TEST(Libsvm, OnlyTheFeaturesThatOccurHaveAPlace) {
  auto const rows = parse_libsvm("1 9223372036854775807:1 0:1\n");
  EXPECT_THAT(rows.feature_numbers, ElementsAre(0, 9223372036854775807U));
  EXPECT_THAT(apps::bin_features(rows).counts, ElementsAre(1, 1));
}

TEST(Libsvm, NamesTheLineAndTheCause) {
  for (auto const& [row, cause] : std::vector<std::pair<std::string, std::string>>{
           {"1 4:1 2:1 4:2", "feature 4 is given twice"},
           {"1 4:nan", "value in '4:nan' is NaN"},
           {"1 4:1e999", "infinite"},
           {"nan 4:1", "label in 'nan' is NaN"},
           {"1 4:", "missing"},
           {"1 4:abc", "not a number"},
           {"1 4:0,5", "decimal point"},
           {"1 4:1,5:1", "blanks between fields"},
           {"1 2:4:1", "further colon"},
           {"1 -4:1", "index in '-4:1'"},
           {"1 4.5:1", "index in '4.5:1'"},
           {"1 9223372036854775808:1", "2^63 - 1"},
           {"1,3 4:1", "several labels"},
           {"1,0.5,0.25", "CSV"},
           {"1 0.5 0.25", "'0.5' is not index:value"},
           {"label a b", "label in 'label' is not a number"},
           {"3:1 4:1", "no label"},
           {"1:-2 4:1", "negative"},
           {"1e19 4:1", "limit of 1e18"},
           {{'1', '\0'}, "is not LIBSVM text"},
       }) {
    EXPECT_FAILS(parse_libsvm("1 1:1\n# comment\n" + row + "\n0 1:1\n"), "line 3: ", cause);
  }
}

TEST(Libsvm, RefusesWhatIsNoTextOrHasNoRows) {
  EXPECT_FAILS(parse_libsvm(""), "no rows");
  EXPECT_FAILS(parse_libsvm("# nothing\n\n"), "no rows");
  EXPECT_FAILS(parse_libsvm("\x1F\x8B\x08"), "gzip");
  EXPECT_FAILS(parse_libsvm("BZh91AY"), "bzip2");
  EXPECT_FAILS(parse_libsvm("PK\x03\x04"), "ZIP", "save it as LIBSVM text");
}

TEST(Libsvm, RefusesAFileBeyondTheLimitByItsSize) {
  std::string const path = ::testing::TempDir() + "berth_libsvm_" + std::to_string(getpid());
  EXPECT_FAILS(apps::read_libsvm(path), path, "cannot open it");
  std::ofstream(path) << "1 1:1\n";
  EXPECT_THAT(apps::read_libsvm(path).labels, ElementsAre(1));
  std::filesystem::resize_file(path, apps::max_libsvm_bytes + 1);
  EXPECT_FAILS(apps::read_libsvm(path), path, "limit of 1 GiB");
  std::filesystem::remove(path);
}

TEST(FeatureBins, FewDistinctValuesGetOneEach) {
  auto const binning = apps::bin_features(parse_libsvm("1 1:7 2:1\n1 1:-3\n1 1:7 2:1\n1 1:0\n"));
  EXPECT_THAT(binning.counts, ElementsAre(3, 1));
  EXPECT_THAT(binning.cuts, ElementsAre(-3, 0, 7, 1));
  EXPECT_THAT(binning.bins, ElementsAre(2, 0, 0, 2, 0, 1));
}

TEST(FeatureBins, ManyValuesGetQuantilesAndACommonOneTakesOneBin) {
  // As many zeros as other values, of which there are four for each of the other bins.
  constexpr int others = 4 * (apps::max_bins - 1);
  std::string file;
  for (int i = others; i > 0; --i) file += "1 5:0\n1 5:" + std::to_string(i * i) + "\n";
  auto const binning = apps::bin_features(parse_libsvm(file));
  EXPECT_THAT(binning.counts, ElementsAre(apps::max_bins));
  EXPECT_EQ(binning.cuts.back(), others * others);
  std::vector<std::uint8_t> expected;
  for (int i = others; i > 0; --i) {
    expected.insert(expected.end(), {0, static_cast<std::uint8_t>((i + 3) / 4)});
  }
  EXPECT_EQ(binning.bins, expected);
}

}  // namespace
}  // namespace berth::test
