// Finds the points within a radius of one centre, in a tree or a cell list.
#pragma once

#include <concepts>

#include <berth/kernels/neighbors/searches/callbacks.hpp>
#include <berth/kernels/neighbors/searches/contents.hpp>
#include <berth/kernels/neighbors/searches/selection.hpp>

namespace berth::detail::neighbors {

/// All points within one radius. A radius that is negative or NaN holds none.
template <class Real>
struct Ball {
  Real radius;
  Real reach;  ///< The radius's `squared_reach`, or -1.

  static BERTH_INLINE_FUNCTION Ball of(Real radius) {
    return is_radius(radius) ? Ball{radius, squared_reach(radius)} : Ball{0, -1};
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Ball inner() const { return *this; }
  [[nodiscard]] BERTH_INLINE_FUNCTION Ball outer() const { return *this; }
  [[nodiscard]] BERTH_INLINE_FUNCTION Real reach_of_point(int /*position*/) const { return reach; }
  [[nodiscard]] BERTH_INLINE_FUNCTION Real reach_of_child(int /*child*/) const { return reach; }
};

/// The radii of an index's points.
template <class Real>
struct PointRadii {
  Real const* point_reaches;
  Real const* child_reaches;
  Ball<Real> largest;
};

/// The points within the larger of the query's radius and their own.
template <class Real>
struct SymmetricBall {
  Ball<Real> own;
  PointRadii<Real> others;

  [[nodiscard]] BERTH_INLINE_FUNCTION Ball<Real> inner() const { return own; }
  [[nodiscard]] BERTH_INLINE_FUNCTION Ball<Real> outer() const {
    return {larger(own.radius, others.largest.radius), larger(own.reach, others.largest.reach)};
  }
  [[nodiscard]] BERTH_INLINE_FUNCTION Real reach_of_point(int position) const {
    return larger(own.reach, others.point_reaches[position]);
  }
  [[nodiscard]] BERTH_INLINE_FUNCTION Real reach_of_child(int child) const {
    return larger(own.reach, others.child_reaches[child]);
  }
};

/// Which stored points a search looks at: all, or for each pair once, those after the query's own.
struct AllPositions {
  [[nodiscard]] static BERTH_INLINE_FUNCTION int clip(int begin) { return begin; }
  [[nodiscard]] static BERTH_INLINE_FUNCTION bool admits(Split const& /*split*/, int /*side*/) {
    return true;
  }
};

struct PositionsAfter {
  int own;

  [[nodiscard]] BERTH_INLINE_FUNCTION int clip(int begin) const {
    return begin > own ? begin : own + 1;
  }
  [[nodiscard]] BERTH_INLINE_FUNCTION bool admits(Split const& split, int side) const {
    return side == 1 || split.position > own + 1;
  }
};

/// In place of a function for whole runs: each point is reported by itself.
struct NoRuns {};

/// Serves as both functions of a search that only counts.
struct Counter {
  int& count;

  template <class Real>
  BERTH_INLINE_FUNCTION bool operator()(Neighbor<Real> const& /*neighbor*/) const {
    ++count;
    return true;
  }

  template <class Real>
  BERTH_INLINE_FUNCTION bool operator()(Bounds<Real> const& /*box*/, int begin, int end) const {
    count += end - begin;
    return true;
  }
};

template <Work Kind, class Index, class Origin, class Region, class Positions, class Found,
          class FoundRun>
struct WithinSearch {
  using Real = typename Index::Real;
  static constexpr bool takes_runs = !std::same_as<FoundRun, NoRuns>;

  Index const& index;
  Origin const& origin;
  Region const& region;
  Positions const& positions;
  Found const& found;
  FoundRun const& found_run;

  [[nodiscard]] BERTH_INLINE_FUNCTION bool key(Bounds<Real> const& box, int node, int side) const {
    return origin.squared_distance(box) <= region.reach_of_child(2 * node + side) &&
           positions.admits(index.tree.splits[node], side);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool may_find_in(Bounds<Real> const& box) const {
    return origin.squared_distance(box) <= region.outer().reach;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool takes_run(Bounds<Real> const& box, int begin,
                                                     int end) const {
    if (positions.clip(begin) >= end) return true;
    // Rounding is monotonic, so no point's displacement is longer than that of the far corner.
    Point<Real> const lower = origin.displacement(box.lower);
    Point<Real> const upper = origin.displacement(box.upper);
    Point<Real> const furthest{larger(-lower.x, upper.x), larger(-lower.y, upper.y),
                               larger(-lower.z, upper.z)};
    return squared_length(furthest) <= region.inner().reach && origin.sees(box.lower) &&
           origin.sees(box.upper) && found_run(box, positions.clip(begin), end);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool visit(int begin, int end) const {
    auto const passes = [&](int i, Point<Real> const& point) {
      return squared_length(origin.displacement(point)) <= region.reach_of_point(i);
    };
    if constexpr (std::same_as<FoundRun, Counter> && BERTH_ON_DEVICE == 0) {
      // With no branch on each point's outcome, the host takes two thirds of the time.
      int count = 0;
      for (int i = positions.clip(begin); i < end; ++i) {
        Point<Real> const& point = index.points[i].point;
        count += static_cast<int>(passes(i, point)) * static_cast<int>(origin.sees(point));
      }
      found_run.count += count;
      return true;
    } else {
      return for_each_passing<Kind>(
          index.points, positions.clip(begin), end, passes,
          [&](int i, StoredPoint<Real> const& stored) {
            Point<Real> const displacement = origin.displacement(stored.point);
            return !origin.sees(stored.point) ||
                   found(Neighbor<Real>{static_cast<int>(stored.index), i,
                                        squared_length(displacement), displacement});
          });
    }
  }
};

/// Calls `found(neighbor)` for each point in the region around `centre`, until it returns false.
/// A run of stored points that all lie in it may first be offered to `found_run(box, begin, end)`.
/// If that returns true, they are not reported one by one.
template <Work Kind, class Index, class Region, class Positions, class Found,
          class FoundRun = NoRuns>
BERTH_INLINE_FUNCTION void search_within(Index const& index, Point<typename Index::Real> centre,
                                         Region const& region, Positions const& positions,
                                         Found const& found, FoundRun const& found_run = {}) {
  using Real = typename Index::Real;
  Ball<Real> const outer = region.outer();
  bool const remote = !can_search_around(centre);
  if (remote) {
    // Twice the largest coordinate of so remote a centre reaches every point.
    if (!has_coordinates_up_to(centre, outer.radius / 2)) return;
    centre = {};
  }
  auto const report = [&](Neighbor<Real> neighbor) {
    if (remote) {
      Real const unknown = extend::quiet_nan<Real>();
      neighbor = {
          neighbor.index, neighbor.position, unbounded_reach<Real>, {unknown, unknown, unknown}};
    }
    return found(neighbor);
  };
  for_each_image<Index::periodic>(
      index.periods, centre, [&] { return outer.reach; },
      [&](auto const& origin) {
        WithinSearch<Kind, Index, std::remove_cvref_t<decltype(origin)>, Region, Positions,
                     decltype(report), FoundRun> const search{index,     origin, region,
                                                              positions, report, found_run};
        if constexpr (Index::may_have_cells) {
          if (index.has_cells()) {
            return traverse(index.cells, index.cells.around(origin, outer.radius), search);
          }
        }
        return traverse(index.tree, true, search);
      });
}

}  // namespace berth::detail::neighbors
