// The k nearest found so far: in registers for a small k, as a heap for any. Of two that are
// equally far, the lower index wins, so that the result does not depend on the order of the search.
#pragma once

#include <cstdint>

#include <berth/kernels/neighbors/distance.hpp>

namespace berth::detail::neighbors {

/// A sorted list that is only ever indexed by constants, so a GPU keeps it in registers.
/// With k below the capacity, the first places are blocked, and the furthest is still the last.
/// Ties are rare, so they are put in order only when it matters.
template <class Real, int Capacity>
class NearestList {
 public:
  BERTH_INLINE_FUNCTION NearestList(int k, Real reach) : blocked_(Capacity - k) {
    for (int i = 0; i < Capacity; ++i) {
      distance_[i] = i < blocked_ ? Real{-1} : reach;
      index_[i] = -1;
    }
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Real reach() const { return distance_[Capacity - 1]; }

  /// For a distance of at most `reach()`.
  BERTH_INLINE_FUNCTION void take(Real distance, int index) {
    Real const next_furthest = Capacity > 1 ? larger(distance, distance_[second_last]) : distance;
    if (next_furthest == reach() && index_[Capacity - 1] >= 0) {
      order_ties();
      if (distance == reach() && index > index_[Capacity - 1]) return;
    }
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

  BERTH_INLINE_FUNCTION void write(int* indices, Real* distances) {
    while (order_ties()) {
    }
#if BERTH_ON_DEVICE
    // The rows of a warp lie far apart, so each store is a transaction of its own. Pairs halve
    // them. In double they would cost more registers than they are worth.
    if (sizeof(Real) == 4 && Capacity % 2 == 0 && blocked_ % 2 == 0 && Pair<int>::fits(indices) &&
        Pair<Real>::fits(distances)) {
      for (int i = 0; i + 1 < Capacity; i += 2) {
        if (i < blocked_) continue;
        *reinterpret_cast<Pair<int>*>(indices + (i - blocked_)) = {index_[i], index_[i + 1]};
        *reinterpret_cast<Pair<Real>*>(distances + (i - blocked_)) = {
            reported_distance(distance_[i]), reported_distance(distance_[i + 1])};
      }
      return;
    }
#endif
    for (int i = 0; i < Capacity; ++i) {
      if (i >= blocked_) {
        indices[i - blocked_] = index_[i];
        distances[i - blocked_] = reported_distance(distance_[i]);
      }
    }
  }

 private:
  static constexpr int second_last = Capacity > 1 ? Capacity - 2 : 0;

  template <class T>
  struct alignas(2 * sizeof(T)) Pair {
    T first;
    T second;

    static BERTH_INLINE_FUNCTION bool fits(T const* address) {
      return reinterpret_cast<std::uintptr_t>(address) % sizeof(Pair) == 0;
    }
  };

  /// Moves the highest index of each tie to its end. Returns whether any moved.
  BERTH_INLINE_FUNCTION bool order_ties() {
    bool moved = false;
    for (int i = 1; i < Capacity; ++i) {
      if (int const higher = index_[i - 1];
          distance_[i - 1] == distance_[i] && higher > index_[i]) {
        index_[i - 1] = index_[i];
        index_[i] = higher;
        moved = true;
      }
    }
    return moved;
  }

  Real distance_[Capacity];
  int index_[Capacity];
  int blocked_;
};

/// A heap, furthest on top, that lives in the place where its result goes.
template <class Real>
class NearestHeap {
 public:
  BERTH_INLINE_FUNCTION NearestHeap(int k, int* indices, Real* distances,
                                    Real reach = unbounded_reach<Real>)
      : index_(indices), distance_(distances), size_(k), reach_(reach) {
    for (int i = 0; i < k; ++i) put(i, reach, -1);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Real reach() const { return reach_; }

  /// For a distance of at most `reach()`.
  BERTH_INLINE_FUNCTION void take(Real distance, int index) {
    if (distance == reach_ && index > index_[0]) return;
    replace_top(distance, index);
    reach_ = distance_[0];
  }

  /// Leaves them nearest first, each with `reported(distance)`.
  template <class Reported>
  BERTH_INLINE_FUNCTION void sort(Reported const& reported) {
    while (size_ > 0) {
      Real const furthest = distance_[0];
      int const index = index_[0];
      --size_;
      replace_top(distance_[size_], index_[size_]);
      put(size_, reported(furthest), index);
    }
  }

 private:
  [[nodiscard]] BERTH_INLINE_FUNCTION bool is_beyond(int place, Real distance, int index) const {
    return distance_[place] > distance || (distance_[place] == distance && index_[place] > index);
  }

  BERTH_INLINE_FUNCTION void replace_top(Real distance, int index) {
    int hole = 0;
    while (hole < size_ / 2) {
      int child = 2 * hole + 1;
      if (child + 1 < size_ && is_beyond(child + 1, distance_[child], index_[child])) ++child;
      if (!is_beyond(child, distance, index)) break;
      put(hole, distance_[child], index_[child]);
      hole = child;
    }
    put(hole, distance, index);
  }

  BERTH_INLINE_FUNCTION void put(int place, Real distance, int index) {
    distance_[place] = distance;
    index_[place] = index;
  }

  int* index_;
  Real* distance_;
  int size_;
  Real reach_;
};

/// Passes candidates on to a set, and tells a traversal what is still worth a visit.
template <class Real, class Set>
class NearestSoFar {
 public:
  BERTH_INLINE_FUNCTION explicit NearestSoFar(Set& set) : set_(set), wanted_(set.reach()) {}

  [[nodiscard]] BERTH_INLINE_FUNCTION Real reach() const { return set_.reach(); }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool wants(Real distance) const {
    return distance <= wanted_;
  }

  /// For a distance of at most `reach()`.
  BERTH_INLINE_FUNCTION void take(Real distance, int index) {
    Real const before = reach();
    set_.take(distance, index);
    wanted_ = reach();
    ties_ = wanted_ == before ? ties_ + 1 : 0;
    if (ties_ < most_ties) return;
    using Format = extend::FloatBits<Real>;
    auto const bits = Format::of_magnitude(wanted_);
    wanted_ = bits > 0 ? Format::to_real(bits - 1) : -1;
  }

 private:
  /// From far away, rounding makes all points equally distant. After so many ties for the last
  /// place, a search no longer looks for one with a lower index.
  static constexpr int most_ties = 128;

  Set& set_;
  Real wanted_;
  int ties_ = 0;
};

/// The same for a user's own set, which takes only what is nearer than its reach.
template <class Real, class Set>
struct StrictlyNearer {
  Set& set;

  [[nodiscard]] BERTH_INLINE_FUNCTION Real reach() const { return set.reach(); }
  [[nodiscard]] BERTH_INLINE_FUNCTION bool wants(Real distance) const { return distance < reach(); }

  BERTH_INLINE_FUNCTION void take(Real distance, int index) const {
    if (wants(distance)) set.take(distance, index);
  }
};

}  // namespace berth::detail::neighbors
