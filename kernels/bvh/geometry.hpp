// Points and boxes.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <berth/core/support/floating_point.hpp>
#include <berth/core/support/portability.hpp>

namespace berth {

/// The types that a tree's coordinates can have.
template <class Real>
concept Coordinate = std::same_as<Real, float> || std::same_as<Real, double>;

template <Coordinate Real = float>
struct Point {
  Real x;
  Real y;
  Real z;

  friend constexpr bool operator==(Point const&, Point const&) = default;
};

/// The largest magnitude of a coordinate. Up to it, no squared distance overflows.
template <Coordinate Real>
inline constexpr Real max_coordinate = static_cast<Real>(sizeof(Real) == 4 ? 1e18 : 1e150);

namespace detail {

/// An index that fills a struct of coordinates without padding, which tools would report as unset.
template <class Real>
using IndexBeside = std::conditional_t<sizeof(Real) == sizeof(int), int, std::int64_t>;

/// False if a coordinate is NaN.
template <class Real>
BERTH_INLINE_FUNCTION bool has_coordinates_up_to(Point<Real> const& point, Real limit) {
  auto const most = magnitude_bits(limit);
  return magnitude_bits(point.x) <= most && magnitude_bits(point.y) <= most &&
         magnitude_bits(point.z) <= most;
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

  /// The point of the box that is nearest to `point`.
  [[nodiscard]] BERTH_INLINE_FUNCTION Point<Real> clamp(Point<Real> const& point) const {
    return {smaller(larger(point.x, lower.x), upper.x), smaller(larger(point.y, lower.y), upper.y),
            smaller(larger(point.z, lower.z), upper.z)};
  }
};

}  // namespace detail
}  // namespace berth
