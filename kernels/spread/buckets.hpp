// When the bucket sort pays, and how it cuts the range of keys. Pure arithmetic.
#pragma once

#include <optional>
#include <span>

#include <berth/kernels/spread/shapes.hpp>

namespace berth::detail::spread {

/// The points are first counted in bins of consecutive keys. A bucket is a run of bins.
struct KeyBins {
  static constexpr int most = 1 << 12;

  int key_bits;  ///< A bin has 2^key_bits keys.

  explicit KeyBins(GridLayout const& grid);
};

struct Buckets {
  /// The team that sorts a bucket has a counter for each of its keys.
  static constexpr int most_keys = 1 << 12;

  int count;
  int keys;     ///< In each.
  int fullest;  ///< The most points in one.
};

/// Whether the method takes equal keys in any order, and by the survey, buckets of up to `capacity`
/// points are likely to hold the points and to be faster than a radix sort.
bool buckets_may_pay(Problem const& problem, Shape const& shape, int capacity);

/// The widest buckets of up to `capacity` points, or narrower ones if that gives work to more of
/// the `teams`. `counts` has the points of each bin, and is overwritten with where each bucket
/// starts. None if a bin has too many points.
std::optional<Buckets> cut_into_buckets(GridLayout const& grid, std::span<int> counts, int capacity,
                                        int teams);

}  // namespace berth::detail::spread
