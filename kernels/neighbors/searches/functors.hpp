// The searches around points, as functors for `parallel_for`. Item `i` answers the `i`-th query in
// their order.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>

#include <berth/kernels/neighbors/searches/nearest.hpp>
#include <berth/kernels/neighbors/searches/queries.hpp>
#include <berth/kernels/neighbors/searches/within.hpp>

namespace berth::detail::neighbors {

/// One radius for all queries, or one for each.
template <class Real>
struct PlainRadii {
  Ball<Real> for_all;
  Real const* for_each = nullptr;

  /// Any two points within this squared distance are neighbours.
  [[nodiscard]] BERTH_INLINE_FUNCTION Real common_reach() const {
    return for_each != nullptr ? -1 : for_all.reach;
  }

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

  [[nodiscard]] static BERTH_INLINE_FUNCTION Real common_reach() { return 0; }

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

  /// `search_within` around a query that `queries[item]` gave.
  template <Work Kind = Work::any, class Found, class Positions = AllPositions,
            class FoundRun = NoRuns>
  BERTH_INLINE_FUNCTION void search(std::int64_t item, Query<Real> const& query, Found const& found,
                                    Positions const& positions = {},
                                    FoundRun const& found_run = {}) const {
    search_within<Kind>(index, query.centre, radii.region(item, query.number), positions, found,
                        found_run);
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
    Counter const counter{count};
    around.template search<Work::trivial>(item, query, counter, AllPositions{}, counter);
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

template <class Index, int Capacity>
struct FindNearestWith;

/// Taking a point costs a step for each place in a list, and on a GPU each place takes registers.
/// So a search gets the shortest list that suffices, in a kernel of its own.
template <int... Capacities>
struct ListCapacities {
  template <class Index>
  using Searches =
      std::tuple<FindNearestWith<Index, Capacities>..., FindNearestWith<Index, in_heap>>;

  static int search_for(int k, bool has_cells) {
    return (... + (k > Capacities || has_cells ? 1 : 0));
  }
};

template <class Index>
struct FindNearest {
  using Real = typename Index::Real;
  using Lists = ListCapacities<1, 2, 4, 8, 10, 12, 16, 24, 32>;
  using kernel_specializations = Lists::Searches<Index>;

  Index index;
  QueryPoints<Real> queries;
  int k;
  int* indices;
  Real* distances;

  [[nodiscard]] int kernel_specialization() const {
    return Lists::search_for(k, index.has_cells());
  }

  /// For the host, and for a kernel that Berth does not launch. That has the registers of its
  /// longest list, so it has fewer lists.
  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    if (k > 16 || index.has_cells()) {
      answer<in_heap>(item);
    } else if (k > 12) {
      answer<16>(item);
    } else if (k > 10) {
      answer<12>(item);
    } else if (k > 8) {
      answer<10>(item);
    } else if (k > 4) {
      answer<8>(item);
    } else if (k > 1) {
      answer<4>(item);
    } else {
      answer<1>(item);
    }
  }

  template <int Capacity>
  BERTH_INLINE_FUNCTION void answer(std::int64_t item) const {
    Query<Real> const query = queries[item];
    if (query.number < 0) return;
    int const position = queries.own() == index.points ? static_cast<int>(item) : -1;
    // So short a search repays a second descent only if neighbouring threads share it.
    Real const reach = k == 1 && !queries.are_ordered()
                           ? unbounded_reach<Real>
                           : reach_of_nearest(index, query.centre, position, k);
    std::int64_t const row = std::int64_t{query.number} * k;
    write_nearest<Capacity>(index, query.centre, reach, k, indices + row, distances + row);
  }
};

template <class Index, int Capacity>
struct FindNearestWith : FindNearest<Index> {
  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    this->template answer<Capacity>(item);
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
