// The index over boxes, and so over anything that has a bounding box.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include <berth/kernels/neighbors/engine.hpp>

namespace berth {

/// Boxes in a tree, from `build_index`. It is built, and its searches are launched, as those of a
/// SearchIndex. A query with a NaN, or with its corners swapped, finds nothing.
template <ExecutionSpace Space, Coordinate Real = float>
class BoxIndex {
  using Boxes = std::span<BoundingBox<Real> const>;
  using Caller = extend::Caller<Space>;

 public:
  /// An index without boxes.
  template <class Properties>
  explicit BoxIndex(SearchPolicy<Space, OpenBox, Properties> const& policy) : engine_(policy) {}

  void rebuild(Boxes boxes) { engine_.build(primitives(boxes)); }
  void refit(Boxes boxes) { engine_.refit(primitives(boxes)); }
  void write_order(std::span<int> order) const { engine_.write_order(order); }
  void renumber() { engine_.renumber(); }

  /// Sets `counts[q]` to the number of boxes that have a point in common with query `q`.
  [[nodiscard]] auto count_overlaps(Boxes queries, std::span<int> counts) const {
    detail::neighbors::check_size("counts", counts.size(), queries.size());
    return detail::neighbors::CountOverlaps<Real>{contents(), checked("the queries", queries),
                                                  counts.data()};
  }

  /// Calls `callback(q, index)` for each of them. One thread makes all calls for a query.
  template <std::invocable<int, int> Callback>
  [[nodiscard]] auto for_each_overlap(Boxes queries, Callback callback) const {
    return detail::neighbors::VisitOverlaps<Caller, Real, Callback>{
        contents(), checked("the queries", queries), std::move(callback)};
  }

  /// Calls the callback once for each pair of the index's boxes that overlap, with the lower index
  /// first. The launch has an item for each box.
  template <std::invocable<int, int> Callback>
  [[nodiscard]] auto for_each_pair(Callback callback) const {
    return detail::neighbors::VisitOverlappingPairs<Caller, Real, Callback>{contents(),
                                                                            std::move(callback)};
  }

  /// Writes the first `k` hits of ray `q`, nearest first, from `indices[q * k]` and
  /// `distances[q * k]` on. Where it has fewer, the rest are -1 and infinity.
  ///
  /// `test(q, index)` returns the ray's `t` at which it hits what that box holds; or for a miss, a
  /// negative number, infinity or NaN. It is called only for boxes that can still hold such a hit.
  template <class Test>
    requires std::same_as<std::invoke_result_t<Test const&, int, int>, Real>
  [[nodiscard]] auto find_hits(std::span<Ray<Real> const> rays, Test test, int k,
                               std::span<int> indices, std::span<Real> distances) const {
    detail::neighbors::check_nearest(rays.size(), k, indices, distances);
    return detail::neighbors::FindHits<Caller, Real, Test>{
        contents(),     checked("the rays", rays), std::move(test), k,
        indices.data(), distances.data()};
  }

  [[nodiscard]] SearchReport explain() const { return engine_.report(); }
  [[nodiscard]] Space const& space() const { return engine_.space(); }
  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(engine_.structure().size());
  }
  [[nodiscard]] std::size_t size_bytes() const { return engine_.size_bytes(); }

 private:
  [[nodiscard]] auto contents() const { return engine_.structure().box_contents(); }

  template <class T>
  [[nodiscard]] std::span<T const> checked(std::string_view what, std::span<T const> span) const {
    if (detail::neighbors::checked_point_count(span.size()) > 0)
      extend::check_reachable(space(), what, span.data());
    return span;
  }

  [[nodiscard]] detail::neighbors::Primitives<Real> primitives(Boxes boxes) const {
    return {.size = static_cast<int>(checked("the boxes", boxes).size()), .boxes = boxes.data()};
  }

  detail::neighbors::Engine<Space, Real> engine_;
};

template <class Space, class Properties, Coordinate Real>
[[nodiscard]] BoxIndex<Space, Real> build_index(
    SearchPolicy<Space, OpenBox, Properties> const& policy,
    std::span<BoundingBox<Real> const> boxes) {
  BoxIndex<Space, Real> index(policy);
  index.rebuild(boxes);
  return index;
}

template <class Space, class Properties, Coordinate Real>
[[nodiscard]] BoxIndex<Space, Real> build_index(
    SearchPolicy<Space, OpenBox, Properties> const& policy, std::span<BoundingBox<Real>> boxes) {
  return build_index(policy, std::span<BoundingBox<Real> const>(boxes));
}

}  // namespace berth
