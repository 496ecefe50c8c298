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
  int samples = 0;
  int in_order = 0;
  int as_they_lie = 0;
  int not_finite = 0;  ///< `INT_MAX` less the index of the first such point, or 0.

  BERTH_INLINE_FUNCTION StrayCounts& operator+=(StrayCounts const& other) {
    samples += other.samples;
    in_order += other.in_order;
    as_they_lie += other.as_they_lie;
    not_finite = not_finite > other.not_finite ? not_finite : other.not_finite;
    return *this;
  }
};

/// Each run of 2^stride_bits points has one in the sample.
template <class Real, class Source>
struct CountStrays {
  GridLayout grid;
  TileBox box;
  Bins bins;
  PointsInPlace<Real, Source> points;
  int stride_bits;

  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<Real> load(int point) const {
    return points.source.of(point);
  }

  BERTH_INLINE_FUNCTION void use(int point, PerAxis<Real> const& coordinates,
                                 StrayCounts& counts) const {
    if (!all_finite(coordinates)) {
      counts += StrayCounts{.not_finite = std::numeric_limits<int>::max() - point};
    }
    int const sampled = sampled_point(point, stride_bits, points.size);
    if (sampled >= 0 && bins.starts != nullptr) counts += sample(sampled);
  }

 private:
  [[nodiscard]] BERTH_FUNCTION __attribute__((noinline)) StrayCounts sample(int point) const {
    PerAxis<Real> const in_order = points.source.of(points.index(point));
    PerAxis<int> const corner = grid.corner(static_cast<std::uint32_t>(bins.tile_of_point(point)));
    return {1, is_stray(corner, in_order), is_stray(corner, points.source.of(point))};
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION int is_stray(PerAxis<int> const& corner,
                                                   PerAxis<Real> const& coordinates) const {
    if (!all_finite(coordinates)) return 0;
    using Points = PointsInPlace<Real, Source>;
    auto const placed = Points::template in_grid<Source::dimensions>(grid, coordinates);
    return box.cell<Source::dimensions>(grid, corner, placed.places) < 0 ? 1 : 0;
  }
};

}  // namespace berth::detail::spread
