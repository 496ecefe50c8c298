// The k nearest points found so far: in registers for a small k, as a heap for any.
#pragma once

#include <berth/kernels/bvh/distance.hpp>

namespace berth::detail::bvh {

/// A sorted list that is only ever indexed by constants, so a GPU keeps it in registers.
/// With k below the capacity, the first places are blocked, and the furthest is still the last.
template <class Real, int Capacity>
class NearestList {
 public:
  BERTH_INLINE_FUNCTION explicit NearestList(int k) : blocked_(Capacity - k) {
    for (int i = 0; i < Capacity; ++i) {
      distance_[i] = i < blocked_ ? Real{-1} : unbounded_reach<Real>;
      index_[i] = -1;
    }
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Real reach() const { return distance_[Capacity - 1]; }

  BERTH_INLINE_FUNCTION void take(Real distance, int index) {
    distance_[Capacity - 1] = distance;
    index_[Capacity - 1] = index;
    for (int i = Capacity - 1; i > 0; --i) {
      if (distance < distance_[i - 1]) {
        distance_[i] = distance_[i - 1];
        index_[i] = index_[i - 1];
        distance_[i - 1] = distance;
        index_[i - 1] = index;
      }
    }
  }

  BERTH_INLINE_FUNCTION void write(int* indices, Real* distances) const {
    for (int i = 0; i < Capacity; ++i) {
      if (i >= blocked_) {
        indices[i - blocked_] = index_[i];
        distances[i - blocked_] = reported_distance(distance_[i]);
      }
    }
  }

 private:
  Real distance_[Capacity];
  int index_[Capacity];
  int blocked_;
};

/// A heap, furthest on top, that lives in the place where its result goes.
template <class Real>
class NearestHeap {
 public:
  BERTH_INLINE_FUNCTION NearestHeap(int k, int* indices, Real* distances)
      : index_(indices), distance_(distances), size_(k) {
    for (int i = 0; i < k; ++i) put(i, unbounded_reach<Real>, -1);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Real reach() const { return reach_; }

  BERTH_INLINE_FUNCTION void take(Real distance, int index) {
    int hole = 0;
    while (hole < size_ / 2) {
      int child = 2 * hole + 1;
      if (child + 1 < size_ && distance_[child] < distance_[child + 1]) ++child;
      if (distance_[child] <= distance) break;
      put(hole, distance_[child], index_[child]);
      hole = child;
    }
    put(hole, distance, index);
    reach_ = distance_[0];
  }

  /// Leaves the points nearest first, with their true distances.
  BERTH_INLINE_FUNCTION void sort() {
    while (size_ > 0) {
      Real const furthest = distance_[0];
      int const index = index_[0];
      --size_;
      take(distance_[size_], index_[size_]);
      put(size_, reported_distance(furthest), index);
    }
  }

 private:
  BERTH_INLINE_FUNCTION void put(int place, Real distance, int index) {
    distance_[place] = distance;
    index_[place] = index;
  }

  int* index_;
  Real* distance_;
  int size_;
  Real reach_ = unbounded_reach<Real>;
};

}  // namespace berth::detail::bvh
