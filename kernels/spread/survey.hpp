// The first pass over the user's points. It checks them all, and counts a sample twice: in coarse
// bins, which show the regions, and in small boxes that share counters, which show a crowded spot.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include <berth/kernels/spread/shapes.hpp>

namespace berth::detail::spread {

template <class Real>
struct Coordinates {
  GridLayout grid;
  PerAxis<Real const*> axes;

  /// 0 along the axes that the grid lacks.
  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<Real> of(int point) const {
    return {axes[0][point], grid.dimensions > 1 ? axes[1][point] : 0,
            grid.dimensions > 2 ? axes[2][point] : 0};
  }
};

struct Survey {
  static constexpr int bin_bits = 12;
  static constexpr int max_bins = 1 << bin_bits;
  /// The bins, the boxes, and `INT_MAX` less the index of the first point that is not finite.
  static constexpr int counters = 2 * max_bins + 1;

  PerAxis<int> bins{1, 1, 1};
  int stride_bits = 0;  ///< One of every 2^stride_bits points is in the sample.

  explicit Survey(Problem const& problem);

  /// Sets the regions and the spot, or throws Error if a point is not finite.
  void conclude(std::span<int const> counts, Problem& problem) const;
};

template <class Real>
struct SurveyPoints {
  Coordinates<Real> user;
  Survey survey;
  int* counts;

  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<Real> load(int point) const { return user.of(point); }

  BERTH_INLINE_FUNCTION void use(int point, PerAxis<Real> const& coordinates) const {
    bool finite = true;
    for (int d = 0; d < 3; ++d) finite &= extend::is_finite(coordinates[d]);
    if (!finite) {
      atomic_max(counts + (Survey::counters - 1), std::numeric_limits<int>::max() - point);
      return;
    }
    // A different point of each stride, so that points on a lattice do not fool the sample.
    auto const index = static_cast<std::uint32_t>(point);
    if ((index ^ mix(index >> survey.stride_bits) >> 16) % (1U << survey.stride_bits) == 0)
      count(point);
  }

 private:
  BERTH_FUNCTION __attribute__((noinline)) void count(int point) const {
    int bin = 0;
    std::uint32_t box = 0;
    BERTH_NO_UNROLL
    for (int d = 0; d < user.grid.dimensions; ++d) {
      AxisLayout const& axis = user.grid.axes[d];
      int const place = axis.locate(user.axes[d][point]).place;
      bin = bin * survey.bins[d] + static_cast<int>(1.0 * place * survey.bins[d] / axis.reach);
      box = mix(box + static_cast<std::uint32_t>(place >> spot_bits));
    }
    atomic_add(counts + bin, 1);
    atomic_add(counts + (Survey::max_bins + (box >> (32 - Survey::bin_bits))), 1);
  }

  static BERTH_INLINE_FUNCTION std::uint32_t mix(std::uint32_t bits) { return bits * 0x9E3779B1U; }
};

}  // namespace berth::detail::spread
