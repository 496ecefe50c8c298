// Bounds around points, and comparisons of coordinates.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <berth/extend.hpp>
#include <berth/kernels/neighbors/geometry.hpp>

namespace berth::detail::neighbors {

/// An index that fills a struct of coordinates without padding, which tools would report as unset.
template <class Real>
using IndexBeside = std::conditional_t<sizeof(Real) == sizeof(int), int, std::int64_t>;

/// A point in the index's order, with its position in the user's.
template <class Real>
struct alignas(16) StoredPoint {
  Point<Real> point;
  IndexBeside<Real> index;
};

template <class Real>
BERTH_INLINE_FUNCTION Real along(Point<Real> const& point, int axis) {
  if (axis == 0) return point.x;
  return axis == 1 ? point.y : point.z;
}

template <class Real>
BERTH_INLINE_FUNCTION Point<Real> difference(Point<Real> const& to, Point<Real> const& from) {
  return {to.x - from.x, to.y - from.y, to.z - from.z};
}

/// False if a coordinate is NaN.
template <class Real>
BERTH_INLINE_FUNCTION bool has_coordinates_up_to(Point<Real> const& point, Real limit) {
  using Format = extend::FloatBits<Real>;
  // Without a branch, so that a GPU loads all three at once.
  auto const higher = [](auto a, auto b) { return a > b ? a : b; };
  return higher(higher(Format::of_magnitude(point.x), Format::of_magnitude(point.y)),
                Format::of_magnitude(point.z)) <= Format::of_magnitude(limit);
}

template <class Real>
BERTH_INLINE_FUNCTION Real smaller(Real a, Real b) {
#if BERTH_ON_DEVICE
  return min(a, b);
#else
  return a < b ? a : b;
#endif
}

template <class Real>
BERTH_INLINE_FUNCTION Real larger(Real a, Real b) {
#if BERTH_ON_DEVICE
  return max(a, b);
#else
  return a > b ? a : b;
#endif
}

template <class Real>
struct Bounds {
  // An empty box has its ends swapped. They are finite, as fast math requires.
  Point<Real> lower{max_coordinate<Real>, max_coordinate<Real>, max_coordinate<Real>};
  Point<Real> upper{-max_coordinate<Real>, -max_coordinate<Real>, -max_coordinate<Real>};

  BERTH_INLINE_FUNCTION void include(Bounds const& other) {
    lower = {smaller(lower.x, other.lower.x), smaller(lower.y, other.lower.y),
             smaller(lower.z, other.lower.z)};
    upper = {larger(upper.x, other.upper.x), larger(upper.y, other.upper.y),
             larger(upper.z, other.upper.z)};
  }

  BERTH_INLINE_FUNCTION void include(Point<Real> const& point) { include(Bounds{point, point}); }

  [[nodiscard]] BERTH_INLINE_FUNCTION Real longest_side() const {
    return larger(larger(upper.x - lower.x, upper.y - lower.y), upper.z - lower.z);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Point<Real> diagonal() const {
    return difference(upper, lower);
  }

  /// The point of the box that is nearest to `point`.
  [[nodiscard]] BERTH_INLINE_FUNCTION Point<Real> clamp(Point<Real> const& point) const {
    return {smaller(larger(point.x, lower.x), upper.x), smaller(larger(point.y, lower.y), upper.y),
            smaller(larger(point.z, lower.z), upper.z)};
  }
};

/// A search that can take a run of stored points without looking at each.
/// `takes_run(box, begin, end)` gets a box around them, and returns whether it did.
template <class Search>
concept TakesRuns = Search::takes_runs;

}  // namespace berth::detail::neighbors
