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

// Whole jobs, which build a tree, sort the queries, search, and wait.

void build_and_count_within(std::span<Point<float>> points, float radius, int* counts);
void build_and_find_nearest(std::span<Point<float>> points, int k, int* last);

/// DBSCAN with a minimum of 2. A point gets the lowest index in its cluster, or -1 if it is alone.
void find_clusters(std::span<Point<float>> points, float linking_length, bool dense_boxes,
                   int* labels);

}  // namespace berth::bench::arborx
