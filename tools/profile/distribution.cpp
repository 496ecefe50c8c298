#include <algorithm>
#include <bit>
#include <cstddef>

#include <berth/tools/profile/distribution.hpp>

namespace berth::detail::profile {
namespace {

constexpr std::size_t buckets_per_doubling = 32;

std::size_t bucket_of(Nanoseconds time) {
  auto const value = static_cast<std::size_t>(time);
  auto const shift = static_cast<std::size_t>(std::bit_width(value / (2 * buckets_per_doubling)));
  return shift * buckets_per_doubling + (value >> shift);
}

Nanoseconds middle_of(std::size_t bucket) {
  std::size_t const shift = std::max(bucket / buckets_per_doubling, std::size_t{1}) - 1;
  std::size_t const first = (bucket - shift * buckets_per_doubling) << shift;
  return static_cast<Nanoseconds>(first + (std::size_t{1} << shift) / 2);
}

}  // namespace

void Distribution::add(Nanoseconds time, int weight) {
  time = std::max<Nanoseconds>(time, 0);
  if (samples_ == 0) least_ = time;
  if (time < least_) {
    buckets_.insert(buckets_.begin(), bucket_of(least_) - bucket_of(time), 0);
    least_ = time;
  }
  std::size_t const index = bucket_of(time) - bucket_of(least_);
  if (index >= buckets_.size()) buckets_.resize(index + 1);
  buckets_[index] += weight;
  most_ = std::max(most_, time);
  sum_ += time * weight;
  weight_ += weight;
  ++samples_;
}

Nanoseconds Distribution::percentile(int percent) const {
  std::int64_t left = (weight_ * percent + 99) / 100;
  if (left >= weight_) return most_;
  std::size_t bucket = bucket_of(least_);
  for (std::int64_t const count : buckets_) {
    left -= count;
    if (left <= 0) break;
    ++bucket;
  }
  return std::clamp(middle_of(bucket), least_, most_);
}

}  // namespace berth::detail::profile
