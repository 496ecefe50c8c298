#pragma once

#include <cstdint>
#include <vector>

#include <berth/tools/profile/clock.hpp>

namespace berth::detail::profile {

/// Any number of times in a few kilobytes. A quantile is within 1.6% of the true one.
class Distribution {
 public:
  /// The time stands for `weight` calls.
  void add(Nanoseconds time, int weight = 1);

  [[nodiscard]] std::int64_t samples() const { return samples_; }
  [[nodiscard]] Nanoseconds least() const { return least_; }
  [[nodiscard]] Nanoseconds most() const { return most_; }
  [[nodiscard]] double mean() const { return ratio(sum_, weight_); }
  /// The least time that `percent` of the calls do not exceed.
  [[nodiscard]] Nanoseconds percentile(int percent) const;

 private:
  std::vector<std::int64_t> buckets_;  ///< From that of `least_` to that of `most_`.
  std::int64_t samples_ = 0;
  std::int64_t weight_ = 0;
  Nanoseconds sum_ = 0;
  Nanoseconds least_ = 0;
  Nanoseconds most_ = 0;
};

}  // namespace berth::detail::profile
