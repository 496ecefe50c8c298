// Checks a user's binned values, and lays them out for an execution space.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <berth/kernels/histogram/layout.hpp>

namespace berth::detail::histogram {

/// On the host.
struct BinnedValues {
  std::span<int const> bin_counts;
  void const* bins;
  std::size_t size;
  bool short_bins;  ///< 16 bits each, else 8.
  bool sparse = false;
  std::span<std::int64_t const> row_offsets{};
  std::span<std::int32_t const> features{};
};

class Packing {
 public:
  /// `team_cells` is 0 on the host. Throws Error if the sizes do not fit each other.
  Packing(BinnedValues const& values, int team_cells, int threads);

  [[nodiscard]] std::vector<int> const& first_bins() const { return first_bins_; }
  [[nodiscard]] std::size_t bytes() const;

  /// Writes all of `bytes()` to host memory. Throws Error for a bad feature or bin.
  void fill(std::byte* memory) const;

  /// The layout, once those bytes are at `memory`.
  [[nodiscard]] Layout at(std::byte const* memory) const;

 private:
  void count_bins();
  void count_rows();
  void cut_strips(int team_cells);
  void cut_bands(int team_cells);
  [[nodiscard]] std::size_t offsets_start() const;
  [[nodiscard]] std::size_t cells_start() const;

  BinnedValues values_;
  int threads_;
  std::vector<int> first_bins_;
  Layout layout_;
};

}  // namespace berth::detail::histogram
