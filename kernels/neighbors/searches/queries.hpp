// The points that a search looks around.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <berth/kernels/neighbors/bounds.hpp>
#include <berth/kernels/neighbors/coordinates.hpp>

namespace berth {

/// The points to search around, in the memory of the tree's space.
template <Coordinate Real>
struct Queries {
  std::span<Point<Real> const> points;
  /// A permutation to answer them in, from `Bvh::morton_order`, or empty. It changes no result.
  std::span<int const> order{};

  /// The query that `item` answers; -1 if there is none, so a policy that is too long does no harm.
  [[nodiscard]] BERTH_INLINE_FUNCTION int at(std::int64_t item) const {
    if (static_cast<std::uint64_t>(item) >= points.size()) return -1;
    return order.empty() ? static_cast<int>(item) : order.data()[item];
  }
};

namespace detail::neighbors {

inline void check_size(std::string_view what, std::size_t size, std::size_t needed) {
  if (size != needed)
    extend::fail("the search needs ", needed, " ", what, ", but was given ", size);
}

template <class Real>
struct Query {
  int number;  ///< In the user's order; -1 for an item that has no query.
  Point<Real> centre;
};

}  // namespace detail::neighbors

/// The queries of a SearchIndex: its own points, from `own_points()`, or any others.
template <Coordinate Real>
class QueryPoints {
  using StoredPoint = detail::neighbors::StoredPoint<Real>;

 public:
  /// `order` is a permutation to answer them in, from `sort_queries`, or empty. It changes no
  /// result.
  template <PointSource Points>
    requires std::same_as<detail::neighbors::RealOf<Points>, Real>
  QueryPoints(Points const& points, std::span<int const> order = {})
      : coordinates_(coordinates_of(points)),
        order_(order.empty() ? nullptr : order.data()),
        size_(coordinates_.size()) {
    if (!order.empty()) detail::neighbors::check_size("places in its order", order.size(), size());
  }

  QueryPoints(Queries<Real> const& queries) : QueryPoints(queries.points, queries.order) {}

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(size_); }

  // For the searches; the types are not public.

  QueryPoints(StoredPoint const* own, int size) : own_(own), size_(size) {}

  [[nodiscard]] BERTH_INLINE_FUNCTION StoredPoint const* own() const { return own_; }
  [[nodiscard]] BERTH_INLINE_FUNCTION bool are_ordered() const {
    return own_ != nullptr || order_ != nullptr;
  }
  [[nodiscard]] PointCoordinates<Real> const& coordinates() const { return coordinates_; }

  BERTH_INLINE_FUNCTION detail::neighbors::Query<Real> operator[](std::int64_t item) const {
    if (item < 0 || item >= size_) return {-1, {}};
    if (own_ != nullptr) {
      StoredPoint const stored = own_[item];
      return {static_cast<int>(stored.index), stored.point};
    }
    int const number = order_ != nullptr ? order_[item] : static_cast<int>(item);
    return {number, coordinates_[number]};
  }

 private:
  StoredPoint const* own_ = nullptr;
  PointCoordinates<Real> coordinates_;
  int const* order_ = nullptr;
  int size_ = 0;
};

}  // namespace berth
