// Points as users keep them: in an array of structs, in separate arrays, or in a Kokkos View.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include <berth/extend.hpp>
#include <berth/kernels/neighbors/geometry.hpp>

namespace berth {
namespace detail::neighbors {

/// One coordinate of each point.
template <class Real>
struct Column {
  Real const* first = nullptr;
  std::int64_t stride_bytes = 0;

  BERTH_INLINE_FUNCTION Real operator[](int i) const {
    return *reinterpret_cast<Real const*>(reinterpret_cast<char const*>(first) + i * stride_bytes);
  }
};

inline int checked_point_count(std::size_t count) {
  if (count > max_points) extend::fail(count, " points exceed the maximum of ", max_points);
  return static_cast<int>(count);
}

template <class Array>
using ElementOf = std::remove_cvref_t<decltype(*std::declval<Array&>().data())>;

/// A Kokkos View, or whatever is laid out and described as one.
template <class Array>
concept Strided = requires(Array const& array) {
  static_cast<std::size_t>(Array::rank);
  array.extent(0);
  array.stride(0);
};

template <class Array, std::size_t Rank>
concept OfRank = (Strided<Array> && static_cast<std::size_t>(Array::rank) == Rank);

/// A span, a Buffer, a vector, or a View of rank 1.
template <class Array>
concept Sequence = requires(Array const& array) {
  *array.data();
  array.size();
} && (!Strided<Array> || OfRank<Array, 1>);

template <class Array>
std::int64_t stride_bytes([[maybe_unused]] Array const& array, [[maybe_unused]] int dimension = 0) {
  constexpr auto bytes = static_cast<std::int64_t>(sizeof(ElementOf<Array>));
  if constexpr (Strided<Array>) {
    return bytes * static_cast<std::int64_t>(array.stride(static_cast<std::size_t>(dimension)));
  } else {
    return bytes;
  }
}

/// The number at `address_in(element)` of each element.
template <class Real, class Array, class AddressIn>
Column<Real> column_of(Array const& array, AddressIn const& address_in) {
  if (array.size() == 0) return {};
  return {address_in(*array.data()), stride_bytes(array)};
}

}  // namespace detail::neighbors

/// Refers to the coordinates of points in two or three dimensions; `coordinates_of` makes one.
/// In two dimensions, every z is 0.
template <Coordinate Real>
class PointCoordinates {
  using Column = detail::neighbors::Column<Real>;

 public:
  using real_type = Real;

  PointCoordinates() = default;

  /// Not public: see `coordinates_of`.
  PointCoordinates(std::size_t size, Column x, Column y, Column z = {})
      : x_(x), y_(y), z_(z), size_(detail::neighbors::checked_point_count(size)) {}

  [[nodiscard]] BERTH_INLINE_FUNCTION int size() const { return size_; }

  /// Not public. Its address is null along an axis that the points lack.
  [[nodiscard]] Column column(std::size_t axis) const { return std::array{x_, y_, z_}.at(axis); }

  BERTH_INLINE_FUNCTION Point<Real> operator[](int i) const {
    return {x_[i], y_[i], z_.first != nullptr ? z_[i] : Real{0}};
  }

  /// Throws an Error that names `what` if the space's kernels cannot read them.
  template <ExecutionSpace Space>
  void check_reachable(Space const& space, std::string_view what) const {
    if (size_ == 0) return;
    extend::check_reachable(space, what, x_.first);
    for (Column const& column : {y_, z_}) {
      // Asking the runtime takes time, and the members of one struct lie in the same memory.
      auto const offset = reinterpret_cast<std::uintptr_t>(column.first) -
                          reinterpret_cast<std::uintptr_t>(x_.first);
      if (column.first != nullptr && std::cmp_greater_equal(offset, x_.stride_bytes)) {
        extend::check_reachable(space, what, column.first);
      }
    }
  }

 private:
  Column x_;
  Column y_;
  Column z_;
  int size_ = 0;
};

template <Coordinate Real>
[[nodiscard]] PointCoordinates<Real> coordinates_of(PointCoordinates<Real> const& coordinates) {
  return coordinates;
}

/// Of an array of structs with a member for each axis: `coordinates_of(atoms, &Atom::x, &Atom::y)`.
template <detail::neighbors::Sequence Array, class Struct, Coordinate Real,
          std::same_as<Real Struct::*>... ZAxis>
  requires(sizeof...(ZAxis) <= 1) && std::derived_from<detail::neighbors::ElementOf<Array>, Struct>
[[nodiscard]] PointCoordinates<Real> coordinates_of(Array const& structs, Real Struct::* x,
                                                    Real Struct::* y, ZAxis... z) {
  auto const column = [&](Real Struct::* member) {
    return detail::neighbors::column_of<Real>(structs,
                                              [&](Struct const& each) { return &(each.*member); });
  };
  return {structs.size(), column(x), column(y), column(z)...};
}

/// Of an array of structs with one member for the position: an array of 2 or 3 numbers, a Point,
/// or any struct with an `x`, a `y` and perhaps a `z`.
template <detail::neighbors::Sequence Array, class Struct, class Position>
  requires std::derived_from<detail::neighbors::ElementOf<Array>, Struct>
[[nodiscard]] auto coordinates_of(Array const& structs, Position Struct::* position) {
  auto const addresses = [](Position const& at) {
    if constexpr (requires { at.z; }) {
      return std::array{&at.x, &at.y, &at.z};
    } else if constexpr (requires { at.y; }) {
      return std::array{&at.x, &at.y};
    } else if constexpr (sizeof(at) == 2 * sizeof(at[0])) {
      return std::array{&at[0], &at[1]};
    } else {
      static_assert(sizeof(at) == 3 * sizeof(at[0]), "berth: a position has 2 or 3 numbers");
      return std::array{&at[0], &at[1], &at[2]};
    }
  };
  using Addresses = decltype(addresses(std::declval<Position const&>()));
  using Real = std::remove_cvref_t<decltype(*Addresses{}[0])>;
  std::array<detail::neighbors::Column<Real>, 3> columns{};
  for (std::size_t axis = 0; axis < std::tuple_size_v<Addresses>; ++axis) {
    columns[axis] = detail::neighbors::column_of<Real>(
        structs, [&](Struct const& each) { return addresses(each.*position)[axis]; });
  }
  return PointCoordinates<Real>(structs.size(), columns[0], columns[1], columns[2]);
}

/// Of an array of Points.
template <detail::neighbors::Sequence Array, class Each = detail::neighbors::ElementOf<Array>>
  requires std::same_as<Each, Point<float>> || std::same_as<Each, Point<double>>
[[nodiscard]] auto coordinates_of(Array const& points) {
  return coordinates_of(points, &Each::x, &Each::y, &Each::z);
}

/// Of an array for each axis. Throws Error unless they are equally long.
template <detail::neighbors::Sequence XAxis, detail::neighbors::Sequence YAxis,
          detail::neighbors::Sequence... ZAxis>
  requires(sizeof...(ZAxis) <= 1) && Coordinate<detail::neighbors::ElementOf<XAxis>>
[[nodiscard]] auto coordinates_of(XAxis const& x, YAxis const& y, ZAxis const&... z) {
  using Real = detail::neighbors::ElementOf<XAxis>;
  auto const column = [&](auto const& array, char const* axis) {
    static_assert(std::same_as<detail::neighbors::ElementOf<decltype(array)>, Real>,
                  "berth: all axes must have the same type");
    if (array.size() != x.size()) {
      extend::fail("there are ", x.size(), " coordinates along x, but ", array.size(), " along ",
                   axis);
    }
    return detail::neighbors::column_of<Real>(array, [](Real const& each) { return &each; });
  };
  return PointCoordinates<Real>{x.size(), column(x, "x"), column(y, "y"), column(z, "z")...};
}

/// Of a View of any layout with a row for each point. Throws Error unless a row has 2 or 3 numbers.
template <detail::neighbors::OfRank<2> View>
  requires Coordinate<detail::neighbors::ElementOf<View>>
[[nodiscard]] auto coordinates_of(View const& view) {
  using Real = detail::neighbors::ElementOf<View>;
  auto const axes = extend::checked<std::size_t>("the number of a View's coordinates for a point",
                                                 view.extent(1), 2, 3);
  std::array<detail::neighbors::Column<Real>, 3> columns{};
  for (std::size_t axis = 0; axis < axes; ++axis) {
    columns[axis] = detail::neighbors::column_of<Real>(
        view, [&](Real const& first) { return &first + axis * view.stride(1); });
  }
  return PointCoordinates<Real>(view.extent(0), columns[0], columns[1], columns[2]);
}

/// What an index takes as points: PointCoordinates, an array of Points, or a View of rank 2.
template <class Points>
concept PointSource = requires(Points const& points) { berth::coordinates_of(points); };

namespace detail::neighbors {

template <PointSource Points>
using RealOf = typename decltype(berth::coordinates_of(std::declval<Points const&>()))::real_type;

}  // namespace detail::neighbors
}  // namespace berth
