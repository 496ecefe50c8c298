#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <berth/tools/measure/statistics.hpp>
#include <berth/tools/tune/stored.hpp>

namespace berth::detail {

/// The latest times of one setting, and how time grows with the size of a launch.
class History {
 public:
  [[nodiscard]] std::size_t size() const { return readings_.size(); }
  void clear() { readings_.clear(); }

  void add(Reading const& reading) {
    constexpr std::size_t kept = 12;
    if (readings_.size() == kept) readings_.erase(readings_.begin());
    readings_.push_back(reading);
    fit();
  }

  /// What `reading` would have taken with so many items.
  [[nodiscard]] double scaled(Reading const& reading, std::int64_t items) const {
    return reading.seconds * std::exp(power_ * log_growth(reading.items, items));
  }

  /// The usual time for so many items.
  [[nodiscard]] double usual(std::int64_t items) const {
    std::vector<double> times;
    times.reserve(readings_.size());
    for (Reading const& each : readings_) times.push_back(scaled(each, items));
    return median_of(std::move(times));
  }

  /// The least time that these readings give for so many items.
  [[nodiscard]] double fastest(std::vector<Reading> const& readings, std::int64_t items) const {
    double least = HUGE_VAL;
    for (Reading const& each : readings) least = std::min(least, scaled(each, items));
    return least;
  }

  [[nodiscard]] double fastest(std::int64_t items) const { return fastest(readings_, items); }

  [[nodiscard]] Reading typical() const {
    if (readings_.empty()) return {};
    return {readings_.back().items, usual(readings_.back().items)};
  }

 private:
  static double log_growth(std::int64_t from, std::int64_t to) {
    return std::log(static_cast<double>(to) / static_cast<double>(from));
  }

  /// Fits `power_` with the Theil-Sen estimator, the median of pairwise slopes, which outliers do
  /// not move.
  void fit() {
    constexpr double least_growth = 0.05;
    std::vector<double> slopes;
    for (Reading const& a : readings_) {
      for (Reading const& b : readings_) {
        if (b.items <= a.items) continue;
        double const growth = log_growth(a.items, b.items);
        if (growth > least_growth) slopes.push_back(std::log(b.seconds / a.seconds) / growth);
      }
    }
    if (!slopes.empty()) power_ = std::clamp(median_of(std::move(slopes)), 0.0, 2.0);
  }

  std::vector<Reading> readings_;
  double power_ = 1;  ///< Time grows as this power of the items.
};

}  // namespace berth::detail
