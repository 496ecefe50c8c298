// What a measurement is asked for, and what it gives.
#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace berth {

enum class CacheState : std::uint8_t {
  warm,  ///< Runs follow each other, and find the caches as the last one left them.
  cold   ///< The last-level cache is overwritten before each run.
};

struct MeasureOptions {
  /// Sampling stops once the confidence interval lies within this share of the median.
  double precision = 0.01;
  int min_samples = 10;
  int max_samples = 100;
  /// No sample starts after this long, as soon as there is one of everything.
  double budget_seconds = 10;
  /// Shorter work is repeated until a sample takes about this long.
  double batch_seconds = 0.0005;
  /// The first piece of work runs at least this long before any sample counts.
  double warm_up_seconds = 0.005;
  CacheState cache = CacheState::warm;
  /// Returns the time in seconds. If set, it replaces device events and the system's clock.
  std::function<double()> clock{};
};

/// The seconds of one run. They are never zero.
struct Timing {
  double median = 0;
  /// The median's 95% confidence interval. Below six samples: the least and the most.
  double lower = 0;
  double upper = 0;
  std::vector<double> samples{};  ///< In the order that they were taken.
  std::int64_t batch = 1;         ///< The runs in the last sample.
  /// Drift, contention, or a budget that ran out. Each starts with a word and a colon.
  std::vector<std::string> warnings{};
};

/// Prints the median and its interval.
std::ostream& operator<<(std::ostream& out, Timing const& timing);

}  // namespace berth
