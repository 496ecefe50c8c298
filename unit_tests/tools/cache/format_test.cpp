// The text of a cache.

#include <cfenv>
#include <limits>
#include <random>

#include <berth/tools/tune/cache/escape.hpp>
#include <berth/tools/tune/stored.hpp>

#include "tools/cache/fixtures.hpp"

namespace berth::test {
namespace {

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

std::string cache_with(std::string const& fields) {
  return R"({"kind": "berth tuning cache", "format": 1, )" + fields + "}";
}

TEST(CacheFormat, OpensTheSampleOfFormatOneWhole) {
  CacheContents contents = parse_cache(sample_text());
  ASSERT_EQ(contents.entries.size(), 2);
  CacheEntry const first{{"NVIDIA H200", "13.0", "traverse", "32 registers, 0 bytes shared",
                          "loop over a range", 20, "7bf5c8154c2c5bfd3e7f8bc0390c2a248a9ed61b"},
                         {{"block_size", 128}, {"occupancy", 50}},
                         {},
                         "online",
                         1'000'000,
                         0.00025,
                         0.0003125,
                         1798231020607603};
  CacheEntry const second{
      {"OpenMP", "", "größe, \"2\"\n\xFF", "", "reduction over teams", 63, "2.1"},
      {{"of_a_later_berth", -1}},
      {{"tile", 64}, {"wide", largest}},
      "5f3a",
      largest,
      1.5,
      2,
      1798231020607604};
  EXPECT_EQ(contents.entries[0].entry, first);
  EXPECT_EQ(contents.entries[1].entry, second);
  EXPECT_EQ(format_cache(contents), sample_text()) << "unknown fields must survive";
}

TEST(CacheFormat, ReadsAllOfTheReleasedCache) {
  std::string const text = text_of(BERTH_TEST_DATA "/e8f640c/tunings.json");
  CacheContents contents = parse_cache(text);
  EXPECT_EQ(format_cache(contents), text);
  EXPECT_EQ(contents.other_fields, "");
  std::set<std::string> settings;
  for (auto const& [entry, other_fields] : contents.entries) {
    EXPECT_EQ(other_fields, "");
    EXPECT_EQ(named(settings_named(entry.settings).value_or(Settings())), entry.settings);
    for (auto const& each : entry.settings) settings.insert(each.first);
  }
  EXPECT_THAT(settings,
              ElementsAre("block_size", "chunk", "dynamic", "items_per_thread",
                          "maximize_occupancy", "occupancy", "spread_method", "subproblem_size",
                          "thread_count", "tile_x", "tile_y", "tile_z"));
}

TEST(CacheFormat, ANumberThatOverflowsIsAnErrorAndNoTrap) {
  std::feclearexcept(FE_ALL_EXCEPT);
  EXPECT_FAILS(parse_cache(replaced(sample_text(), "0.00025", "1e999")), "overflow");
  EXPECT_EQ(std::fetestexcept(FE_OVERFLOW), 0);
}

TEST(CacheFormat, ReadsTheSameAfterAnEditorOrAnotherProgram) {
  std::string const clean = sample_text();
  for (std::string const& text :
       {"\xEF\xBB\xBF" + clean, replaced(clean, "\n", "\r\n\t"), replaced(clean, "128", "128.0"),
        replaced(clean, "1000000", "1e6"), replaced(clean, "ö", "\\u00f6"),
        replaced(clean, "2.0", "2")}) {
    EXPECT_EQ(parse_cache(text), parse_cache(clean)) << text;
  }
  for (char const* const empty : {"", " \r\n", "\xEF\xBB\xBF"}) {
    EXPECT_EQ(parse_cache(empty), CacheContents{});
  }
}

TEST(CacheFormat, NamesWhatIsWrong) {
  std::string const clean = sample_text();
  std::vector<std::pair<std::string, char const*>> const cases{
      {clean.substr(0, 300), "is not valid JSON: parse error at line 2"},
      {clean + clean, "is not valid JSON"},
      {clean + '\0' + "more", "zero bytes"},
      {"\xFF\xFE{", "UTF-16"},
      {replaced(clean, "ö", "\xF6"), "UTF-8"},
      {"[1]", "is not a tuning cache"},
      {R"({"format": 1, "entries": []})", "is not a tuning cache"},
      {R"({"kind": "berth tuning cache", "format": 2})", "has the newer format 2"},
      {replaced(clean, "\"format\": 1", "\"format\": 0"), "\"format\" of the cache"},
      {cache_with(R"("entries": {})"), "is not a list"},
      {cache_with(R"("entries": [7])"), "entry 1 is not an object"},
      {replaced(clean, "\"driver\"", "\"diver\""), "entry 1 has no \"driver\""},
      {replaced(clean, "\"2.1\"", "2.1"), "\"version\" of entry 2 is not text"},
      {replaced(clean, "128", "12.5"), "\"settings\" of entry 1"},
      {replaced(clean, "5807}", "5808}"), "\"parameters\" of entry 2"},
      {replaced(clean, ": 63", ": 4294967296"), "\"size_class\" of entry 2"},
      {replaced(clean, "0.00025", "-1"), "\"seconds\" of entry 1"},
      {replaced(clean, "0.00025", "1e999"), "overflow"}};
  for (auto const& each : cases) EXPECT_FAILS(parse_cache(each.first), each.second);
}

TEST(CacheFormat, RefusesWhatIsPastItsLimits) {
  auto const nested = [](std::size_t depth) {
    return cache_with(R"("entries": [], "x": )" + std::string(depth, '[') +
                      std::string(depth, ']'));
  };
  EXPECT_NO_THROW(parse_cache(nested(max_cache_depth - 1)));
  EXPECT_FAILS(parse_cache(nested(max_cache_depth)), "nested more than 16 deep");
  EXPECT_FAILS(parse_cache(std::string(max_cache_bytes, '[')), "nested more than 16 deep");
  EXPECT_NO_THROW(parse_cache(cache_with(R"("entries": [], "x": "\"[[[[[[[[[[[[[[[[[[[[")")));
  EXPECT_FAILS(parse_cache(std::string(max_cache_bytes + 1, ' ')), "larger than 8 MiB");

  std::string many = "\"entries\": [{}";
  for (std::size_t i = 0; i < max_cache_entries; ++i) many += ",{}";
  EXPECT_FAILS(parse_cache(cache_with(many + "]")), "more than 10000 entries");
}

TEST(CacheFormat, DropsTheOldestEntriesRatherThanPassALimit) {
  CacheContents many = numbered_entries(max_cache_entries + 3, 0);
  EXPECT_EQ(parse_cache(format_cache(many)).entries.size(), max_cache_entries);
  EXPECT_EQ(many.entries.front().entry.key.label, "3");

  CacheContents large = numbered_entries(10, max_cache_bytes / 8);
  EXPECT_EQ(parse_cache(format_cache(large)).entries.size(), 7);
  EXPECT_THAT(large.entries.front().entry.key.label.substr(0, 2), "3.");
}

TEST(CacheFormat, KeepsAnUnfinishedSearchAndRefusesADamagedOne) {
  CacheContents contents{{{entry_for("a")}}};
  EXPECT_THAT(format_cache(contents), Not(HasSubstr("unfinished")));
  contents.entries[0].entry.unfinished = {{{}, {{"dynamic", 1}}, {{9, 500, 8, 400}, {1, 2, 3, 4}}},
                                          {{{"dynamic", 1}}, {}, {{9, 400, 9, 500}}}};
  std::string const text = format_cache(contents);
  EXPECT_EQ(parse_cache(text), contents);
  for (char const* const pair : {"[1,2,3]", "[1,0,3,4]", "[1,2.5,3,4]", "7"}) {
    EXPECT_FAILS(parse_cache(replaced(text, "[1,2,3,4]", pair)), "of a comparison of entry 1");
  }
}

TEST(CacheFormat, WritesTimesThatJsonLacksAsZero) {
  CacheContents contents{{{entry_for("a")}}};
  contents.entries[0].entry.seconds = std::numeric_limits<double>::quiet_NaN();
  contents.entries[0].entry.default_seconds = std::numeric_limits<double>::infinity();
  EXPECT_EQ(parse_cache(format_cache(contents)).entries.at(0).entry, entry_for("a"));
}

TEST(CacheFormat, KeepsAnyBytesOfALabelOrAName) {
  std::vector<std::string> const pieces{"\xEF\xBF\xBD",
                                        "ff",
                                        "\xFF",
                                        "\xC0\x80",
                                        "\xED\xA0\x80",
                                        "\xE0\x9F\xBF",
                                        "\xF4\x90\x80\x80",
                                        "\xF0\x8F\xBF\xBF",
                                        "\xF0\x9F",
                                        "😀",
                                        "é",
                                        "\\",
                                        "\"",
                                        "[",
                                        {'\0'}};
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string bytes;
    while (random() % 6 != 0) {
      bytes += random() % 3 == 0 ? std::string(1, static_cast<char>(random()))
                                 : pieces[random() % pieces.size()];
    }
    CacheContents contents{{{entry_for(bytes)}}};
    contents.entries[0].entry.parameters[bytes] = 1;
    ASSERT_EQ(parse_cache(format_cache(contents)), contents) << printable(bytes);
  }
  EXPECT_EQ(printable("é\x1B[2J\n\xC2\x9B\xFF"), "é\\x1b[2J\\x0a\\xc2\\x9b\\xff");
}

TEST(CacheFormat, KeepsTheLaterOfTwoEntriesInEitherOrder) {
  FiledEntry const early{entry_for("a", 32)};
  FiledEntry late{entry_for("a", 64)};
  late.entry.made = 1;
  for (auto const& entries : {std::vector{early, late}, std::vector{late, early}}) {
    CacheContents contents;
    merge_entries(contents, entries);
    EXPECT_EQ(contents.entries, std::vector{late});
  }
}

void mutate(std::string& text, std::mt19937& random) {
  static std::vector<std::string> const tokens{"null",
                                               "true",
                                               "[]",
                                               "{}",
                                               "\"\"",
                                               "-1",
                                               "-0.0",
                                               "0.5",
                                               "1e308",
                                               "-9223372036854775808",
                                               "9.3e18",
                                               "18446744073709551616",
                                               "\\",
                                               "\\ud800",
                                               "\\u0000",
                                               "\xEF\xBF\xBD",
                                               "[[[[[[[[[[[[[[",
                                               "\"entries\": [],",
                                               "\"made\": 1,"};
  std::string const& token = tokens[random() % tokens.size()];
  std::size_t const at = random() % (text.size() + 1);
  std::size_t const value = text.find(": ", at);
  switch (random() % 6) {
    case 0: text.replace(at, 1, 1, static_cast<char>(random())); break;
    case 1: text.erase(at, random() % 40); break;
    case 2: text.insert(at, token); break;
    case 3: text.insert(at, text.substr(random() % (text.size() + 1), random() % 400)); break;
    default:
      if (value == std::string::npos) break;
      text.replace(value + 1, text.find_first_of(",}", value) - value - 1, token);
  }
}

// BERTH_FUZZ_ROUNDS makes it run longer.
TEST(CacheFormat, RefusesAMutatedFileOrCanWriteItAgain) {
  char const* const asked = std::getenv("BERTH_FUZZ_ROUNDS");
  int const rounds = asked != nullptr ? std::stoi(asked) : 20'000;
  std::string const clean = sample_text();
  std::mt19937 random(5);
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string text = clean;
    for (auto edits = 1 + random() % 3; edits > 0; --edits) mutate(text, random);
    CacheContents contents;
    try {
      contents = parse_cache(text);
    } catch (Error const& error) {
      ASSERT_EQ(printable(error.what()), error.what());
      continue;
    }
    ++accepted;
    CacheContents const again = parse_cache(format_cache(contents));
    ASSERT_EQ(again, contents) << printable(text);
  }
  EXPECT_GT(accepted, rounds / 50);
  EXPECT_LT(accepted, rounds / 2);
}

}  // namespace
}  // namespace berth::test
