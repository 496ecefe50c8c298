// Times what the offline tuner chose, beside the default and an exhaustive search's choice.
#pragma once

#include <functional>
#include <string>

#include <berth/berth.hpp>

#include "harness/harness.hpp"

namespace berth::bench {

/// Work that can be tuned offline.
struct Tunable {
  std::function<Tuning(TuneOptions const&)> tune;
  /// Returns what runs the work with these settings.
  std::function<std::function<void()>(Tuning const&)> with;
  std::function<std::string(std::function<void()> const&)> check;
};

/// With three decimals.
std::string as_ratio(double ratio);

/// If the cache has the tuning, there is no exhaustive search.
void time_offline(Harness& harness, std::string const& name, Tunable const& work);

void tune_products(Harness& harness);

}  // namespace berth::bench
