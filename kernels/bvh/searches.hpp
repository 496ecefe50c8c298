// The searches, as functors for `parallel_for`. Item `i` answers the `i`-th query in their order.
#pragma once

#include <cstdint>
#include <span>

#include <berth/kernels/bvh/nearest_sets.hpp>
#include <berth/kernels/bvh/view.hpp>

namespace berth {

/// The points to search around, in the memory of the tree's space.
template <Coordinate Real>
struct Queries {
  std::span<Point<Real> const> points;
  /// A permutation to answer them in, from `Bvh::morton_order`, or empty. It changes no result.
  std::span<int const> order{};

  /// The query that `item` answers; -1 if there is none, so a policy that is too long does no harm.
  [[nodiscard]] BERTH_INLINE_FUNCTION int at(std::int64_t item) const {
    if (static_cast<std::uint64_t>(item) >= points.size()) return -1;
    return order.empty() ? static_cast<int>(item) : order.data()[item];
  }
};

namespace detail::bvh {

template <class Real>
struct CountWithin {
  BvhView<Real> tree;
  Queries<Real> queries;
  Real radius;
  int* counts;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    int const query = queries.at(item);
    if (query < 0) return;
    int count = 0;
    tree.for_each_within(Point<Real>(queries.points.data()[query]), radius,
                         [&](int /*index*/) { ++count; });
    counts[query] = count;
  }
};

template <class Caller, class Real, class Callback>
struct VisitWithin {
  BvhView<Real> tree;
  Queries<Real> queries;
  Real radius;
  Callback callback;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    int const query = queries.at(item);
    if (query < 0) return;
    tree.for_each_within(Point<Real>(queries.points.data()[query]), radius,
                         [&](int index) { Caller::invoke(callback, query, index); });
  }
};

template <class Real>
struct FindNearest {
  BvhView<Real> tree;
  Queries<Real> queries;
  int k;
  int* indices;
  Real* distances;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    int const query = queries.at(item);
    if (query < 0) return;
    Point<Real> const centre = queries.points.data()[query];
    std::int64_t const row = std::int64_t{query} * k;
    // Taking a point costs a step for each place in the list, so the list should be short.
    if (k <= 4) {
      search_with_list<4>(centre, row);
    } else if (k <= 8) {
      search_with_list<8>(centre, row);
    } else if (k <= 12) {
      search_with_list<12>(centre, row);
    } else if (k <= 16) {
      search_with_list<16>(centre, row);
    } else {
      NearestHeap<Real> best(k, indices + row, distances + row);
      tree.search_nearest(centre, best);
      best.sort();
    }
  }

  template <int Capacity>
  BERTH_INLINE_FUNCTION void search_with_list(Point<Real> const& centre, std::int64_t row) const {
    NearestList<Real, Capacity> best(k);
    tree.search_nearest(centre, best);
    best.write(indices + row, distances + row);
  }
};

}  // namespace detail::bvh
}  // namespace berth
