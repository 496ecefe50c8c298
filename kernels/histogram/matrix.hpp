#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

#include <berth/extend.hpp>
#include <berth/kernels/histogram/packing.hpp>

namespace berth {

/// A span or a vector of `std::uint8_t` or `std::uint16_t`.
template <class Bins>
concept BinArray = std::ranges::contiguous_range<Bins const> &&
                   (std::same_as<std::ranges::range_value_t<Bins const>, std::uint8_t> ||
                    std::same_as<std::ranges::range_value_t<Bins const>, std::uint16_t>);

/// Rows whose features have been sorted into bins. It holds its own copy, in the space's memory and
/// laid out for it. What it is made from is on the host, and feature `f` has `bin_counts[f]` bins.
/// Making one throws Error, which names the row, for a feature or a bin that is out of range.
template <ExecutionSpace Space = DefaultSpace>
class BinnedMatrix {
 public:
  /// `bins` has the bin of every feature, row by row.
  [[nodiscard]] static BinnedMatrix dense(Space const& space, std::span<int const> bin_counts,
                                          BinArray auto const& bins) {
    return {space, values_of(bin_counts, bins)};
  }

  /// Row `r` has the values from `row_offsets[r]` up to `row_offsets[r + 1]` of `features` and
  /// `bins`: in any order, with no feature twice. A missing value is in no bin.
  [[nodiscard]] static BinnedMatrix sparse(Space const& space, std::span<int const> bin_counts,
                                           std::span<std::int64_t const> row_offsets,
                                           std::span<std::int32_t const> features,
                                           BinArray auto const& bins) {
    auto values = values_of(bin_counts, bins);
    values.sparse = true;
    values.row_offsets = row_offsets;
    values.features = features;
    return {space, values};
  }

  [[nodiscard]] Space const& space() const { return memory_.space(); }
  [[nodiscard]] std::int64_t rows() const { return layout_.rows; }
  [[nodiscard]] int features() const { return layout_.features; }
  /// The size of one node's histogram.
  [[nodiscard]] int total_bins() const { return layout_.total_bins; }

  /// Where a feature's bins begin in a node's histogram. `features()` gives `total_bins()`.
  [[nodiscard]] int first_bin(Integer auto feature) const {
    return first_bins_.at(extend::checked<std::size_t>("the feature", feature, 0,
                                                       static_cast<std::size_t>(features())));
  }

  // For the kernels; the type is not public.
  [[nodiscard]] detail::histogram::Layout const& layout() const {
    if (memory_.size() == 0) extend::fail("the BinnedMatrix has been moved from");
    return layout_;
  }

 private:
  template <class Bins>
  static detail::histogram::BinnedValues values_of(std::span<int const> counts, Bins const& bins) {
    return {counts, std::ranges::data(bins), std::ranges::size(bins),
            sizeof(*std::ranges::data(bins)) == 2};
  }

  static detail::histogram::Packing packing_for(Space const& space,
                                                detail::histogram::BinnedValues const& values) {
    if constexpr (Space::is_gpu) {
      return {values, detail::histogram::cells_within(space.max_scratch()),
              DefaultHostSpace::concurrency()};
    } else {
      return {values, 0, space.concurrency()};
    }
  }

  BinnedMatrix(Space const& space, detail::histogram::BinnedValues const& values)
      : BinnedMatrix(space, packing_for(space, values)) {}

  BinnedMatrix(Space const& space, detail::histogram::Packing const& packing)
      : first_bins_(packing.first_bins()),
        memory_(space, packing.bytes(), Uninitialized{}),
        layout_(packing.at(memory_.data())) {
    if constexpr (GpuExecutionSpace<Space>) {
      Buffer<std::byte, Serial> staged(Serial{}, packing.bytes(), Uninitialized{});
      packing.fill(staged.data());
      memory_.copy_from(staged.span());
    } else {
      packing.fill(memory_.data());
    }
  }

  std::vector<int> first_bins_;
  Buffer<std::byte, Space> memory_;
  detail::histogram::Layout layout_;
};

}  // namespace berth
