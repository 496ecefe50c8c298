// Points and boxes, and the limits on their coordinates and their number.
#pragma once

#include <concepts>
#include <cstddef>
#include <limits>

namespace berth {

/// The types that an index's coordinates can have.
template <class Real>
concept Coordinate = std::same_as<Real, float> || std::same_as<Real, double>;

template <Coordinate Real = float>
struct Point {
  Real x;
  Real y;
  Real z;

  friend constexpr bool operator==(Point const&, Point const&) = default;
};

/// An axis-aligned box. Its faces belong to it.
template <Coordinate Real = float>
struct BoundingBox {
  Point<Real> lower;
  Point<Real> upper;
};

/// The most points that an index can hold, and the most queries of one search.
inline constexpr std::size_t max_points = std::numeric_limits<int>::max() - 1;

/// The largest magnitude of a coordinate. Up to it, no squared distance overflows.
template <Coordinate Real>
inline constexpr Real max_coordinate = static_cast<Real>(sizeof(Real) == 4 ? 1e18 : 1e150);

}  // namespace berth
