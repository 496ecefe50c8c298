#include <array>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <berth/tools/hints/parse.hpp>

namespace berth::test {
namespace {

using detail::parse_hints;
using detail::ParsedRules;
using detail::Setting;
using detail::Settings;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Each rule as "GLOB|HINT|HINT...".
std::vector<std::string> rules_in(ParsedRules const& parsed) {
  std::vector<std::string> rules;
  for (auto const& rule : parsed.rules) {
    rules.push_back(rule.glob);
    for (auto const& hint : rule.hints) rules.back() += "|" + hint.text;
  }
  return rules;
}

std::vector<std::string> clean_rules_in(ParsedRules const& parsed) {
  EXPECT_THAT(parsed.complaints, IsEmpty());
  return rules_in(parsed);
}

detail::RuleHint only_hint(std::string_view rule) {
  auto const hints = detail::parse_rule(rule).hints;
  EXPECT_EQ(hints.size(), 1U) << rule;
  return hints.at(0);
}

void expect_all_refused(ParsedRules const& parsed, std::string const& cause) {
  EXPECT_THAT(rules_in(parsed), IsEmpty());
  EXPECT_THAT(parsed.complaints, ElementsAre(HasSubstr(cause)));
}

std::string repeated_rules(std::string_view rule, std::size_t count) {
  std::string text;
  while (count-- > 0) text += rule;
  return text;
}

TEST(HintRules, AreSplitAtSemicolonsLineEndsAndTheLastColon) {
  auto const parsed = parse_hints(
      " *traverse*: occupancy = 25% ,block_size=128 ;; calc_dt:kokkos\n"
      "# a note; tuned\r\nSolver::step::lambda(int, long)#2 : thread_count=01; tuned;");
  EXPECT_THAT(clean_rules_in(parsed),
              ElementsAre("*traverse*|occupancy=25|block_size=128", "calc_dt|kokkos",
                          "Solver::step::lambda(int, long)#2|thread_count=1", "*|tuned"));
  EXPECT_EQ(parsed.rules.at(0).text, "*traverse*: occupancy = 25% ,block_size=128");
  EXPECT_THAT(clean_rules_in(parse_hints(" ")), IsEmpty());
}

TEST(HintRules, TakeTheRangeOfEverySettingFromTheTable) {
  for (auto const& row : detail::setting_table) {
    if (row.setting == Setting::variant) continue;
    auto const name = std::string(row.name) + "=";
    if (!row.run_time) {
      expect_all_refused(parse_hints(name + "1"), "fixed at compile time");
      continue;
    }
    for (auto const value : {row.least, row.most}) {
      auto const hint = only_hint(name + std::to_string(value));
      EXPECT_EQ(hint.group, row.group);
      EXPECT_EQ(hint.settings[row.setting], value);
      EXPECT_EQ(only_hint(hint.text).settings, hint.settings);
    }
    expect_all_refused(parse_hints(name + std::to_string(row.least - 1)), "out of range");
    expect_all_refused(
        parse_hints(name + std::to_string(static_cast<unsigned long long>(row.most) + 1)),
        "out of range");
  }
}

TEST(HintRules, NameVariantsAndValues) {
  EXPECT_TRUE(only_hint("tuned, tuned").tuned);
  for (auto const* text : {"kokkos", "variant=kokkos", "variant=loop, kokkos"}) {
    auto const hint = only_hint(text);
    EXPECT_EQ(hint.text, "kokkos");
    EXPECT_EQ(hint.variant, "kokkos");
    EXPECT_EQ(hint.group, Setting::variant);
    EXPECT_EQ(hint.settings, Settings());
    EXPECT_FALSE(hint.tuned);
  }
  EXPECT_EQ(only_hint("variant = loop").text, "variant=loop");
  EXPECT_EQ(only_hint("spread_method=Atomic").settings, Settings().set(Setting::spread_method, 1));
}

TEST(HintRules, JoinTheSettingsOfAGroup) {
  auto const tile = only_hint("tile_y=4, tile_x=8, tile_x=16");
  EXPECT_EQ(tile.text, "tile_x=16, tile_y=4");
  EXPECT_EQ(tile.settings,
            Settings().set(Setting::tile_x, 16).set(Setting::tile_y, 4).set(Setting::tile_z, 0));
  EXPECT_EQ(only_hint("chunk=8").settings,
            Settings().set(Setting::dynamic, 1).set(Setting::chunk, 8));
  EXPECT_EQ(only_hint("chunk=8, dynamic=0").settings,
            Settings().set(Setting::dynamic, 0).set(Setting::chunk, 8));
  EXPECT_EQ(only_hint("occupancy=25, maximize_occupancy=1").settings,
            Settings().set(Setting::maximize_occupancy, 1));
  EXPECT_EQ(only_hint("maximize_occupancy=1, occupancy=25").settings,
            Settings().set(Setting::occupancy, 25));
}

TEST(HintRules, ABadOneIsLeftOutWholeWithItsTextAndCause) {
  std::vector<std::pair<std::string, std::string>> const cases = {
      {"a: tuned, threads=1", "unknown setting \"threads\""},
      {"a: tunde", "items_per_thread, thread_count"},
      {"a: chunk=1.5", "\"1.5\" is not a whole number"},
      {"a: block_size=50%", "not a whole number"},
      {"a: chunk=1 dynamic=1", "not a whole number"},
      {"a: occupancy=101", "out of range: occupancy must be from 0 to 100"},
      {"a: spread_method=atomik", "or one of Atomic, SortedAtomic"},
      {"a: spread_method=Measure", "out of range"},
      {"a: chunk", "chunk has no value"},
      {"a: variant=", "variant has no value"},
      {"a: variant=loop chunk=1", "not the name of a variant"},
      {"a: tuned=0", "tuned takes no value"},
      {"a:", "no hints"},
      {": tuned", "the glob before its colon is empty"},
      {"a: tuned,", "ends in a comma"},
      {"a: tuned,,kokkos", "between two hints"},
      {"a: tuned # fast", "a comment must be on a line of its own"},
      {"f::lambda#1: chunk=1 # was: chunk=2; tuned", "a comment must be on a line of its own"},
      {"@more.txt", "@FILE must be the whole value"}};
  for (auto const& [rule, cause] : cases) {
    auto const parsed = parse_hints("x: tuned; " + rule + "\ny: kokkos");
    EXPECT_THAT(rules_in(parsed), ElementsAre("x|tuned", "y|kokkos")) << rule;
    EXPECT_THAT(parsed.complaints,
                ElementsAre(testing::AllOf(HasSubstr('"' + rule + '"'), HasSubstr(cause))));
  }
}

TEST(HintRules, ComplaintsAreFewShortAndPrintable) {
  auto const many = parse_hints(repeated_rules("bad;", 50) + "tuned");
  EXPECT_THAT(rules_in(many), ElementsAre("*|tuned"));
  ASSERT_EQ(many.complaints.size(), detail::max_hint_complaints + 1);
  EXPECT_THAT(many.complaints.back(), testing::EndsWith(": 30"));

  auto const complaint = parse_hints("\x1B" + std::string(100'000, 'x')).complaints.at(0);
  EXPECT_THAT(complaint, HasSubstr("\"\\x1"));
  EXPECT_LT(complaint.size(), 700U);
}

TEST(HintRules, AreAllRefusedPastALimit) {
  auto const most = repeated_rules("tuned;", detail::max_hint_rules);
  EXPECT_EQ(parse_hints(most).rules.size(), detail::max_hint_rules);
  expect_all_refused(parse_hints(most + "tuned"), "limit of 10000 rules");
  expect_all_refused(parse_hints("tuned" + std::string(detail::max_hints_bytes, ' ')), "1 MiB");
}

TEST(HintRules, WhatIsTakenFromAnyTextReadsTheSameOnceNormalised) {
  std::vector<std::string> const pieces = {
      "a", ":", ": ",    ";",      ",",       " ",        "\n",          "#",         "=",
      "*", "1", "tuned", "kokkos", "chunk=2", "tile_y=3", "occupancy=5", "variant=v", "\xFF"};
  std::mt19937 random(1);
  std::size_t taken = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (auto n = random() % 8; n > 0; --n) text += pieces[random() % pieces.size()];
    for (auto const& rule : parse_hints(text).rules) {
      EXPECT_THAT(text, HasSubstr(rule.text));
      for (auto const& hint : rule.hints) {
        auto const again = only_hint(rule.glob + ":" + hint.text);
        EXPECT_TRUE(again.settings == hint.settings && again.variant == hint.variant &&
                    again.tuned == hint.tuned)
            << text;
        ++taken;
      }
    }
  }
  EXPECT_GT(taken, 100U);
}

class HintFile : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path); }

  [[nodiscard]] ParsedRules parse_file(std::string const& bytes) const {
    std::ofstream(path, std::ios::binary) << bytes;
    return parse_hints("@" + path);
  }

  std::string path = testing::TempDir() + "berth_hints_" + std::to_string(getpid());
};

TEST_F(HintFile, ReadsTheSameHoweverItWasSaved) {
  for (std::string const end : {"\n", "\r\n", "\r"}) {
    std::string text;
    for (auto const* line : {"  # a note", "", "\tf::lambda#1: tuned ", "oops"})
      text.append(line).append(end);
    text += "b: chunk=4";
    std::string utf16 = "\xFF\xFE";
    for (char const c : text) utf16 += {c, '\0'};
    for (auto const& bytes : {text, "\xEF\xBB\xBF" + text, utf16}) {
      auto const parsed = parse_file(bytes);
      EXPECT_THAT(rules_in(parsed), ElementsAre("f::lambda#1|tuned", "b|chunk=4"));
      EXPECT_THAT(parsed.complaints,
                  ElementsAre(testing::StartsWith(path + ":4: the rule \"oops\"")));
    }
    expect_all_refused(parse_file(utf16.substr(2)), "zero bytes");
    expect_all_refused(parse_file(utf16 + "x"), "truncated");
  }
  EXPECT_THAT(clean_rules_in(parse_file("")), IsEmpty());
}

TEST_F(HintFile, ASemicolonIsPartOfANameUnlessItFollowsARule) {
  EXPECT_THAT(clean_rules_in(parse_file("Mesh::pack; send: tuned;")),
              ElementsAre("Mesh::pack; send|tuned"));
  EXPECT_THAT(clean_rules_in(parse_file("tuned; a: chunk=1; b: kokkos")),
              ElementsAre("*|tuned", "a|chunk=1", "b|kokkos"));
  for (std::string const bad : {"a: tunde", "a: chunk=x", "chunks=1"}) {
    auto const parsed = parse_file(bad + "; b: kokkos");
    EXPECT_THAT(rules_in(parsed), ElementsAre("b|kokkos"));
    EXPECT_THAT(parsed.complaints, ElementsAre(HasSubstr(bad)));
  }
}

TEST_F(HintFile, OneThatCannotBeReadIsNamedWithTheCause) {
  expect_all_refused(parse_hints("@" + path), path + "\" is ignored: it cannot be opened: No such");
  expect_all_refused(parse_hints("@" + testing::TempDir()), "Is a directory");
  expect_all_refused(parse_hints("@/dev/zero"), "limit of 1 MiB");
  expect_all_refused(parse_hints("@"), "must follow the '@'");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  expect_all_refused(parse_hints("@" + path), "a pipe to which nothing was written");
}

TEST_F(HintFile, MayBeAPipeFromTheShell) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  ASSERT_EQ(write(ends[1], "tuned\n", 6), 6);
  close(ends[1]);
  EXPECT_THAT(clean_rules_in(parse_hints("@/dev/fd/" + std::to_string(ends[0]))),
              ElementsAre("*|tuned"));
  close(ends[0]);
}

}  // namespace
}  // namespace berth::test
