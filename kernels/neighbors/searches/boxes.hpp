// The searches among boxes, as functors for `parallel_for`: overlaps, and rays.
#pragma once

#include <cmath>
#include <cstdint>

#include <berth/kernels/neighbors/searches/nearest_sets.hpp>
#include <berth/kernels/neighbors/searches/within.hpp>

namespace berth {

/// The points `origin + t * direction`, for `t` from 0 on. The direction need not have length 1.
template <Coordinate Real = float>
struct Ray {
  Point<Real> origin;
  Point<Real> direction;
};

namespace detail::neighbors {

template <class Real>
struct BoxContents {
  StoredPoint<Real> const* centres = nullptr;
  BoundingBox<Real> const* boxes = nullptr;
  int size = 0;
  Tree<Real> tree{};

  [[nodiscard]] BERTH_INLINE_FUNCTION int index_at(int position) const {
    return static_cast<int>(centres[position].index);
  }
};

/// False for a box with a NaN, or with its corners swapped along an axis.
template <class Real>
BERTH_INLINE_FUNCTION bool is_box(BoundingBox<Real> const& box) {
  auto const in_order = [](Real lower, Real upper) {
    return !extend::is_nan(lower) && !extend::is_nan(upper) && lower <= upper;
  };
  return in_order(box.lower.x, box.upper.x) && in_order(box.lower.y, box.upper.y) &&
         in_order(box.lower.z, box.upper.z);
}

template <class Real, class Positions, class Found>
struct OverlapSearch {
  BoxContents<Real> const& index;
  BoundingBox<Real> query;
  Positions positions;
  Found const& found;

  template <class Box>
  [[nodiscard]] BERTH_INLINE_FUNCTION bool overlaps(Box const& box) const {
    return box.lower.x <= query.upper.x && query.lower.x <= box.upper.x &&
           box.lower.y <= query.upper.y && query.lower.y <= box.upper.y &&
           box.lower.z <= query.upper.z && query.lower.z <= box.upper.z;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool key(Bounds<Real> const& box, int node, int side) const {
    return overlaps(box) && positions.admits(index.tree.splits[node], side);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool visit(int begin, int end) const {
    for (int i = positions.clip(begin); i < end; ++i) {
      if (overlaps(BoundingBox<Real>(index.boxes[i])) && !found(index.index_at(i))) return false;
    }
    return true;
  }
};

/// Calls `found(index)` for each box that has a point in common with `query`, until it returns
/// false.
template <class Real, class Found, class Positions = AllPositions>
BERTH_INLINE_FUNCTION void search_overlaps(BoxContents<Real> const& index,
                                           BoundingBox<Real> const& query, Found const& found,
                                           Positions const& positions = {}) {
  OverlapSearch<Real, Positions, Found> const search{index, query, positions, found};
  traverse(index.tree, is_box(query), search);
}

template <class Real>
struct CountOverlaps {
  BoxContents<Real> index;
  std::span<BoundingBox<Real> const> queries;
  int* counts;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t query) const {
    if (static_cast<std::uint64_t>(query) >= queries.size()) return;
    int count = 0;
    search_overlaps(index, queries.data()[query], [&](int /*index*/) {
      ++count;
      return true;
    });
    counts[query] = count;
  }
};

template <class Caller, class Real, class Callback>
struct VisitOverlaps {
  BoxContents<Real> index;
  std::span<BoundingBox<Real> const> queries;
  Callback callback;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t query) const {
    if (static_cast<std::uint64_t>(query) >= queries.size()) return;
    search_overlaps(index, queries.data()[query], [&](int found) {
      return proceeds_after<Caller>(callback, static_cast<int>(query), found);
    });
  }
};

template <class Caller, class Real, class Callback>
struct VisitOverlappingPairs {
  BoxContents<Real> index;
  Callback callback;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    if (item < 0 || item >= index.size) return;
    auto const position = static_cast<int>(item);
    int const own = index.index_at(position);
    auto const visit = [&](int other) {
      return proceeds_after<Caller>(callback, own < other ? own : other, own < other ? other : own);
    };
    search_overlaps(index, index.boxes[position], visit, PositionsAfter{position});
  }
};

/// Where a ray enters boxes, by the slab method. It errs towards an early entry, never a miss.
template <class Real>
class RayEntry {
 public:
  static constexpr Real miss = unbounded_reach<Real>;

  /// For a ray that `can_cast` accepts.
  BERTH_INLINE_FUNCTION explicit RayEntry(Ray<Real> const& ray)
      : origin_(ray.origin),
        inverse_{inverse(ray.direction.x), inverse(ray.direction.y), inverse(ray.direction.z)} {}

  static BERTH_INLINE_FUNCTION bool can_cast(Ray<Real> const& ray) {
    return can_search_around(ray.origin) && can_search_around(ray.direction);
  }

  /// The least `t` of the ray in the box, or `miss`.
  template <class Box>
  BERTH_INLINE_FUNCTION Real operator()(Box const& box) const {
    Point<Real> const lower = difference(box.lower, origin_);
    Point<Real> const upper = difference(box.upper, origin_);
    Real enter = 0;
    Real leave = miss;
    auto const narrow = [&](Real low, Real high, Real inverse) {
      if (inverse != 0) {
        enter = larger(enter, smaller(low * inverse, high * inverse));
        leave = smaller(leave, larger(low * inverse, high * inverse));
      } else if (low > 0 || high < 0) {
        leave = -1;
      }
    };
    narrow(lower.x, upper.x, inverse_.x);
    narrow(lower.y, upper.y, inverse_.y);
    narrow(lower.z, upper.z, inverse_.z);
    enter *= 1 - 16 * relative_rounding<Real>;
    return enter <= leave ? enter : miss;
  }

 private:
  /// 0 along an axis that the ray hardly moves on, where the products could overflow.
  static BERTH_INLINE_FUNCTION Real inverse(Real step) {
    bool const moves = std::fabs(step) >= least_distance<Real>;
    return (moves ? Real{1} : Real{0}) / (moves ? step : Real{1});
  }

  Point<Real> origin_;
  Point<Real> inverse_;
};

template <class Real, class Test>
struct RaySearch {
  BoxContents<Real> const& index;
  RayEntry<Real> entry;
  Test const& test;
  NearestSoFar<Real, NearestHeap<Real>>& best;

  [[nodiscard]] BERTH_INLINE_FUNCTION Real key(Bounds<Real> const& box, int /*node*/,
                                               int /*side*/) const {
    return entry(box);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool wants(Real t) const {
    return t != RayEntry<Real>::miss && best.wants(t);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool visit(int begin, int end) const {
    for (int i = begin; i < end; ++i) {
      if (!wants(entry(BoundingBox<Real>(index.boxes[i])))) continue;
      int const found = index.index_at(i);
      if (Real const t = test(found); is_radius(t) && wants(t)) best.take(t, found);
    }
    return true;
  }
};

template <class Caller, class Real, class Test>
struct FindHits {
  BoxContents<Real> index;
  std::span<Ray<Real> const> rays;
  Test test;
  int k;
  int* indices;
  Real* distances;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t query) const {
    if (static_cast<std::uint64_t>(query) >= rays.size()) return;
    NearestHeap<Real> heap(k, indices + query * k, distances + query * k);
    if (Ray<Real> const ray = rays.data()[query]; RayEntry<Real>::can_cast(ray)) {
      NearestSoFar<Real, NearestHeap<Real>> best(heap);
      auto const hit = [&](int found) {
        return Caller::template invoke<Real>(test, static_cast<int>(query), found);
      };
      RaySearch<Real, decltype(hit)> const search{index, RayEntry<Real>(ray), hit, best};
      traverse(index.tree, true, search);
    }
    heap.sort(
        [](Real t) { return t == RayEntry<Real>::miss ? extend::positive_infinity<Real>() : t; });
  }
};

}  // namespace detail::neighbors
}  // namespace berth
