// Point clouds, and searches of a tree around its own points.
#pragma once

#include <cstddef>
#include <random>
#include <vector>

#include <berth/bvh.hpp>

namespace berth::test {

template <class Real>
using Points = std::vector<Point<Real>>;

template <class Real>
Points<Real> random_points(int count, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<Real> anywhere(-1, 1);
  Points<Real> points(static_cast<std::size_t>(count));
  for (auto& point : points) point = {anywhere(random), anywhere(random), anywhere(random)};
  return points;
}

/// `k` for each point, of which the first is to itself.
template <class Space, class Real>
std::vector<Real> nearest_distances(Space const& space, Points<Real> const& points, int k) {
  Buffer const stored(space, points);
  auto const tree = build_bvh(space, stored.span());
  auto const order = tree.morton_order(stored.span());
  Buffer<int, Space> indices(space, points.size() * static_cast<std::size_t>(k));
  Buffer<Real, Space> distances(space, indices.size());
  parallel_for(
      RangePolicy(space, 0, points.size()),
      tree.find_nearest({stored.span(), order.span()}, k, indices.span(), distances.span()));
  return distances.to_host();
}

/// Counts around each point, with its k-th distance as the radius, and with the number below that.
template <class Real>
struct CountAtDistance {
  BvhView<Real> tree;
  Point<Real> const* points;
  Real const* distances;
  int k;
  int* wrong;

  BERTH_FUNCTION void operator()(int i) const {
    using Bits = detail::AtomicWord<Real>;
    Real const radius = distances[i * k + k - 1];
    Real const below = detail::same_bits<Real>(detail::same_bits<Bits>(radius) - 1);
    int at_radius = 0;
    int inside = 0;
    tree.for_each_within(points[i], radius, [&](int /*index*/) { ++at_radius; });
    tree.for_each_within(points[i], below, [&](int /*index*/) { ++inside; });
    if (at_radius < k || inside >= k) atomic_add(wrong, 1);
  }
};

/// The number of points whose k-th distance is not the least radius that holds k points.
template <class Space, class Real>
int disagreements(Space const& space, Points<Real> const& points, int k) {
  Buffer const stored(space, points);
  Buffer const distances(space, nearest_distances(space, points, k));
  auto const tree = build_bvh(space, stored.span());
  Buffer<int, Space> wrong(space, 1);
  parallel_for(
      RangePolicy(space, 0, static_cast<int>(points.size())),
      CountAtDistance<Real>{tree.view(), stored.data(), distances.data(), k, wrong.data()});
  return wrong.to_host().front();
}

}  // namespace berth::test
