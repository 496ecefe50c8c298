// `berth cache`, run as a user runs it.

#include "tools/cache/fixtures.hpp"

namespace berth::test {
namespace {

class CacheCommand : public InFolder {
 protected:
  [[nodiscard]] Ran command(std::string const& arguments, std::string const& variables = "") const {
    return shell(variables + " '" BERTH_TEST_PROGRAMS "/berth' cache " + arguments);
  }

  void expect_refusal(std::string const& arguments, std::string const& cause) const {
    Ran const ran = command(arguments);
    EXPECT_EQ(ran.status, 1) << arguments;
    EXPECT_THAT(ran.errors, IsOneLineWith(cause)) << arguments;
  }
};

TEST_F(CacheCommand, HasHelpAndRefusesWrongUsage) {
  EXPECT_THAT(command("--help").output, ContainsRegex("show.*merge.*clear"));
  EXPECT_THAT(command("merge --help").output, HasSubstr("--into"));
  for (char const* const wrong : {"", "purge", "merge", "show a b"}) {
    EXPECT_EQ(command(wrong).status, 2) << wrong;
  }
  expect_refusal("show", "set BERTH_TUNING_CACHE");
  expect_refusal("show typo.json", "there is no file typo.json");
}

TEST_F(CacheCommand, ShowsEntriesAndEscapesOddLabels) {
  put_text(file, sample_text());
  EXPECT_THAT(command("show tunings.json").output,
              AllOf(HasSubstr("2 tunings"), HasSubstr("NVIDIA H200, driver 13.0, version 7bf5"),
                    HasSubstr("\"traverse\": block_size = 128, occupancy = 50"),
                    HasSubstr("250 us for 1000000 items"), HasSubstr("größe, \"2\"\\x0a\\xff")));
  EXPECT_EQ(command("show --json", "BERTH_TUNING_CACHE=tunings.json").output, sample_text());
  EXPECT_THAT(command("show tunings.json --device OpenMP").output,
              AllOf(HasSubstr("1 tuning\n"), Not(HasSubstr("traverse"))));
  EXPECT_THAT(names(), ElementsAre("tunings.json"));
}

TEST_F(CacheCommand, MergesAndKeepsTheLaterEntry) {
  CacheEntry later = entry_for("both", 128);
  later.made = 1;
  file_entry(folder + "/a", later);
  file_entry(folder + "/b", entry_for("both", 32));
  put_text(folder + "/c", sample_text());
  file_entry(file, entry_for("own"));
  EXPECT_THAT(command("merge a b c --into tunings.json --json").output,
              AllOf(HasSubstr("\"read\": 3"), HasSubstr("\"entries\": 4")));
  EXPECT_EQ(block_size_for("both"), 128);
  EXPECT_EQ(block_size_for("own"), 64);
  EXPECT_THAT(text_of(file), HasSubstr("joules"));

  EXPECT_EQ(command("merge a", "BERTH_TUNING_CACHE=new/d").status, 0);
  EXPECT_THAT(labels_in(folder + "/new/d"), ElementsAre("both"));
}

TEST_F(CacheCommand, ClearsAllOrSome) {
  EXPECT_EQ(command("clear tunings.json").status, 0);
  EXPECT_THAT(names(), IsEmpty());

  put_text(file, sample_text());
  for (char const* const label : {"a", "b"}) file_entry(file, entry_for(label));
  EXPECT_THAT(command("clear tunings.json --label ''").output, HasSubstr("Removed 0 tunings"));
  EXPECT_EQ(command("clear ''", "BERTH_TUNING_CACHE=tunings.json").status, 1);
  EXPECT_EQ(command("clear tunings.json --label a --device GPU").status, 0);
  EXPECT_EQ(command("clear tunings.json --tuning-version 2.1").status, 0);
  EXPECT_THAT(labels_in(file), ElementsAre("traverse", "b"));
  EXPECT_THAT(command("clear tunings.json --json").output, HasSubstr("\"removed\": 2"));
  EXPECT_THAT(labels_in(file), IsEmpty());
}

TEST_F(CacheCommand, ChangesNothingWhereAFileIsNoCacheOfItsFormat) {
  put_text(file, sample_text());
  for (auto const& [text, cause] : {std::pair{newer_text(), "other has the newer format"},
                                    {R"({"format": 1, "results": []})", "other is not a tuning"},
                                    {"Dear diary", "other is not valid JSON"}}) {
    put_text(folder + "/other", text);
    for (char const* const arguments : {"show other", "clear other", "merge tunings.json -o other",
                                        "merge tunings.json other -o new"}) {
      expect_refusal(arguments, cause);
    }
    EXPECT_EQ(text_of(folder + "/other"), text);
    EXPECT_THAT(names(), ElementsAre("other", "tunings.json"));
  }
}

}  // namespace
}  // namespace berth::test
