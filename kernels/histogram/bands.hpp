// How the host cuts the bins of a node into bands, and its rows into slices.
#pragma once

#include <algorithm>
#include <cmath>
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

/// Deterministic::AnyOrder sums slices of a large node's rows apart, and adds those up in order.
/// The bits depend on the slices, so these depend only on the job: not on its bands or threads.
class FixedSlices {
 public:
  FixedSlices(Job const& job, LaunchRequest const& request) : nodes_(job.nodes) {
    if (!request.deterministic || !request.any_order) return;
    // More slices keep more threads busy, but each has a copy to clear and to add to the sums. With
    // the root of the values for each bin, that cost shrinks as the threads' number grows.
    constexpr double fewest_values = 1 << 14;
    constexpr double most_slices = 64;
    double const values = job.row_length() * static_cast<double>(request.items);
    double const worth = std::sqrt(0.6 * values / std::max(job.arrays.matrix.total_bins, 1));
    auto const slices =
        static_cast<std::int64_t>(std::min({worth, values / fewest_values, most_slices}));
    if (slices > 1) rows_ = std::max<std::int64_t>(request.items / slices, 1);
  }

  /// It is 1 for every node of any other launch.
  [[nodiscard]] int count(std::int64_t node) const {
    if (rows_ == 0 || nodes_.size(node) < 2 * rows_) return 1;
    return static_cast<int>(nodes_.size(node) / rows_);
  }

  /// The slices of all nodes, without each node's first.
  [[nodiscard]] std::int64_t later() const {
    std::int64_t slices = 0;
    for (std::int64_t node = 0; rows_ > 0 && node < nodes_.count(); ++node)
      slices += count(node) - 1;
    return slices;
  }

  [[nodiscard]] extend::IndexRange slots(std::int64_t node, int slice) const {
    int const slices = count(node);
    if (slices == 1) return {nodes_.start(node), nodes_.start(node + 1)};
    auto const [first, last] = extend::even_share(nodes_.size(node), slice, slices);
    return {nodes_.start(node) + first, nodes_.start(node) + last};
  }

 private:
  Nodes const& nodes_;
  std::int64_t rows_ = 0;
};

}  // namespace berth::detail::histogram
