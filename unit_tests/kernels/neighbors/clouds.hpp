// Seeded point clouds of the kinds that are hard for a grid or a Morton curve.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>

#include "support/neighbours.hpp"

namespace berth::test {

enum class Shape : std::uint8_t {
  uniform,
  clumps,
  lattice,
  plane,
  diagonal,
  dropouts,
  far_twentieth,
  scattered_strays,
  two_clusters,
  all_scales,
  count
};

inline constexpr auto shapes = static_cast<unsigned>(Shape::count);

/// Most of the points lie from -1 to 1 along each axis.
template <class Real>
Points<Real> cloud_of(Shape shape, int count, unsigned seed) {
  Points<Real> points = random_points<Real>(count, seed);
  std::mt19937 random(seed + 1);
  auto const one_in = [&](unsigned n) { return random() % n == 0; };
  auto const each_axis = [](Point<Real> const& p, auto const& f) {
    return Point<Real>{f(p.x), f(p.y), f(p.z)};
  };
  for (Point<Real>& p : points) {
    auto const nth = static_cast<Real>(random() % 7);
    int const octave = static_cast<int>(random() % 50);
    switch (shape) {
      case Shape::clumps: p = each_axis(p, [&](Real x) { return x / 4096 + nth / 8; }); break;
      case Shape::lattice: p = each_axis(p, [](Real x) { return std::round(8 * x) / 8; }); break;
      case Shape::plane: p.y = 0; break;
      case Shape::diagonal: p = {p.x, p.x, -p.x}; break;
      case Shape::dropouts:
        if (one_in(16)) p = {Real{-5e5}, Real{-5e6}, -100};
        break;
      case Shape::far_twentieth:
        if (one_in(20)) p = each_axis(p, [](Real x) { return 1000 * x + Real{1e9}; });
        break;
      case Shape::scattered_strays:
        if (one_in(4)) p = each_axis(p, [](Real x) { return x * Real{1e7}; });
        break;
      case Shape::two_clusters:
        if (one_in(2)) p = each_axis(p, [](Real x) { return x - 3000; });
        break;
      case Shape::all_scales:
        p = each_axis(p, [&](Real x) { return std::ldexp(std::abs(x), -octave); });
        break;
      default: break;
    }
  }
  return points;
}

}  // namespace berth::test
