#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <berth/core/support/glob.hpp>

namespace berth::test {
namespace {

using detail::glob_matches;

TEST(Glob, MatchesTheWholeName) {
  EXPECT_TRUE(glob_matches("*traverse*", "bvh::traverse::lambda#1"));
  EXPECT_TRUE(glob_matches("*", ""));
  EXPECT_FALSE(glob_matches("?", ""));
  EXPECT_FALSE(glob_matches("work", "work2"));
  EXPECT_FALSE(glob_matches("work", "my work"));
  EXPECT_FALSE(glob_matches("work", "Work"));
}

TEST(Glob, OnlyStarsAndQuestionMarksAreSpecial) {
  for (auto const* name : {"Fill<float*>::lambda(int[3])#1", "a\\b", "{a,b}", "why?", "\xB0\xFF"}) {
    EXPECT_TRUE(glob_matches(name, name)) << name;
  }
  EXPECT_FALSE(glob_matches("[ab]", "a"));
  EXPECT_FALSE(glob_matches("a.c", "abc"));
}

/// The definition as a table: `row[j]` says whether the glob so far matches j characters.
bool matches_by_table(std::vector<std::string> const& glob, std::vector<std::string> const& name) {
  std::vector<bool> row(name.size() + 1);
  row[0] = true;
  for (auto const& wanted : glob) {
    std::vector<bool> next(row.size());
    next[0] = wanted == "*" && row[0];
    for (std::size_t j = 1; j < row.size(); ++j) {
      next[j] = wanted == "*" ? row[j] || next[j - 1]
                              : row[j - 1] && (wanted == "?" || wanted == name[j - 1]);
    }
    row = next;
  }
  return row.back();
}

TEST(Glob, AgreesWithItsDefinitionOnCharactersOfEveryLength) {
  std::vector<std::string> const alphabet = {"*",    "*", "?", "a",
                                             "\xB0", "é", "€", "\xF0\x9F\x9A\x80"};
  std::mt19937 random(1);
  auto const draw = [&](std::string& text) {
    std::vector<std::string> characters(random() % 6);
    for (auto& character : characters) text += character = alphabet[random() % alphabet.size()];
    return characters;
  };
  for (int round = 0; round < 5000; ++round) {
    std::string glob;
    std::string name;
    auto const glob_characters = draw(glob);
    auto const name_characters = draw(name);
    ASSERT_EQ(glob_matches(glob, name), matches_by_table(glob_characters, name_characters))
        << glob << " on " << name;
  }
}

TEST(Glob, ManyStarsDoNotTakeExponentialTime) {
  std::string glob;
  for (int i = 0; i < 100; ++i) glob += "*a";
  EXPECT_FALSE(glob_matches(glob + "b", std::string(1000, 'a')));
}

}  // namespace
}  // namespace berth::test
