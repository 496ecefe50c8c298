// What a search must find, by looking at every point.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include <berth/neighbors.hpp>

#include "support/neighbours.hpp"

namespace berth::test {

template <class Real>
class BruteForce {
 public:
  struct Separation {
    Real distance;
    Point<Real> displacement;
  };

  BruteForce(Points<Real> points, PeriodicBox const& box)
      : x_(box.x.value_or(Period{})),
        y_(box.y.value_or(Period{})),
        z_(box.z.value_or(Period{})),
        points_(std::move(points)) {
    for (auto& point : points_) point = wrapped(point);
  }

  [[nodiscard]] int size() const { return static_cast<int>(points_.size()); }

  [[nodiscard]] Point<Real> wrapped(Point<Real> const& point) const {
    return {wrapped(point.x, x_), wrapped(point.y, y_), wrapped(point.z, z_)};
  }

  /// From a point that is wrapped.
  [[nodiscard]] Separation to(Point<Real> const& from, int index) const {
    Point<Real> const& point = points_[static_cast<std::size_t>(index)];
    Point<Real> const d{nearest(point.x - from.x, x_), nearest(point.y - from.y, y_),
                        nearest(point.z - from.z, z_)};
    return {std::sqrt(d.x * d.x + d.y * d.y + d.z * d.z), d};
  }

  /// For each query, in order, the points at most `radius(q, index)` away.
  template <class Radius>
  [[nodiscard]] std::vector<std::vector<int>> within(Points<Real> const& queries,
                                                     Radius const& radius) const {
    std::vector<std::vector<int>> rows(queries.size());
    for (std::size_t q = 0; q < queries.size(); ++q) {
      Point<Real> const from = wrapped(queries[q]);
      for (int i = 0; i < size(); ++i) {
        if (to(from, i).distance <= radius(q, static_cast<std::size_t>(i))) rows[q].push_back(i);
      }
    }
    return rows;
  }

  /// The squared distances and indices of all points, nearest first, and then by index.
  [[nodiscard]] std::vector<std::pair<Real, int>> by_distance(Point<Real> const& query) const {
    std::vector<std::pair<Real, int>> all;
    Point<Real> const from = wrapped(query);
    for (int i = 0; i < size(); ++i) {
      Point<Real> const d = to(from, i).displacement;
      all.emplace_back(d.x * d.x + d.y * d.y + d.z * d.z, i);
    }
    std::ranges::sort(all);
    return all;
  }

 private:
  static Real length_of(Period const& period) {
    return static_cast<Real>(period.upper) - static_cast<Real>(period.lower);
  }

  /// In `long double` the remainder is exact, for the tests' coordinates and periods.
  static Real wrapped(Real x, Period const& period) {
    if (length_of(period) == 0) return x;
    auto const lower = static_cast<Real>(period.lower);
    auto const upper = static_cast<Real>(period.upper);
    if (x >= lower && x < upper) return x;
    long double const length = length_of(period);
    auto const image =
        static_cast<Real>(x - length * std::floor((x - static_cast<long double>(lower)) / length));
    return image < upper ? image : lower;
  }

  static Real nearest(Real step, Period const& period) {
    if (length_of(period) == 0 || std::abs(step) <= length_of(period) / 2) return step;
    return step - std::copysign(length_of(period), step);
  }

  // Empty along an open axis.
  Period x_;
  Period y_;
  Period z_;
  Points<Real> points_;
};

/// For each point, the lowest index that a chain of `neighbors` leads to.
inline std::vector<int> connected_components(std::vector<std::vector<int>> const& neighbors) {
  std::vector<int> labels(neighbors.size(), -1);
  for (std::size_t seed = 0; seed < labels.size(); ++seed) {
    for (std::vector<std::size_t> open{seed}; !open.empty();) {
      std::size_t const next = open.back();
      open.pop_back();
      if (labels[next] >= 0) continue;
      labels[next] = static_cast<int>(seed);
      for (int const other : neighbors[next]) open.push_back(static_cast<std::size_t>(other));
    }
  }
  return labels;
}

template <class T>
struct CopyElements {
  T const* from;
  T* to;

  BERTH_FUNCTION void operator()(std::size_t i) const { to[i] = from[i]; }
};

template <class Space, class T>
std::vector<T> on_host(Space const& space, std::span<T const> elements) {
  Buffer<T, Space> copy(space, elements.size());
  parallel_for(RangePolicy(space, std::size_t{0}, elements.size()),
               CopyElements<T>{elements.data(), copy.data()});
  return copy.to_host();
}

/// Each in ascending order.
template <class Space>
std::vector<std::vector<int>> rows_of(Space const& space, NeighborList<Space> const& list) {
  auto const offsets = on_host(space, list.offsets());
  auto const indices = on_host(space, list.indices());
  std::vector<std::vector<int>> rows;
  for (std::size_t q = 0; q + 1 < offsets.size(); ++q) {
    std::ranges::sort(
        rows.emplace_back(indices.begin() + offsets[q], indices.begin() + offsets[q + 1]));
  }
  return rows;
}

}  // namespace berth::test
