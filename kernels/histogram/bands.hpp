// How the host cuts the bins of a node into bands.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/kernels/histogram/host_rows.hpp>

namespace berth::detail::histogram {

/// The bands of a job, and the nanoseconds that they are expected to take.
class Bands {
 public:
  /// A matrix of bytes gives about `wanted` bands, unless they would outgrow the cache.
  Bands(Job const& job, std::int64_t wanted) : matrix_(job.arrays.matrix), count_(matrix_.parts) {
    if (matrix_.storage == Storage::bytes) {
      count_ = static_cast<int>(
          std::clamp<std::int64_t>(wanted, extend::divide_up(groups(), most_groups), groups()));
    }
    for (int band = 0; band < count_; ++band) widest_ = std::max(widest_, (*this)[band].bins);
    double const per_value = matrix_.storage == Storage::bytes ? 0.5 : 1;
    row_time_ = 3 + per_value * job.row_length() / count_;
  }

  [[nodiscard]] int count() const { return count_; }

  /// Of a private copy of any band. Whole pages keep the threads' prefetchers apart.
  [[nodiscard]] std::int64_t copy_bytes() const {
    constexpr std::int64_t page = 4096;
    return extend::round_up(std::max(widest_, 1) * std::int64_t{sizeof(GradientSum)}, page);
  }

  /// Of one band.
  [[nodiscard]] double time(std::int64_t rows) const {
    return row_time_ * static_cast<double>(rows) + widest_;
  }

  /// How many threads pay, with their copies, for so many rows of one band.
  [[nodiscard]] std::int64_t worth_threads(std::int64_t rows) const {
    return static_cast<std::int64_t>(row_time_ * static_cast<double>(rows) /
                                     (4000 + 2.0 * widest_));
  }

  Band operator[](int band) const {
    if (matrix_.storage != Storage::bytes) {
      return {band * matrix_.part_size, matrix_.size_of(band), band};
    }
    auto const bin_at = [&](std::int64_t group) {
      return matrix_.first_bins[std::min<std::int64_t>(group * group_features, matrix_.features)];
    };
    auto const [first, last] = extend::even_share(groups(), band, count_);
    return {bin_at(first), bin_at(last) - bin_at(first), static_cast<int>(first),
            static_cast<int>(last - first)};
  }

 private:
  [[nodiscard]] int groups() const { return extend::divide_up(matrix_.features, group_features); }

  Layout const& matrix_;
  int count_;
  int widest_ = 0;
  double row_time_;
};

}  // namespace berth::detail::histogram
