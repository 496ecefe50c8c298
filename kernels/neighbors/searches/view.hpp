// Searches from inside a user's own kernel.
#pragma once

#include <berth/kernels/neighbors/searches/within.hpp>

namespace berth {

/// An index's contents, for a functor to capture. Valid until the index changes or ends.
template <class Contents>
class IndexView {
  using Real = typename Contents::Real;

 public:
  /// Not public: see `view`.
  explicit IndexView(Contents const& contents) : contents_(contents) {}

  /// Calls `found(index)`, or `found(index, distance, displacement)`, for each point at most
  /// `radius` from `centre`, in no particular order. It may return a SearchControl.
  template <class Found>
  BERTH_INLINE_FUNCTION void for_each_within(Point<Real> const& centre, Real radius,
                                             Found const& found) const {
    namespace neighbors = detail::neighbors;
    // What needs no distance is mostly a count, or a store.
    constexpr auto work =
        std::invocable<Found const&, int&> ? neighbors::Work::trivial : neighbors::Work::any;
    neighbors::search_within<work>(contents_, centre, neighbors::Ball<Real>::of(radius),
                                   neighbors::AllPositions{},
                                   [&](neighbors::Neighbor<Real> const& neighbor) {
                                     return neighbors::tell<extend::Caller<>>(found, neighbor);
                                   });
  }

  /// The point at `place` in the index's order, moved into the box along periodic axes.
  [[nodiscard]] BERTH_INLINE_FUNCTION Point<Real> point_at(int place) const {
    return contents_.points[place].point;
  }

  /// That point's index.
  [[nodiscard]] BERTH_INLINE_FUNCTION int index_at(int place) const {
    return static_cast<int>(contents_.points[place].index);
  }

 protected:
  [[nodiscard]] BERTH_INLINE_FUNCTION Contents const& contents() const { return contents_; }

 private:
  Contents contents_;
};

}  // namespace berth
