// ArborX's side of the suite `bvh`. These functions exist only if CMake found it.
#pragma once

#include <memory>
#include <span>

#include <berth/kernels/neighbors/geometry.hpp>

namespace berth::bench::arborx {

/// A tree over points in the memory of Kokkos's default space, which are also the queries.
class Tree {
 public:
  explicit Tree(std::span<Point<float>> points);
  Tree(Tree const&) = delete;
  Tree& operator=(Tree const&) = delete;
  ~Tree();

  // Both return the wall time of the traversal kernel alone, without sorting or allocation.

  /// Adds 1 to `counts[q]` for each point within the radius.
  double count_within(float radius, bool sorted, int* counts) const;
  /// Leaves the index of the k-th nearest point in `last[q]`.
  double find_nearest(int k, bool sorted, int* last) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace berth::bench::arborx
