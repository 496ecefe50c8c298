// What can be said of samples without assuming how they are distributed.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <berth/tools/measure/timing.hpp>

namespace berth::detail {

/// A median and its confidence interval.
struct Estimate {
  double median = 0;
  double lower = 0;
  double upper = 0;
  bool confident = false;  ///< If not, there are too few values, and the interval is their range.

  /// Whether the interval lies within this share of the median.
  [[nodiscard]] bool within(double precision) const {
    return confident && upper - median <= precision * median &&
           median - lower <= precision * median;
  }
};

/// All zero if there are no values.
Estimate estimate_median(std::vector<double> values, double confidence = 0.95);

double median_of(std::vector<double> values);

/// A sample that takes this many times the usual was held up by something else.
inline constexpr double spike_factor = 1.5;

/// Warns of drift and contention in samples, which are in the order that they were taken.
std::vector<std::string> diagnose(std::span<double const> samples);

Timing summarise(std::vector<double> samples, std::int64_t batch);

/// Such as "12.3 us", with at most `digits` significant digits. The text with the default is part
/// of the search names in tuning caches, so it must not change.
std::string as_duration(double seconds, int digits = 4);

}  // namespace berth::detail
