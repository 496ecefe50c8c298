// Builds the tree: a binary radix tree over the points' Morton codes, with several points a leaf.
// It is split from the top a level at a time, and its boxes are then fitted from the bottom.
#pragma once

#include <cstdint>
#include <limits>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include <berth/kernels/bvh/tree.hpp>

namespace berth {
namespace detail::bvh {

/// A run of at most this many points is not split further.
inline constexpr int max_leaf_size = 24;

/// The stored points below a node, and once it is split, its children.
struct Branch {
  int begin;
  int end;
  Link child[2];
};

struct InitRoot {
  Branch* branches;
  int size;

  BERTH_FUNCTION void operator()(int index) const { branches[index] = {0, size, {}}; }
};

struct SplitBranch {
  std::uint64_t const* codes;
  Branch* branches;
  int* branch_count;

  BERTH_FUNCTION void operator()(int index) const {
    Branch& branch = branches[index];
    int const cuts[3] = {branch.begin, split_point(branch.begin, branch.end), branch.end};
    int const inner =
        (cuts[1] - cuts[0] > max_leaf_size ? 1 : 0) + (cuts[2] - cuts[1] > max_leaf_size ? 1 : 0);
    int next = inner > 0 ? atomic_fetch_add(branch_count, inner) : 0;
    for (int side = 0; side < 2; ++side) {
      int const count = cuts[side + 1] - cuts[side];
      if (count > max_leaf_size) {
        branches[next] = {cuts[side], cuts[side + 1], {}};
        branch.child[side] = {next++, 0};
      } else {
        branch.child[side] = {cuts[side], count};
      }
    }
  }

  /// Where the highest bit in which the run's codes differ turns to 1; the middle if none does.
  [[nodiscard]] BERTH_FUNCTION int split_point(int begin, int end) const {
    std::uint64_t const first = codes[begin];
    std::uint64_t const last = codes[end - 1];
    if (first == last) return begin + (end - begin) / 2;
    int low = begin;
    int high = end - 1;
    while (high - low > 1) {
      int const middle = low + (high - low) / 2;
      // A code that has that bit clear differs from the last in it, and from the first only below.
      ((codes[middle] ^ first) < (codes[middle] ^ last) ? low : high) = middle;
    }
    return high;
  }
};

template <class Real>
struct StorePoint {
  Point<Real> const* points;
  int const* order;
  StoredPoint<Real>* stored;

  BERTH_FUNCTION void operator()(int i) const { stored[i] = {points[order[i]], order[i]}; }
};

/// Sets `found` if a stored point differs from the next by less than can be squared.
template <class Real>
struct FindUnderflow {
  StoredPoint<Real> const* stored;
  int* found;

  BERTH_FUNCTION void operator()(int i) const {
    Point<Real> const point = stored[i].point;
    Point<Real> const next = stored[i + 1].point;
    if (point != next && squared_distance(point, next) < std::numeric_limits<Real>::min()) {
      atomic_max(found, 1);
    }
  }
};

/// Throws Error if the points lie so close that their squared distances underflow. In a larger
/// cloud such a pair is no error: the distance that is lost is below the rounding of the cloud's
/// size.
template <class Space, class Real>
void check_spacing(MortonFrame<Real> const& frame, Buffer<StoredPoint<Real>, Space> const& stored) {
  constexpr bool single = sizeof(Real) == 4;
  // The root of the least normal number, over epsilon, times the margin that a frame may have.
  constexpr auto large_side = static_cast<Real>(single ? 1e-9 : 1e-135);
  if (stored.size() < 2 || frame.side > large_side) return;
  Buffer<int, Space> found(stored.space(), 1);
  parallel_for("berth::bvh::spacing",
               RangePolicy(stored.space(), 0, static_cast<int>(stored.size()) - 1),
               FindUnderflow<Real>{stored.data(), found.data()});
  if (found.to_host().front() == 0) return;
  extend::fail("the points lie too close together for ", single ? "float" : "double",
               ", which cannot square a distance below ", single ? "1.1e-19" : "1.5e-154",
               "; scale them up", single ? ", or use double" : "");
}

template <class Real>
struct FitNode {
  Branch const* branches;
  StoredPoint<Real> const* points;
  Node<Real>* nodes;

  BERTH_FUNCTION void operator()(int index) const {
    Node<Real> node{};
    for (int side = 0; side < 2; ++side) {
      Link const child = branches[index].child[side];
      node.child[side] = child;
      for (int i = 0; i < child.count; ++i) node.box[side].include(points[child.index + i].point);
      if (child.count == 0) {
        for (auto const& box : nodes[child.index].box) node.box[side].include(box);
      }
    }
    nodes[index] = node;
  }
};

/// The nodes over `points`, level by level from the root; none if the points fit one leaf.
template <class Space, class Real>
Buffer<Node<Real>, Space> build_nodes(Space const& space, std::span<std::uint64_t const> codes,
                                      StoredPoint<Real> const* points) {
  auto const size = static_cast<int>(codes.size());
  if (size <= max_leaf_size) return {space, 0};

  Buffer<Branch, Space> branches(space, size, Uninitialized{});  // Each split makes one more run.
  Buffer<int, Space> branch_count(space, std::vector{1});
  parallel_for("berth::bvh::root", RangePolicy(space, 0, 1), InitRoot{branches.data(), size});
  std::vector<RangePolicy<Space, void, int>> levels;
  int count = 1;
  for (int done = 0; done < count; branch_count.copy_to({&count, 1})) {
    levels.emplace_back(space, std::exchange(done, count), count);
    parallel_for("berth::bvh::split", levels.back(),
                 SplitBranch{codes.data(), branches.data(), branch_count.data()});
  }

  Buffer<Node<Real>, Space> nodes(space, count, Uninitialized{});
  for (; !levels.empty(); levels.pop_back()) {
    parallel_for("berth::bvh::fit", levels.back(),
                 FitNode<Real>{branches.data(), points, nodes.data()});
  }
  space.fence();
  return nodes;
}

}  // namespace detail::bvh

/// Builds a tree over `points`, which lie in the memory of `space`, and waits for it.
/// Throws Error for more than `max_points`, for a coordinate that is NaN or beyond
/// `max_coordinate`, or for a cloud so small that its squared distances underflow.
template <ExecutionSpace Space, Coordinate Real>
[[nodiscard]] Bvh<Space, Real> build_bvh(Space const& space, std::span<Point<Real> const> points) {
  detail::bvh::check_point_count(points.size());
  Region const region("berth::build_bvh");
  auto const frame = detail::bvh::frame_around(space, points);
  auto const sorted = detail::bvh::sort_along_curve(space, frame, points);
  Buffer<detail::bvh::StoredPoint<Real>, Space> stored(space, points.size(), Uninitialized{});
  parallel_for("berth::bvh::store", RangePolicy(space, 0, static_cast<int>(points.size())),
               detail::bvh::StorePoint<Real>{points.data(), sorted.indices.data(), stored.data()});
  detail::bvh::check_spacing(frame, stored);
  auto nodes = detail::bvh::build_nodes(space, sorted.keys.span(), stored.data());
  space.fence();
  return Bvh<Space, Real>({frame, std::move(stored), std::move(nodes)});
}

template <ExecutionSpace Space, Coordinate Real>
[[nodiscard]] Bvh<Space, Real> build_bvh(Space const& space, std::span<Point<Real>> points) {
  return build_bvh(space, std::span<Point<Real> const>(points));
}

}  // namespace berth
