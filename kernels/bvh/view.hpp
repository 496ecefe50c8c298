// The tree as kernels see it, and its traversal.
#pragma once

#include <cstdint>

#include <berth/extend.hpp>
#include <berth/kernels/bvh/distance.hpp>

namespace berth {
namespace detail::bvh {

/// A subtree: a run of `count` stored points, or with a count of 0, the node at `index`.
struct alignas(8) Link {
  int index;
  int count;
};

/// Ends a traversal; it lies at the bottom of the stack.
inline constexpr int no_more_links = -1;

/// A branch splits on one of a Morton code's 63 bits, or else halves at most 2^31 equal codes.
inline constexpr int max_tree_depth = 63 + 31;

/// A node has the boxes of its children, not its own: one fetch decides about both, and leaves need
/// no node. In float it is 64 bytes.
template <class Real>
struct alignas(16) Node {
  Bounds<Real> box[2];
  Link child[2];
};

/// A point in the tree's order, with its position in the user's.
template <class Real>
struct alignas(16) StoredPoint {
  Point<Real> point;
  IndexBeside<Real> index;
};

}  // namespace detail::bvh

/// A tree's contents, for a functor to capture. Valid while the tree lives.
template <Coordinate Real>
class BvhView {
 public:
  BERTH_FUNCTION BvhView(detail::bvh::Node<Real> const* nodes,
                         detail::bvh::StoredPoint<Real> const* points, detail::bvh::Link root)
      : nodes_(nodes), points_(points), root_(root) {}

  /// Calls `found(index)` for each point at most `radius` from `centre`, in no particular order.
  template <class Found>
  BERTH_INLINE_FUNCTION void for_each_within(Point<Real> const& centre, Real radius,
                                             Found const& found) const {
    using detail::bvh::squared_distance;
    if (!detail::bvh::is_radius(radius)) return;
    Real const reach = detail::bvh::squared_reach(radius);
    Point<Real> from = centre;
    if (!detail::bvh::can_search_around(centre)) {
      // Twice the largest coordinate of so remote a centre reaches every point.
      if (!detail::bvh::has_coordinates_up_to(centre, radius / 2)) return;
      from = {};
    }
    detail::bvh::Link stack[detail::bvh::max_tree_depth + 1];
    stack[0] = {0, detail::bvh::no_more_links};
    int top = 1;
    // Nodes and leaves have a loop each, so that the lanes of a warp do the same kind of work.
    for (detail::bvh::Link at = root_;; at = stack[--top]) {
      while (at.count == 0) {
        auto const node = nodes_[at.index];
        bool const left = squared_distance(from, node.box[0]) <= reach;
        bool const right = squared_distance(from, node.box[1]) <= reach;
        if (left && right) stack[top++] = node.child[1];
        at = left ? node.child[0] : node.child[1];
        if (!left && !right) at = stack[--top];
      }
      if (at.count == detail::bvh::no_more_links) return;
      for (int i = 0; i < at.count; ++i) {
        auto const stored = points_[at.index + i];
        if (squared_distance(from, stored.point) <= reach) {
          extend::Caller<>::invoke(found, static_cast<int>(stored.index));
        }
      }
    }
  }

  /// Offers points to `best`, near ones first, until none is left that it would take.
  /// `best.reach()` is the squared distance that a point must beat; `best.take(squared_distance,
  /// index)` takes one.
  template <class Best>
  BERTH_INLINE_FUNCTION void search_nearest(Point<Real> const& centre, Best& best) const {
    using detail::bvh::squared_distance;
    detail::bvh::Link stack[detail::bvh::max_tree_depth + 1];
    Real stack_distance[detail::bvh::max_tree_depth + 1];
    stack[0] = {0, detail::bvh::no_more_links};
    stack_distance[0] = -detail::bvh::unbounded_reach<Real>;
    int top = 1;
    auto const pop = [&] {
      while (!(stack_distance[--top] < best.reach())) {
      }
      return stack[top];
    };
    for (detail::bvh::Link at = start_for(centre);; at = pop()) {
      while (at.count == 0) {
        auto const node = nodes_[at.index];
        Real const left = squared_distance(centre, node.box[0]);
        Real const right = squared_distance(centre, node.box[1]);
        bool const left_first = left <= right;
        if (Real const further = detail::bvh::larger(left, right); further < best.reach()) {
          stack[top] = left_first ? node.child[1] : node.child[0];
          stack_distance[top++] = further;
        }
        at = left_first ? node.child[0] : node.child[1];
        if (!(detail::bvh::smaller(left, right) < best.reach())) at = pop();
      }
      if (at.count == detail::bvh::no_more_links) return;
      for (int i = 0; i < at.count; ++i) {
        auto const stored = points_[at.index + i];
        Real const distance = squared_distance(centre, stored.point);
        if (distance < best.reach()) best.take(distance, static_cast<int>(stored.index));
      }
    }
  }

 private:
  /// The root, or the end for a centre that cannot be searched. Returning early instead would cost
  /// a GPU registers.
  [[nodiscard]] BERTH_INLINE_FUNCTION detail::bvh::Link start_for(Point<Real> const& centre) const {
    return detail::bvh::can_search_around(centre)
               ? root_
               : detail::bvh::Link{0, detail::bvh::no_more_links};
  }

  detail::bvh::Node<Real> const* nodes_;
  detail::bvh::StoredPoint<Real> const* points_;
  detail::bvh::Link root_;
};

}  // namespace berth
