// The first pass over the user's points. It checks them all, and counts a sample twice: in coarse
// bins, which show the regions, and in small boxes that share counters, which show a crowded spot.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include <berth/kernels/spread/shapes.hpp>

namespace berth::detail::spread {

struct Survey {
  static constexpr int bin_bits = 12;
  static constexpr int max_bins = 1 << bin_bits;
  /// The bins, the boxes, the jumps, and `INT_MAX` less the index of the first point that is not
  /// finite.
  static constexpr int counters = 2 * max_bins + 2;
  static constexpr int jumps = 2 * max_bins;
  /// A point that is further than so many places from the one before it is a jump.
  static constexpr int near = 8;

  PerAxis<int> bins{1, 1, 1};
  int stride_bits = 0;  ///< One of every 2^stride_bits points is in the sample.

  explicit Survey(Problem const& problem);

  /// Sets the regions and the spot, or throws Error if a point is not finite.
  void conclude(std::span<int const> counts, Problem& problem) const;
};

[[noreturn]] void fail_not_finite(int point);

template <class Real>
BERTH_INLINE_FUNCTION bool all_finite(PerAxis<Real> const& coordinates) {
  bool finite = true;
  for (int d = 0; d < 3; ++d) finite &= extend::is_finite(coordinates[d]);
  return finite;
}

BERTH_INLINE_FUNCTION std::uint32_t mix(std::uint32_t bits) {
  return bits * 0x9E3779B1U;
}

/// The bits of a stride that gives a sample of fewer than 2^sample_bits points.
int stride_bits_for(int points, int sample_bits);

/// The point that a pass over all points samples along with `item`, or -1. A warp takes 32 samples
/// at once or none, so few wait for them. Each is a different point of its stride, so that points
/// on a lattice do not fool the sample.
BERTH_INLINE_FUNCTION int sampled_point(int item, int stride_bits, int points) {
  constexpr std::uint32_t lanes = 32;
  auto const index = static_cast<std::uint32_t>(item);
  if (index / lanes % (1U << stride_bits) != 0) return -1;
  std::uint32_t const stride = (index / lanes >> stride_bits) * lanes + index % lanes;
  auto const point =
      static_cast<int>(stride << stride_bits | (mix(stride) >> 16) % (1U << stride_bits));
  return point < points ? point : -1;
}

template <class Real, class Source>
struct SurveyPoints {
  GridLayout grid;
  Source source;
  Survey survey;
  int* counts;
  bool counts_jumps;

  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<Real> load(int point) const {
    return source.of(point);
  }

  BERTH_INLINE_FUNCTION void use(int point, PerAxis<Real> const& coordinates) const {
    if (!all_finite(coordinates)) {
      atomic_max(counts + (Survey::counters - 1), std::numeric_limits<int>::max() - point);
    }
    int const sampled = sampled_point(point, survey.stride_bits, source.size);
    if (sampled >= 0) count(sampled);
  }

 private:
  BERTH_FUNCTION __attribute__((noinline)) void count(int point) const {
    int bin = 0;
    std::uint32_t box = 0;
    PerAxis<Real> const coordinates = source.of(point);
    if (!all_finite(coordinates)) return;
    BERTH_NO_UNROLL
    for (int d = 0; d < grid.dimensions; ++d) {
      AxisLayout const& axis = grid.axes[d];
      int const place = axis.locate(coordinates[d]).place;
      bin = bin * survey.bins[d] + static_cast<int>(1.0 * place * survey.bins[d] / axis.reach);
      box = mix(box + static_cast<std::uint32_t>(place >> spot_bits));
    }
    atomic_add(counts + bin, 1);
    atomic_add(counts + (Survey::max_bins + (box >> (32 - Survey::bin_bits))), 1);
    if (counts_jumps && point > 0 && apart(coordinates, source.of(point - 1))) {
      atomic_add(counts + Survey::jumps, 1);
    }
  }

  [[nodiscard]] BERTH_FUNCTION bool apart(PerAxis<Real> const& a, PerAxis<Real> const& b) const {
    if (!all_finite(b)) return false;
    BERTH_NO_UNROLL
    for (int d = 0; d < grid.dimensions; ++d) {
      AxisLayout const& axis = grid.axes[d];
      int const offset =
          axis.offset_from(axis.locate(a[d]).place - Survey::near, axis.locate(b[d]).place);
      if (offset < 0 || offset > 2 * Survey::near) return true;
    }
    return false;
  }
};

}  // namespace berth::detail::spread
