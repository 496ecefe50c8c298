#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <utility>

#include <berth/extend.hpp>
#include <berth/kernels/bvh/morton.hpp>
#include <berth/kernels/bvh/searches.hpp>

namespace berth {

/// The most points that a tree can hold, and the most queries of one search.
inline constexpr std::size_t max_points = std::numeric_limits<int>::max() - 1;

namespace detail::bvh {

inline void check_point_count(std::size_t count) {
  if (count > max_points) {
    throw Error(std::to_string(count) + " points exceed the maximum of " +
                std::to_string(max_points));
  }
}

template <class Space, class Real>
struct TreeParts {
  MortonFrame<Real> frame;
  Buffer<StoredPoint<Real>, Space> points;
  Buffer<Node<Real>, Space> nodes;
};

}  // namespace detail::bvh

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
 public:
  explicit Bvh(detail::bvh::TreeParts<Space, Real> parts) : parts_(std::move(parts)) {}

  [[nodiscard]] Space const& space() const { return parts_.points.space(); }
  [[nodiscard]] std::size_t size() const { return parts_.points.size(); }
  /// All the memory that the tree holds.
  [[nodiscard]] std::size_t size_bytes() const {
    return parts_.points.size_bytes() + parts_.nodes.size_bytes();
  }

  /// For searching from inside a kernel of your own.
  [[nodiscard]] BvhView<Real> view() const {
    int const whole_leaf = size() == 0 ? detail::bvh::no_more_links : static_cast<int>(size());
    return {
        parts_.nodes.data(), parts_.points.data(), {0, parts_.nodes.size() > 0 ? 0 : whole_leaf}};
  }

  /// An order for `Queries` in which neighbouring threads search the same part of the tree.
  [[nodiscard]] Buffer<int, Space> morton_order(std::span<Point<Real> const> queries) const {
    detail::bvh::check_point_count(queries.size());
    return detail::bvh::sort_along_curve(space(), parts_.frame, queries).indices;
  }

  /// Sets `counts[q]` to the number of points at most `radius` from query `q`.
  [[nodiscard]] auto count_within(Queries<Real> const& queries, Real radius,
                                  std::span<int> counts) const {
    check(queries, radius);
    check_size("counts", counts.size(), queries.points.size());
    return detail::bvh::CountWithin<Real>{view(), queries, radius, counts.data()};
  }

  /// Calls `callback(q, index)` for each point at most `radius` from query `q`. One thread makes
  /// all calls for a query.
  template <std::invocable<int, int> Callback>
  [[nodiscard]] auto for_each_within(Queries<Real> const& queries, Real radius,
                                     Callback callback) const {
    check(queries, radius);
    return detail::bvh::VisitWithin<extend::Caller<Space>, Real, Callback>{view(), queries, radius,
                                                                           std::move(callback)};
  }

  /// Writes the `k` points nearest to query `q`, nearest first, from `indices[q * k]` and
  /// `distances[q * k]` on. Where the tree has fewer, the rest are -1 and infinity.
  [[nodiscard]] auto find_nearest(Queries<Real> const& queries, int k, std::span<int> indices,
                                  std::span<Real> distances) const {
    check(queries, 0);
    if (k < 1) throw Error("k must be at least 1, but is " + std::to_string(k));
    std::size_t const results = queries.points.size() * static_cast<std::size_t>(k);
    check_size("indices", indices.size(), results);
    check_size("distances", distances.size(), results);
    return detail::bvh::FindNearest<Real>{view(), queries, k, indices.data(), distances.data()};
  }

 private:
  static void check_size(std::string const& what, std::size_t size, std::size_t needed) {
    if (size != needed) {
      throw Error("the search needs " + std::to_string(needed) + " " + what + ", but was given " +
                  std::to_string(size));
    }
  }

  static void check(Queries<Real> const& queries, Real radius) {
    detail::bvh::check_point_count(queries.points.size());
    if (!queries.order.empty()) {
      check_size("places in its order", queries.order.size(), queries.points.size());
    }
    if (!detail::bvh::is_radius(radius)) {
      throw Error("the radius must be 0 or more, but is " + std::to_string(radius));
    }
  }

  detail::bvh::TreeParts<Space, Real> parts_;
};

}  // namespace berth
