// The offline tuner's search, on simulated machines.

#include <set>
#include <sstream>

#include <berth/tools/tune/offline/progress.hpp>

#include "tools/tune/machine.hpp"

namespace berth::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Searching : public WithoutTunings {};

/// Milliseconds for each value of the parameter "x".
Cost listed(std::vector<double> const& milliseconds) {
  return
      [=](Parameters const& p) { return 1e-3 * milliseconds.at(static_cast<std::size_t>(p["x"])); };
}

/// The true times of all candidates of one search.
struct Landscape {
  std::vector<Parameter> parameters;
  std::vector<double> times{};

  double operator()(Parameters const& chosen) const {
    std::size_t index = 0;
    for (Parameter const& each : parameters) {
      index = index * each.values.size() + static_cast<std::size_t>(chosen[each.name]);
    }
    return times.at(index);
  }
};

/// Unrelated times, many of them close together, and a few terrible.
Landscape scattered(Machine& machine) {
  int const count = static_cast<int>(machine.uniform(4, 40));
  double const width = std::exp(machine.uniform(std::log(0.02), 0));
  Landscape landscape{{numbered("x", count)}};
  for (int i = 0; i < count; ++i) {
    double const factor = i > 0 && machine.uniform(0, 1) < 0.1 ? 13 : 1;
    landscape.times.push_back(1e-3 * factor * (1 + machine.uniform(0, width)));
  }
  return landscape;
}

/// Too many to try: a tilted bowl over three settings, with a rough floor.
Landscape bowl(Machine& machine) {
  constexpr int side = 6;
  Landscape landscape{{numbered("a", side), numbered("b", side), numbered("c", side)}};
  std::array<double, 3> centre{};
  std::array<double, 3> steepness{};
  for (double& each : centre) each = machine.uniform(-1, side);
  for (double& each : steepness) each = machine.uniform(0.002, 0.05);
  double const tilt = machine.uniform(-1, 1) * std::sqrt(steepness[0] * steepness[1]);
  for (int i = 0; i < side * side * side; ++i) {
    std::array const place{i / side / side, i / side % side, i % side};
    double excess = tilt * (place[0] - centre[0]) * (place[1] - centre[1]);
    for (std::size_t d = 0; d < 3; ++d) excess += steepness[d] * std::pow(place[d] - centre[d], 2);
    landscape.times.push_back(1e-3 * (1 + excess + machine.uniform(0, 0.01)));
  }
  return landscape;
}

/// A ramp, a wave or a step of up to 30%.
std::function<double(int)> some_drift(Machine& machine) {
  double const size = machine.uniform(-0.3, 0.3);
  double const when = machine.uniform(30, 300);
  switch (machine.random() % 3) {
    case 0: return [=](int run) { return 1 + size * std::min(run / when, 1.0); };
    case 1: return [=](int run) { return 1 + size / 2 * std::sin(run / when); };
    default: return [=](int run) { return run < when ? 1 : 1 + size; };
  }
}

TEST_F(Searching, AThousandSearchesWithSpikesAndDriftEndNearTheBest) {
  int near = 0;
  int worse = 0;
  int runs = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Machine machine(seed);
    machine.noise = machine.uniform(0.002, 0.03);
    machine.spike_rate = machine.uniform(0.02, 0.2);
    machine.pace = some_drift(machine);
    Landscape const landscape = seed % 2 == 0 ? scattered(machine) : bowl(machine);
    Tuning const best =
        tune_on(machine, std::cref(landscape), {.parameters = landscape.parameters});
    double const time = landscape(best.parameters());
    near += time <= 1.02 * std::ranges::min(landscape.times) ? 1 : 0;
    worse += time > landscape.times.front() ? 1 : 0;
    runs += machine.runs;
  }
  EXPECT_GE(near, 950);
  EXPECT_LE(worse, 10);
  std::cout << near << " near the best, " << worse << " slower than the default, " << runs / 1000
            << " runs each\n";
}

TEST_F(Searching, EqualCandidatesWithSpikesAreATie) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    Machine machine(seed);
    machine.noise = seed % 2 == 0 ? 0 : 0.005;
    machine.spike_rate = 0.2;
    Tuning const best =
        tune_on(machine, listed(std::vector(10, 1.0)), {.parameters = {numbered("x", 10)}});
    EXPECT_TRUE(best.report().is_default) << best;
    EXPECT_EQ(best.parameters()["x"], 0);
    EXPECT_NEAR(best.timing().median, 1e-3, 2e-5) << best;
  }
}

TEST_F(Searching, ADriftingClockGivesTheSameWinner) {
  for (double const slope : {0.0, 0.002, -0.002, 0.01, -0.01}) {
    for (std::size_t const winner : {1U, 9U, 19U}) {
      Machine machine;
      machine.pace = [=](int run) { return std::exp(slope * std::min(run, 200)); };
      std::vector times(20, 1.05);
      times[winner] = 1;
      Tuning const best = tune_on(machine, listed(times), {.parameters = {numbered("x", 20)}});
      EXPECT_EQ(best.parameters()["x"], winner) << slope << best;
      if (slope != 0) {
        EXPECT_THAT(best.report().warnings, Contains(StartsWith("drift: "))) << best;
      }
    }
  }
}

TEST_F(Searching, ACandidateThatIsFastBecauseItIsWrongIsRejected) {
  Machine machine;
  std::int64_t last = -1;
  int wrong_runs = 0;
  Cost const cost = [&](Parameters const& p) {
    last = p["x"];
    wrong_runs += last == 2 ? 1 : 0;
    return listed({1, 0.8, 0.1})(p);
  };
  Tuning const best = tune_on(
      machine, cost, {.parameters = {numbered("x", 3)}, .validate = [&] { return last != 2; }});
  EXPECT_EQ(best.parameters()["x"], 1);
  EXPECT_EQ(wrong_runs, 1);
  EXPECT_EQ(best.report().trials.back().status, TrialStatus::invalid);
  EXPECT_THAT(::testing::PrintToString(best), HasSubstr("invalid   x 2: its result is wrong"));

  TuneOptions options{.parameters = {numbered("x", 3)}, .validate = [&] { return last == 1; }};
  EXPECT_EQ(tune_on(machine, cost, options).report().reason, "the default is invalid");
  options.validate = [] { return false; };
  EXPECT_FAILS(tune_on(machine, cost, options), "no candidate", "is valid");
}

TEST_F(Searching, ACandidateWhoseLaunchFailsIsInvalid) {
  Machine machine;
  Cost const cost = [](Parameters const& p) {
    if (p["x"] == 1) throw Error("out of memory");
    return listed({1, 0, 0.5})(p);
  };
  Tuning const best = tune_on(machine, cost, {.parameters = {numbered("x", 3)}});
  EXPECT_EQ(best.parameters()["x"], 2);
  EXPECT_EQ(best.report().trials.back().reason, "out of memory");
}

TEST_F(Searching, ADefaultOrACachedChoiceWhoseLaunchFailsIsInvalidToo) {
  Machine machine;
  std::int64_t failing = 0;
  Cost const cost = [&](Parameters const& p) {
    if (p["x"] == failing) throw Error("out of memory");
    return listed({1, 0.8, 0.5})(p);
  };
  EXPECT_EQ(tune_on(machine, cost, {.parameters = {numbered("x", 3)}}, "k").parameters()["x"], 2);
  failing = 2;
  EXPECT_EQ(tune_on(machine, cost, {.parameters = {numbered("x", 3)}}, "k").parameters()["x"], 1);
}

TEST_F(Searching, ValidCandidatesAreFoundFarFromAnInvalidDefault) {
  Machine machine;
  std::int64_t last = 0;
  Cost const cost = [&](Parameters const& p) { return last = p["a"], 1e-3; };
  Tuning const best = tune_on(machine, cost,
                              {.parameters = {numbered("a", 3), numbered("b", 8), numbered("c", 8)},
                               .validate = [&] { return last > 0; }});
  EXPECT_GT(best.parameters()["a"], 0);
}

TEST_F(Searching, TheDataIsResetWhenASearchThrows) {
  Machine machine;
  int changes = 0;
  Cost const cost = [&](Parameters const& /*p*/) { return ++changes, 1e-3; };
  EXPECT_FAILS(
      tune_on(machine, cost, {.reset = [&] { changes = 0; }, .validate = [] { return false; }}),
      "is valid");
  EXPECT_EQ(changes, 0);
}

TEST_F(Searching, TheCostOfChangingCandidatesDoesNotCount) {
  Machine machine;
  std::int64_t last = 0;
  Cost const cost = [&](Parameters const& p) {
    bool const changed = std::exchange(last, p["x"]) != p["x"];
    if (p["x"] > 0) return 1.1e-3;
    return changed ? 1.3e-3 : 1e-3;
  };
  EXPECT_TRUE(tune_on(machine, cost, {.parameters = {numbered("x", 6)}}).report().is_default);
}

TEST_F(Searching, AFewCandidatesAmongManyRejectedOnesAllRun) {
  Machine machine;
  TuneOptions options{.constraint = [](Parameters const& p) {
    return std::ranges::all_of(p, [&](auto const& each) { return each.second == p["a"]; });
  }};
  for (char name = 'a'; name <= 'e'; ++name) options.parameters.push_back(numbered({name}, 6));
  Cost const cost = [](Parameters const& p) { return p["a"] == 5 ? 1e-3 : 6e-3; };
  EXPECT_EQ(tune_on(machine, cost, options).parameters()["e"], 5);
}

TEST_F(Searching, ConstraintsAreKeptAndCrossed) {
  Machine machine;
  // No step along one axis meets the constraint.
  Cost const cost = [](Parameters const& p) {
    EXPECT_EQ(p["a"] + p["b"], 99);
    return 1e-3 * (1 + 0.03 * std::abs(static_cast<double>(p["a"] - 70)));
  };
  Tuning const best =
      tune_on(machine, cost,
              {.parameters = {numbered("a", 100), numbered("b", 100)},
               .constraint = [](Parameters const& p) { return p["a"] + p["b"] == 99; }});
  EXPECT_EQ(best.parameters()["a"], 70);
}

TEST_F(Searching, AHugeSpaceIsNotListed) {
  Machine machine;
  std::vector<Parameter> parameters;
  for (char name = 'a'; name <= 't'; ++name) parameters.push_back(numbered({name}, 10));
  Cost const cost = [](Parameters const& p) {
    return 1e-3 * (p["c"] == 7 ? 1 : 2) * (p["s"] == 4 ? 1 : 2);
  };
  EXPECT_NEAR(tune_on(machine, cost, {.parameters = parameters}).timing().median, 1e-3, 1e-9);
}

TEST_F(Searching, TakesATenthOfTheTimeOfAnExhaustiveSearch) {
  Machine machine;
  machine.noise = 0.002;
  Landscape const landscape = bowl(machine);
  Tuning const quick = tune_on(machine, landscape, {.parameters = landscape.parameters});
  Tuning const full =
      tune_on(machine, landscape, {.parameters = landscape.parameters, .exhaustive = true});
  EXPECT_EQ(full.report().trials.size(), 216U);
  EXPECT_LE(landscape(quick.parameters()), 1.02 * landscape(full.parameters()));
  EXPECT_LE(10 * quick.report().seconds_spent, full.report().seconds_spent);
}

TEST_F(Searching, KeepsToItsBudgetAndStillTakesAClearGain) {
  Machine machine;
  TuneOptions options{.parameters = {numbered("x", 40)}, .measure = machine.options()};
  options.measure.budget_seconds = 0.03;
  std::vector times(40, 0.5);
  times[0] = 1;
  Tuning const best = tune_on(machine, listed(times), options);
  EXPECT_LT(machine.now, 0.033);
  EXPECT_FALSE(best.report().is_default);
  EXPECT_THAT(best.report().warnings, Contains(StartsWith("budget: ")));

  options.measure.budget_seconds = 0;
  EXPECT_TRUE(tune_on(machine, listed(times), options).report().is_default);
}

TEST_F(Searching, ACachedResultIsOnlyChecked) {
  Machine machine;
  TuneOptions options{.parameters = {numbered("x", 3)}};
  Cost const cost = listed({1, 0.7, 2});
  EXPECT_FALSE(tune_on(machine, cost, options, "k").report().from_cache);
  machine.runs = 0;
  Tuning const again = tune_on(machine, cost, options, "k");
  EXPECT_TRUE(again.report().from_cache);
  EXPECT_EQ(again.parameters()["x"], 1);
  EXPECT_LT(machine.runs, 20);

  EXPECT_FALSE(tune_on(machine, cost, options, "other").report().from_cache);
  EXPECT_FALSE(tune_on(machine, cost, {.parameters = {numbered("x", 2)}}, "k").report().from_cache);
  options.retune = true;
  EXPECT_FALSE(tune_on(machine, cost, options, "other").report().from_cache);
}

TEST_F(Searching, ATuningMadeUnderContentionIsNoticedAndRedone) {
  Machine machine;
  TuneOptions const options{.parameters = {numbered("x", 3)}};
  EXPECT_EQ(tune_on(machine, listed({3, 2, 3}), options, "k").parameters()["x"], 1);
  Tuning const alone = tune_on(machine, listed({1, 1.2, 0.8}), options, "k");
  EXPECT_EQ(alone.parameters()["x"], 2);
  EXPECT_THAT(alone.report().warnings, Contains(StartsWith("stale: ")));
  EXPECT_TRUE(tune_on(machine, listed({1, 1.2, 0.8}), options, "k").report().from_cache);
}

TEST_F(Searching, BadOptionsAreRefused) {
  Machine machine;
  auto const run = [&](TuneOptions const& options) {
    return tune_on(machine, listed({1}), options, "k");
  };
  EXPECT_FAILS(run({.parameters = {{"x", {}}}}), "tune 'k'", "'x' has no values");
  EXPECT_FAILS(run({.parameters = {numbered("x", 1), numbered("x", 1)}}),
               "two parameters named 'x'");
  EXPECT_FAILS(run({.parameters = {numbered("y", 1)}}), "no parameter named 'x'");
  EXPECT_FAILS(run({.constraint = [](Parameters const&) { return false; }}),
               "rules out every choice");
  EXPECT_FAILS(run({.candidates = {LaunchBounds<128>{}}}), "LaunchBounds", "Factory");
  EXPECT_FAILS(run({.candidates = {Deterministic{}}}), "Deterministic", "put it on the policy");
}

TEST_F(Searching, ProgressIsOneLineThatIsClearedAtTheEnd) {
  std::ostringstream out;
  {
    detail::Progress progress(&out, "a\nb");
    progress.show("searching", 9, 2, 1);
    progress.show("searching", 10, 2, 1.01);
  }
  std::string const line = "tuning 'a?b': searching, 9 tried, best 50% of default, 1 s";
  EXPECT_EQ(out.str(), '\r' + line + '\r' + std::string(line.size(), ' ') + '\r');
}

}  // namespace
}  // namespace berth::test
