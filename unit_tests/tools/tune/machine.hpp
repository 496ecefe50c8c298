// A machine whose clock moves only when work runs.
#pragma once

#include <cfenv>
#include <cmath>
#include <functional>
#include <random>

#include "support/spaces.hpp"

namespace berth::test {

struct Machine {
  explicit Machine(unsigned seed = 1) : random(seed) {}

  std::mt19937 random;
  double now = 0;
  double noise = 0;       ///< The standard deviation of a run, as a share.
  double spike_rate = 0;  ///< The share of runs that take 20 times as long.
  double tick = 0;        ///< The clock's resolution.
  std::function<double(int run)> pace = [](int /*run*/) { return 1; };
  int runs = 0;

  double uniform(double from, double to) {
    return std::uniform_real_distribution(from, to)(random);
  }

  /// Returns how long it took.
  double spend(double seconds) {
    seconds *= pace(runs++) * std::exp(noise * std::normal_distribution()(random));
    if (uniform(0, 1) < spike_rate) seconds *= 20;
    now += seconds;
    return seconds;
  }

  MeasureOptions options() {
    return {.budget_seconds = 1000,
            .clock = [this] { return tick > 0 ? tick * std::floor(now / tick) : now; }};
  }
};

using Cost = std::function<double(Parameters const&)>;

/// Takes the time that `cost` gives for its parameters.
struct Spend {
  Machine* machine;
  Cost const* cost;
  Parameters parameters;

  void operator()(int /*item*/) const { machine->spend((*cost)(parameters)); }
};

inline Tuning tune_on(Machine& machine, Cost const& cost, TuneOptions options,
                      std::string_view label = {}) {
  if (!options.measure.clock) options.measure = machine.options();
  options.progress = false;
  Factory const factory([&](Parameters const& each) { return Spend{&machine, &cost, each}; });
  return tune(label, RangePolicy(Serial{}, 0, 1), factory, options);
}

/// A parameter with the values 0 to `count - 1`.
inline Parameter numbered(std::string name, int count) {
  Parameter parameter{std::move(name)};
  for (int i = 0; i < count; ++i) parameter.values.push_back(i);
  return parameter;
}

/// Each test starts with no tunings, and keeps none in a file. Floating-point traps are on, as in
/// many programs that are being debugged, where the processor has them.
class WithoutTunings : public ::testing::Test {
 protected:
  void SetUp() override {
    set_tuning_cache({});
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  }

  void TearDown() override {
    set_tuning_cache({});
    fedisableexcept(FE_ALL_EXCEPT);
  }
};

}  // namespace berth::test
