// Periodic axes, and distances to the nearest image of a point.
#pragma once

#include <cmath>

#include <berth/kernels/neighbors/distance.hpp>

namespace berth::detail::neighbors {

template <class Real>
struct PeriodicAxis {
  Real lower = 0;
  Real upper = 0;
  Real length = 0;                    ///< 0 if the axis is open.
  Real half = unbounded_reach<Real>;  ///< No nearest image is further away along the axis.

  /// The image of a finite `x` in the period. The host and a GPU agree to the bit.
  [[nodiscard]] BERTH_INLINE_FUNCTION Real wrap(Real x) const {
    if (length == 0 || (x >= lower && x < upper)) return x;
    double const periods = std::floor((double{x} - double{lower}) / double{length});
    auto const image = static_cast<Real>(std::fma(-periods, double{length}, double{x}));
    return image >= lower && image < upper ? image : lower;
  }

  /// What is added to the points whose nearest image, seen from `x`, lies in another period.
  [[nodiscard]] BERTH_INLINE_FUNCTION Real shift_from(Real x) const {
    return x - lower > half ? length : -length;
  }

  /// Whether that other period is within a squared distance of `x`.
  [[nodiscard]] BERTH_INLINE_FUNCTION bool is_crossed(Real x, Real reach) const {
    Real const shift = shift_from(x);
    return length != 0 && square(extend::opaque((shift > 0 ? lower : upper) - x) + shift) <= reach;
  }
};

template <class Real>
struct Periods {
  PeriodicAxis<Real> x;
  PeriodicAxis<Real> y;
  PeriodicAxis<Real> z;

  [[nodiscard]] BERTH_INLINE_FUNCTION Point<Real> wrap(Point<Real> const& point) const {
    return {x.wrap(point.x), y.wrap(point.y), z.wrap(point.z)};
  }

  /// `axes` has a bit for each axis that is shifted.
  [[nodiscard]] BERTH_INLINE_FUNCTION Point<Real> shift_from(Point<Real> const& from,
                                                             int axes) const {
    return {(axes & 1) != 0 ? x.shift_from(from.x) : 0, (axes & 2) != 0 ? y.shift_from(from.y) : 0,
            (axes & 4) != 0 ? z.shift_from(from.z) : 0};
  }

  /// A bit for each.
  [[nodiscard]] BERTH_INLINE_FUNCTION int axes_crossed(Point<Real> const& from, Real reach) const {
    return (x.is_crossed(from.x, reach) ? 1 : 0) | (y.is_crossed(from.y, reach) ? 2 : 0) |
           (z.is_crossed(from.z, reach) ? 4 : 0);
  }

  /// Bounds around the images of all points in `bounds`.
  [[nodiscard]] Bounds<Real> wrap(Bounds<Real> bounds) const {
    auto const widen = [](PeriodicAxis<Real> const& axis, Real& lower, Real& upper) {
      if (axis.length == 0 || (lower >= axis.lower && upper < axis.upper)) return;
      lower = axis.lower;
      upper = axis.upper;
    };
    widen(x, bounds.lower.x, bounds.upper.x);
    widen(y, bounds.lower.y, bounds.upper.y);
    widen(z, bounds.lower.z, bounds.upper.z);
    return bounds;
  }

  /// Above it, a point could be within the radius by two of its images.
  [[nodiscard]] Real largest_radius() const { return smaller(smaller(x.half, y.half), z.half); }
};

/// Where a search looks from, in an open box.
template <class Real>
struct OpenOrigin {
  Point<Real> centre;

  [[nodiscard]] BERTH_INLINE_FUNCTION Point<Real> displacement(Point<Real> const& point) const {
    return difference(point, centre);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Real squared_distance(Bounds<Real> const& box) const {
    return squared_length(displacement(box.clamp(centre)));
  }

  [[nodiscard]] static BERTH_INLINE_FUNCTION bool sees(Point<Real> const& /*point*/) {
    return true;
  }

  /// Holds every point whose displacement is at most `radius` along each axis.
  [[nodiscard]] BERTH_INLINE_FUNCTION Bounds<Real> surroundings(Real radius) const {
    return {{centre.x - radius, centre.y - radius, centre.z - radius},
            {centre.x + radius, centre.y + radius, centre.z + radius}};
  }
};

/// Where a search looks from, into one copy of a periodic box. The shift is added to the rounded
/// difference, not to the centre, so that two points are exactly as far from each other both ways.
template <class Real>
struct ShiftedOrigin {
  Point<Real> centre;
  Point<Real> shift;
  Periods<Real> const& periods;

  [[nodiscard]] BERTH_INLINE_FUNCTION Point<Real> displacement(Point<Real> const& point) const {
    Point<Real> const direct = difference(point, centre);
    return {extend::opaque(direct.x) + shift.x, extend::opaque(direct.y) + shift.y,
            extend::opaque(direct.z) + shift.z};
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Real squared_distance(Bounds<Real> const& box) const {
    return squared_length(
        Bounds<Real>{displacement(box.lower), displacement(box.upper)}.clamp(Point<Real>{}));
  }

  /// Whether this copy holds the point's nearest image. Exactly one does.
  [[nodiscard]] BERTH_INLINE_FUNCTION bool sees(Point<Real> const& point) const {
    Point<Real> const direct = difference(point, centre);
    return (std::fabs(direct.x) > periods.x.half) == (shift.x != 0) &&
           (std::fabs(direct.y) > periods.y.half) == (shift.y != 0) &&
           (std::fabs(direct.z) > periods.z.half) == (shift.z != 0);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Bounds<Real> surroundings(Real radius) const {
    // The difference is rounded at the size of the shift, not of the radius.
    Real const longest = larger(larger(std::fabs(shift.x), std::fabs(shift.y)), std::fabs(shift.z));
    Real const margin = radius + 4 * relative_rounding<Real> * longest;
    return {{centre.x - (shift.x + margin), centre.y - (shift.y + margin),
             centre.z - (shift.z + margin)},
            {centre.x - (shift.x - margin), centre.y - (shift.y - margin),
             centre.z - (shift.z - margin)}};
  }
};

/// Calls `search(origin)` for the box itself, and then for each of its copies in which points
/// may be no further than `reach()`, a squared distance. It ends when a call returns false.
template <bool Periodic, class Real, class Reach, class Search>
BERTH_INLINE_FUNCTION void for_each_image([[maybe_unused]] Periods<Real> const& periods,
                                          Point<Real> const& centre,
                                          [[maybe_unused]] Reach const& reach,
                                          Search const& search) {
  if constexpr (Periodic) {
    Point<Real> const from = periods.wrap(centre);
    // The reach may shrink, so the crossed axes are found anew.
    for (int shifted = 0, crossed = 0; shifted <= crossed; ++shifted) {
      if ((shifted & ~crossed) != 0) continue;
      if (!search(ShiftedOrigin<Real>{from, periods.shift_from(from, shifted), periods})) return;
      crossed = periods.axes_crossed(from, reach());
    }
  } else {
    search(OpenOrigin<Real>{centre});
  }
}

}  // namespace berth::detail::neighbors
