// The searches around points, as functors for `parallel_for`. Item `i` answers the `i`-th query in
// their order.
#pragma once

#include <cstdint>
#include <span>

#include <berth/kernels/neighbors/searches/nearest.hpp>
#include <berth/kernels/neighbors/searches/queries.hpp>
#include <berth/kernels/neighbors/searches/within.hpp>

namespace berth::detail::neighbors {

/// One radius for all queries, or one for each.
template <class Real>
struct PlainRadii {
  Ball<Real> for_all;
  Real const* for_each = nullptr;

  [[nodiscard]] BERTH_INLINE_FUNCTION Ball<Real> region(std::int64_t /*item*/, int query) const {
    return for_each != nullptr ? Ball<Real>::of(for_each[query]) : for_all;
  }
};

/// The symmetric rule: two points are neighbours if either lies within the other's radius.
template <class Real>
struct SymmetricRadii {
  PointRadii<Real> of_points;
  /// Without them, the queries are the index's own points.
  std::span<Real const> of_queries;

  [[nodiscard]] BERTH_INLINE_FUNCTION SymmetricBall<Real> region(std::int64_t item,
                                                                 int query) const {
    if (of_queries.empty()) return {{0, of_points.point_reaches[item]}, of_points};
    return {Ball<Real>::of(of_queries.data()[query]), of_points};
  }
};

/// All that a search within a radius needs, but for what it does with the points.
template <class Index, class Radii>
struct Neighborhoods {
  using Real = typename Index::Real;

  Index index;
  QueryPoints<Real> queries;
  Radii radii;

  /// Calls `found(neighbor)` around a query that `queries[item]` gave.
  template <Work Kind = Work::any, class Found, class Positions = AllPositions>
  BERTH_INLINE_FUNCTION void search(std::int64_t item, Query<Real> const& query, Found const& found,
                                    Positions const& positions = {}) const {
    search_within<Kind>(index, query.centre, radii.region(item, query.number), positions, found);
  }
};

template <class Around>
struct CountWithin {
  Around around;
  int* counts;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    auto const query = around.queries[item];
    if (query.number < 0) return;
    int count = 0;
    around.template search<Work::trivial>(item, query, [&](auto const& /*neighbor*/) {
      ++count;
      return true;
    });
    counts[query.number] = count;
  }
};

template <class Caller, class Around, class Callback>
struct VisitWithin {
  Around around;
  Callback callback;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    auto const query = around.queries[item];
    if (query.number < 0) return;
    around.search(item, query, [&](auto const& neighbor) {
      return tell<Caller>(callback, neighbor, query.number);
    });
  }
};

/// The queries are the index's own points. The callback gets the lower index first, so that what
/// it sees does not depend on the index's order.
template <class Caller, class Around, class Callback>
struct VisitPairs {
  Around around;
  Callback callback;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    auto const query = around.queries[item];
    if (query.number < 0) return;
    auto const visit = [&](auto neighbor) {
      int first = query.number;
      if (neighbor.index < first) {
        first = neighbor.index;
        neighbor.index = query.number;
        neighbor.displacement = difference({}, neighbor.displacement);
      }
      return tell<Caller>(callback, neighbor, first);
    };
    around.search(item, query, visit, PositionsAfter{static_cast<int>(item)});
  }
};

template <class Index>
struct FindNearest {
  using Real = typename Index::Real;

  Index index;
  QueryPoints<Real> queries;
  int k;
  int* indices;
  Real* distances;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    Query<Real> const query = queries[item];
    if (query.number < 0) return;
    int const position = queries.own() == index.points ? static_cast<int>(item) : -1;
    Real const reach = reach_of_nearest(index, query.centre, position, k);
    NearestWriter<Index, Real>{index, k, indices, distances}.write(query.number, query.centre,
                                                                   reach);
  }
};

// These throw Error for arguments that no search can take.

template <class Real>
PlainRadii<Real> one_radius(Real radius) {
  check_is_radius(radius);
  return {Ball<Real>::of(radius)};
}

template <class Around>
CountWithin<Around> count_within(Around const& around, std::span<int> counts) {
  check_size("counts", counts.size(), around.queries.size());
  return {around, counts.data()};
}

template <class Real>
void check_nearest(std::size_t queries, int k, std::span<int> indices, std::span<Real> distances) {
  if (k < 1) extend::fail("k must be at least 1, but is ", k);
  check_size("indices", indices.size(), queries * static_cast<std::size_t>(k));
  check_size("distances", distances.size(), queries * static_cast<std::size_t>(k));
}

template <class Index, class Real>
FindNearest<Index> find_nearest(Index const& index, QueryPoints<Real> const& queries, int k,
                                std::span<int> indices, std::span<Real> distances) {
  check_nearest(queries.size(), k, indices, distances);
  return {index, queries, k, indices.data(), distances.data()};
}

}  // namespace berth::detail::neighbors
