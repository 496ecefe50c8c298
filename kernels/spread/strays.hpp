// The pass over moving points in a step that may keep their order. It checks them all, and counts
// the strays in a sample: in the plan's order, and in the user's, who may have adopted the plan's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include <berth/kernels/spread/bins.hpp>
#include <berth/kernels/spread/survey.hpp>

namespace berth::detail::spread {

struct StrayCounts {
  int in_order = 0;
  int as_they_lie = 0;
  int not_finite = 0;  ///< `INT_MAX` less the index of the first such point, or 0.

  BERTH_INLINE_FUNCTION StrayCounts& operator+=(StrayCounts const& other) {
    in_order += other.in_order;
    as_they_lie += other.as_they_lie;
    not_finite = not_finite > other.not_finite ? not_finite : other.not_finite;
    return *this;
  }
};

/// Its items below 0 are the samples, and the others are the points.
template <class Real, class Source>
struct CountStrays {
  static constexpr int most_samples = 4096;

  GridLayout grid;
  TileBox box;
  Bins bins;
  PointsInPlace<Real, Source> points;

  /// None if the points are not sorted.
  [[nodiscard]] BERTH_INLINE_FUNCTION int samples() const {
    if (bins.starts == nullptr) return 0;
    return points.size < most_samples ? points.size : most_samples;
  }

  BERTH_INLINE_FUNCTION void operator()(int item, StrayCounts& counts) const {
    if (item < 0) {
      counts += sample(-1 - item);
    } else if (!all_finite(points.source.of(item))) {
      counts += StrayCounts{.not_finite = std::numeric_limits<int>::max() - item};
    }
  }

 private:
  [[nodiscard]] BERTH_FUNCTION __attribute__((noinline)) StrayCounts sample(int number) const {
    auto const stride = static_cast<std::uint32_t>(points.size / samples());
    auto const first = static_cast<int>(std::int64_t{number} * points.size / samples());
    int const point =
        first + static_cast<int>((mix(static_cast<std::uint32_t>(number)) >> 8) % stride);
    PerAxis<int> const corner = grid.corner(static_cast<std::uint32_t>(bins.tile_of_point(point)));
    return {is_stray(corner, points.index(point)), is_stray(corner, point)};
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION int is_stray(PerAxis<int> const& corner, int index) const {
    PerAxis<Real> const coordinates = points.source.of(index);
    if (!all_finite(coordinates)) return 0;
    bool inside = true;
    BERTH_UNROLL
    for (int d = 0; d < 3; ++d) {
      if (d >= grid.dimensions) continue;
      AxisLayout const& axis = grid.axes[d];
      int const offset = axis.offset_from(corner[d] - box.drift, axis.locate(coordinates[d]).place);
      inside = inside && offset >= 0 && offset < box.places[d];
    }
    return inside ? 0 : 1;
  }
};

}  // namespace berth::detail::spread
