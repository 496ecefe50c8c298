// The harness of berth-bench, on a clock that only the contenders move.

#include "harness/harness.hpp"

#include <cmath>
#include <sstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <berth/core/error.hpp>

namespace berth::test {
namespace {

using namespace ::testing;

class BenchHarness : public Test {
 protected:
  bench::Harness make(bench::Options const& options = {}) {
    return {{.suite = "test", .options = options}, {}, [this] { return now_; }};
  }

  bench::Contender taking(std::string const& name, double seconds) {
    return {name, [=, this] { now_ += seconds; }, [] { return ""; }};
  }

  double now_ = 0;
};

TEST_F(BenchHarness, APeerThatLacksTheCaseIsUnsupportedAndHasNoTime) {
  bench::Harness harness = make();
  harness.compare({.name = "float/64", .flops = 1e6, .size = 64},
                  {taking("berth", 1e-3),
                   {"cublas", [] { FAIL() << "it was run"; }, {}, "it has no row-major call"}});
  std::ostringstream json;
  write_json(json, harness.report());
  auto const results = nlohmann::json::parse(json.str())["results"];
  EXPECT_NEAR(results[0]["flops_per_second"], 1e9, 1);
  EXPECT_EQ(results[1], nlohmann::json::parse(R"({"case": "float/64", "implementation": "cublas",
      "status": "unsupported", "reason": "it has no row-major call", "size": 64})"));

  std::ostringstream text;
  write_table(text, harness.report());
  write_csv(text, harness.report());
  EXPECT_THAT(text.str(), ContainsRegex("cublas +unsupported +it has no row-major call\n"));
  EXPECT_THAT(text.str(), HasSubstr(R"("unsupported","it has no row-major call",,,,,,,,,,,,,)"));
}

TEST_F(BenchHarness, TheReportIsPartialUntilTheSuiteEnds) {
  std::vector<std::size_t> rows;
  auto const progress = [&](bench::Report const& so_far) {
    EXPECT_TRUE(so_far.partial);
    rows.push_back(so_far.rows.size());
  };
  auto const two_cases = [&](bench::Harness& harness) {
    harness.compare({.name = "first"}, {taking("berth", 1e-3), taking("raw", 1e-3)});
    harness.add({.problem = {.name = "second"}, .implementation = "berth"});
  };
  bench::Harness whole = make();
  whole.run(two_cases, progress);
  EXPECT_THAT(rows, ElementsAre(2, 3));
  EXPECT_FALSE(whole.report().partial);

  bench::Harness cut = make();
  cut.run([&](bench::Harness& harness) {
    two_cases(harness);
    throw Error("out of memory");
  });
  EXPECT_TRUE(cut.report().partial);
}

TEST_F(BenchHarness, AWrongOrThrowingContenderDoesNotStopTheOthers) {
  bench::Contender wrong = taking("wrong", 1e-6);
  wrong.check = [] { return "the sum is off"; };
  bench::Contender early = taking("early", 1e-3);
  early.check = []() -> std::string { throw Error("no plan"); };
  bench::Contender late = taking("late", 1e-3);
  late.run = [this, runs = 0]() mutable {
    now_ += 1e-3;
    if (++runs == 4) throw Error("out of memory");
  };
  bench::Harness harness = make();
  auto const rows =
      harness.compare({"case"}, {taking("berth", 2e-3), wrong, early, late, taking("raw", 3e-3)});
  ASSERT_EQ(rows.size(), 5U);
  EXPECT_EQ(rows[1].status + ": " + rows[1].reason, "invalid: the sum is off");
  EXPECT_EQ(rows[2].status + ": " + rows[2].reason, "failed: no plan");
  EXPECT_EQ(rows[3].status + ": " + rows[3].reason, "failed: out of memory");
  EXPECT_THAT(rows[3].timing.samples, IsEmpty());
  EXPECT_NEAR(rows[0].timing.median, 2e-3, 1e-9);
  EXPECT_NEAR(rows[4].timing.median, 3e-3, 1e-9);
}

TEST_F(BenchHarness, ASuiteThatThrowsKeepsItsEarlierRows) {
  bench::Harness harness = make();
  auto const stop = [](bench::Harness&) { throw Error("out of memory"); };
  EXPECT_THROW(harness.run(stop), Error);
  harness.compare({"case"}, {taking("berth", 1e-3)});
  harness.run(stop);
  auto const& rows = harness.report().rows;
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_TRUE(rows[0].ok());
  EXPECT_EQ(rows[1].status + ": " + rows[1].reason, "failed: out of memory");
}

TEST_F(BenchHarness, RepeatsAreExactWhateverTheyTake) {
  for (int const repeats : {1, 7, 100, 150}) {
    bench::Harness harness = make({.repeats = repeats});
    auto const rows = harness.compare({"case"}, {taking("berth", 1e-3), taking("slow", 60)});
    EXPECT_THAT(rows[0].timing.samples, SizeIs(repeats));
    EXPECT_THAT(rows[1].timing.samples, SizeIs(repeats));
    EXPECT_THAT(rows[1].timing.warnings, IsEmpty());
  }
}

TEST_F(BenchHarness, ABudgetEndsACaseAndSaysSo) {
  bench::Harness harness = make({.budget_seconds = 3});
  Timing const timing = harness.compare({"case"}, {taking("berth", 1)}).front().timing;
  EXPECT_THAT(timing.samples, SizeIs(2));
  EXPECT_THAT(timing.warnings, ElementsAre(StartsWith("budget:")));
}

TEST_F(BenchHarness, ShortWorkIsBatchedAndNoTimeIsZero) {
  bench::Contender const own{
      .name = "own", .check = [] { return ""; }, .timed_run = [] { return 0.25; }};
  bench::Harness harness = make({.repeats = 2, .variants = false});
  auto const rows = harness.compare({"case"}, {taking("berth", 1e-6), taking("berth/x", 1), own});
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_GT(rows[0].timing.batch, 100);
  EXPECT_NEAR(rows[0].timing.median, 1e-6, 1e-12);
  EXPECT_EQ(rows[1].timing.median, 0.25);

  for (double const seconds : {0.0, -1.0, HUGE_VAL, std::nan("")}) {
    EXPECT_EQ(
        harness.add({.problem = {"added"}, .implementation = "x", .timing = {seconds}}).status,
        "failed");
  }
}

}  // namespace
}  // namespace berth::test
