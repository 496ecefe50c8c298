// Points, and the limit on their coordinates.
#pragma once

#include <concepts>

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

}  // namespace berth
