// The measurement engine, on a clock that the test moves.

#include <numeric>
#include <sstream>

#include <berth/tools/measure/statistics.hpp>

#include "tools/tune/machine.hpp"

namespace berth::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::StartsWith;

Timing measure_on(Machine& machine, double seconds, MeasureOptions const& options) {
  return measure(Serial{}, [&] { machine.spend(seconds); }, options);
}

TEST(Measuring, TheIntervalIsThatOfTheTables) {
  for (auto const& [size, rank] : {std::pair{6, 1}, {10, 2}, {20, 6}, {100, 40}, {2000, 956}}) {
    std::vector<double> values(static_cast<std::size_t>(size));
    std::iota(values.rbegin(), values.rend(), 1.0);
    auto const estimate = detail::estimate_median(values);
    EXPECT_TRUE(estimate.confident);
    EXPECT_EQ(estimate.median, (size + 1) / 2.0);
    EXPECT_EQ(estimate.lower, rank);
    EXPECT_EQ(estimate.upper, size + 1 - rank);
  }
  EXPECT_FALSE(detail::estimate_median({1, 2, 3, 4, 5}).confident);
}

TEST(Measuring, TheIntervalHoldsTheTrueMedianAsOftenAsItClaims) {
  Machine machine;
  machine.noise = 0.02;
  int hits = 0;
  for (int i = 0; i < 400; ++i) {
    Timing const timing = measure_on(machine, 1e-3, machine.options());
    hits += timing.lower <= 1e-3 && 1e-3 <= timing.upper ? 1 : 0;
  }
  EXPECT_GE(hits, 370);
}

TEST(Measuring, StopsEarlyWhenQuietAndGoesOnWhenNoisy) {
  Machine machine;
  Timing const quiet = measure_on(machine, 1e-3, machine.options());
  EXPECT_EQ(quiet.samples.size(), 10U);
  EXPECT_THAT(quiet.warnings, IsEmpty());
  machine.noise = 0.1;
  EXPECT_EQ(measure_on(machine, 1e-3, machine.options()).samples.size(), 100U);
}

TEST(Measuring, TheWarmUpDoesNotCount) {
  Machine machine;
  machine.pace = [](int run) { return run == 0 ? 50 : 1; };
  EXPECT_NEAR(std::ranges::max(measure_on(machine, 1e-3, machine.options()).samples), 1e-3, 1e-9);
}

TEST(Measuring, WorkBelowTheClocksResolutionIsBatched) {
  for (double const tick : {1e-6, 1e-3, 0.016}) {
    Machine machine;
    machine.tick = tick;
    MeasureOptions options = machine.options();
    options.max_samples = 3;
    Timing const timing = measure_on(machine, tick / 100, options);
    EXPECT_NEAR(timing.median, tick / 100, tick / 100 * 0.03);
    EXPECT_GT(timing.lower, 0);
    EXPECT_GT(timing.batch, 100);
  }
}

TEST(Measuring, EmptyWorkStillTakesTime) {
  Timing const timing = measure(Serial{}, [] {}, {.max_samples = 3});
  EXPECT_GT(timing.lower, 0);
  EXPECT_TRUE(std::isfinite(1 / timing.median));
}

TEST(Measuring, ResetsAreNotTimedAndComeBeforeEveryRun) {
  Machine machine;
  int resets = 0;
  detail::Subject const subject{.run = [&] { machine.spend(1e-4); },
                                .reset = [&] { machine.now += 3e-4, ++resets; }};
  detail::Sampler sampler({}, machine.options());
  EXPECT_NEAR(sampler.measure({&subject, 1}).front().median, 1e-4, 1e-9);
  EXPECT_EQ(resets, machine.runs);
}

TEST(Measuring, DriftHitsAllSubjectsAlikeAndIsReported) {
  Machine machine;
  machine.pace = [](int run) { return 1 + 0.005 * run; };
  std::array const subjects{detail::Subject{[&] { machine.spend(1e-3); }},
                            detail::Subject{[&] { machine.spend(1.1e-3); }}};
  auto const timings = detail::Sampler({}, machine.options()).measure(subjects);
  EXPECT_NEAR(timings[1].median / timings[0].median, 1.1, 0.01);
  EXPECT_THAT(timings[0].warnings, ElementsAre(StartsWith("drift: ")));
}

TEST(Measuring, SpikesLeaveTheMedianAloneAndAreReported) {
  Machine machine;
  machine.pace = [](int run) { return run % 5 == 0 ? 20 : 1; };
  Timing const timing = measure_on(machine, 1e-3, machine.options());
  EXPECT_NEAR(timing.median, 1e-3, 1e-9);
  EXPECT_THAT(timing.warnings, ElementsAre(StartsWith("contention: ")));
}

TEST(Measuring, AFewFastSamplesAreNoContention) {
  EXPECT_THAT(detail::diagnose(std::vector<double>{2, 2, 2, 1, 2, 2, 2, 2, 1, 2, 2, 2}), IsEmpty());
}

TEST(Measuring, KeepsToItsBudgetAndSaysSo) {
  Machine machine;
  MeasureOptions options = machine.options();
  options.budget_seconds = 3.5;
  Timing const timing = measure_on(machine, 1, options);
  EXPECT_EQ(machine.runs, 4);
  EXPECT_THAT(timing.warnings, Contains("budget: the time ran out after 3 samples"));
  EXPECT_EQ(::testing::PrintToString(timing), "1 s (1 s to 1 s)");
}

TEST(Measuring, BadOptionsAndClocksAreRefused) {
  auto const run = [](MeasureOptions const& options) { return measure(Serial{}, [] {}, options); };
  EXPECT_FAILS(run({.precision = -1}), "precision");
  EXPECT_FAILS(run({.min_samples = 0}), "min_samples");
  EXPECT_FAILS(run({.budget_seconds = NAN}), "budget_seconds");
  EXPECT_FAILS(run({.batch_seconds = HUGE_VAL}), "batch_seconds");
  EXPECT_FAILS(run({.clock = [] { return 1.0; }}), "the clock stood still");
  EXPECT_FAILS(run({.clock = [now = 0.0]() mutable { return --now; }}), "never go back");
}

}  // namespace
}  // namespace berth::test
