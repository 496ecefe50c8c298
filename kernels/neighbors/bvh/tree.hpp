// A tree over points that is built once, and keeps no memory for building again.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include <berth/kernels/neighbors/query_sorter.hpp>
#include <berth/kernels/neighbors/searches/functors.hpp>
#include <berth/kernels/neighbors/searches/view.hpp>

namespace berth {
namespace detail::neighbors {

template <class Space, class Real>
struct TreeParts {
  Buffer<StoredPoint<Real>, Space> points;
  Hierarchy<Space, Real> hierarchy;
};

}  // namespace detail::neighbors

/// A tree's contents, for a functor to capture. Valid while the tree lives.
template <Coordinate Real>
class BvhView
    : public IndexView<detail::neighbors::Contents<Real, detail::neighbors::IndexKind::tree>> {
 public:
  using BvhView::IndexView::IndexView;

  /// Offers points to `best`, near ones first, until none is left that it would take.
  /// `best.reach()` is the squared distance that a point must beat; `best.take(squared_distance,
  /// index)` takes one.
  template <class Best>
  BERTH_INLINE_FUNCTION void search_nearest(Point<Real> const& centre, Best& best) const {
    detail::neighbors::StrictlyNearer<Real, Best> nearer{best};
    detail::neighbors::search_tree_for_nearest<detail::neighbors::Work::trivial>(this->contents(),
                                                                                 centre, nearer);
  }
};

/// A bounding volume hierarchy over points, from `build_bvh`. It keeps its own copy of them.
///
/// A search is a functor, so that it can be launched, explained and probed under any hints:
///
///     parallel_for("traverse", prefer(RangePolicy(space, 0, n), hint), tree.count_within(...));
///
/// The tree and the spans must outlive the launch. Making a search throws Error for a span of the
/// wrong size, or a radius that is negative or NaN.
template <ExecutionSpace Space, Coordinate Real = float>
class Bvh {
  using Contents = detail::neighbors::Contents<Real, detail::neighbors::IndexKind::tree>;
  using Around = detail::neighbors::Neighborhoods<Contents, detail::neighbors::PlainRadii<Real>>;

 public:
  explicit Bvh(detail::neighbors::TreeParts<Space, Real> parts) : parts_(std::move(parts)) {}

  [[nodiscard]] Space const& space() const { return parts_.points.space(); }
  [[nodiscard]] std::size_t size() const { return parts_.points.size(); }
  /// All the memory that the tree holds.
  [[nodiscard]] std::size_t size_bytes() const {
    return parts_.points.size_bytes() + parts_.hierarchy.size_bytes();
  }

  /// For searching from inside a kernel of your own.
  [[nodiscard]] BvhView<Real> view() const { return BvhView<Real>(contents()); }

  /// The order that the tree keeps its points in. It serves as that of `Queries` for the same
  /// points.
  [[nodiscard]] Buffer<int, Space> order() const {
    Buffer<int, Space> order(space(), size(), Uninitialized{});
    parallel_for("berth::bvh::order", RangePolicy(space(), 0, static_cast<int>(size())),
                 detail::neighbors::WriteOrder<Real>{parts_.points.data(), order.data()});
    space().fence();
    return order;
  }

  /// An order for `Queries` in which neighbouring threads search the same part of the tree.
  [[nodiscard]] Buffer<int, Space> morton_order(std::span<Point<Real> const> queries) const {
    PointCoordinates<Real> const coordinates = coordinates_of(queries);
    Buffer<int, Space> order(space(), queries.size(), Uninitialized{});
    detail::neighbors::Workspace<Space> workspace(space());
    detail::neighbors::QuerySorter<Space, Real> sorter(space());
    sorter.sort({space()}, {.size = coordinates.size(), .points = coordinates}, workspace,
                order.span());
    space().fence();
    return order;
  }

  /// Sets `counts[q]` to the number of points at most `radius` from query `q`.
  [[nodiscard]] auto count_within(Queries<Real> const& queries, Real radius,
                                  std::span<int> counts) const {
    return detail::neighbors::count_within(around(queries, radius), counts);
  }

  /// Calls `callback(q, index)` for each point at most `radius` from query `q`. One thread makes
  /// all calls for a query.
  template <NeighborCallback<Real> Callback>
  [[nodiscard]] auto for_each_within(Queries<Real> const& queries, Real radius,
                                     Callback callback) const {
    return detail::neighbors::VisitWithin<extend::Caller<Space>, Around, Callback>{
        around(queries, radius), std::move(callback)};
  }

  /// Writes the `k` points nearest to query `q`, nearest first, from `indices[q * k]` and
  /// `distances[q * k]` on. Where the tree has fewer, the rest are -1 and infinity.
  [[nodiscard]] auto find_nearest(Queries<Real> const& queries, int k, std::span<int> indices,
                                  std::span<Real> distances) const {
    return detail::neighbors::find_nearest(contents(), QueryPoints<Real>(queries), k, indices,
                                           distances);
  }

 private:
  [[nodiscard]] Contents contents() const {
    if (size() == 0) return {};
    return {parts_.points.data(), static_cast<int>(size()), parts_.hierarchy.tree()};
  }

  [[nodiscard]] Around around(Queries<Real> const& queries, Real radius) const {
    return {contents(), queries, detail::neighbors::one_radius(radius)};
  }

  detail::neighbors::TreeParts<Space, Real> parts_;
};

/// Builds a tree over `points`, which lie in the memory of `space`, and waits for it.
/// Throws Error for more than `max_points`, for a coordinate that is NaN or beyond
/// `max_coordinate`, or for a cloud so small that its squared distances underflow.
template <ExecutionSpace Space, Coordinate Real>
[[nodiscard]] Bvh<Space, Real> build_bvh(Space const& space, std::span<Point<Real> const> points) {
  namespace neighbors = detail::neighbors;
  PointCoordinates<Real> const coordinates = coordinates_of(points);
  neighbors::Primitives<Real> const primitives{.size = coordinates.size(), .points = coordinates};
  neighbors::Steps<Space> const steps{space};
  Region const region("berth::build_bvh");
  neighbors::Surveyor<Space, Real> surveyor;
  auto const& sample = surveyor.checked_survey(steps, primitives);
  neighbors::TreeParts<Space, Real> parts{{space, points.size(), Uninitialized{}},
                                          neighbors::Hierarchy<Space, Real>(space)};
  neighbors::Workspace<Space> workspace(space);
  if (!points.empty()) {
    auto* const stored = parts.points.data();
    auto const order = parts.hierarchy.sort(steps, primitives, sample, workspace, stored);
    if (neighbors::is_tiny(sample)) parts.hierarchy.check_spacing(steps, stored);
    parts.hierarchy.split(steps, order, stored, neighbors::NodeRoom::exact);
    parts.hierarchy.fit(steps, stored, {}, 0);
  }
  space.fence();
  return Bvh<Space, Real>(std::move(parts));
}

template <ExecutionSpace Space, Coordinate Real>
[[nodiscard]] Bvh<Space, Real> build_bvh(Space const& space, std::span<Point<Real>> points) {
  return build_bvh(space, std::span<Point<Real> const>(points));
}

}  // namespace berth
