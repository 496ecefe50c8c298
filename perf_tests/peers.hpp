// The peers' side of the benchmarks. A peer's functions exist only if CMake found it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include <berth/backends/launch/place.hpp>
#include <berth/kernels/bvh/geometry.hpp>

#include "workloads.hpp"

namespace berth::bench {

namespace kokkos {

/// Starts Kokkos. Returns why it cannot stand beside Berth in this place, or nothing. The launches
/// below go to the place's stream, so that the same events time both.
std::string start(detail::Place const& place);

void mark(Mark const& work);
void mark(Mark const& work, int occupancy);
template <class Real>
void triad(Triad<Real> const& work, std::int64_t items);
template <class Real>
void triad_over_box(Triad<Real> const& work, std::int64_t rows);

/// `result` is in the memory of Kokkos's default space if `on_device`.
template <class T>
void reduce(SumOf<T> const& work, std::int64_t items, T* result, bool on_device);
template <class T, bool Inclusive>
void scan(PrefixSums<T, Inclusive> const& work, std::int64_t items);

}  // namespace kokkos

namespace arborx {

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

}  // namespace arborx
}  // namespace berth::bench
