// Where a plan reads the coordinates of its points: in the user's arrays, or from a functor.
//
// The kernels see a source with `of(point)`, which gives all of a point's coordinates and 0 along
// the axes beyond its `dimensions`, and with `along(axis, point)`.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>

#include <berth/kernels/neighbors/coordinates.hpp>
#include <berth/kernels/spread/layout.hpp>

namespace berth {
namespace detail::spread {

inline constexpr int max_points = 2'000'000'000;

inline int checked_points(Integer auto count) {
  return extend::checked<int>("the number of points", count, 0, max_points);
}

}  // namespace detail::spread

/// What `coordinates_from` returns.
template <class Functor>
struct ComputedCoordinates {
  int size;
  Functor functor;
};

/// The coordinates of `count` points. `functor(i)` runs on the execution space, and returns a
/// `std::array` with a number for each axis.
template <std::copy_constructible Functor>
[[nodiscard]] ComputedCoordinates<Functor> coordinates_from(Integer auto count,
                                                            Functor const& functor) {
  return {detail::spread::checked_points(count), functor};
}

namespace detail::spread {

template <class Real, int Dimensions>
struct ColumnSource {
  static constexpr int dimensions = Dimensions;

  FixedArray<neighbors::Column<Real>, Dimensions> axes;
  int size;

  [[nodiscard]] BERTH_INLINE_FUNCTION Real along(int d, int point) const { return axes[d][point]; }

  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<Real> of(int point) const {
    PerAxis<Real> coordinates{};
    BERTH_UNROLL
    for (int d = 0; d < Dimensions; ++d) coordinates[d] = axes[d][point];
    return coordinates;
  }
};

/// Whether a source reads arrays. Two kernels may round a functor's arithmetic differently.
template <class Source>
inline constexpr bool is_stored = false;
template <class Real, int Dimensions>
inline constexpr bool is_stored<ColumnSource<Real, Dimensions>> = true;

template <class Real, int Dimensions, class Caller, class Functor>
struct FunctorSource {
  static constexpr int dimensions = Dimensions;

  Functor functor;
  int size;

  [[nodiscard]] BERTH_INLINE_FUNCTION Real along(int d, int point) const { return of(point)[d]; }

  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<Real> of(int point) const {
    auto const given =
        Caller::template invoke<std::array<Real, std::size_t{Dimensions}>>(functor, point);
    PerAxis<Real> coordinates{};
    BERTH_UNROLL
    for (int d = 0; d < Dimensions; ++d) coordinates[d] = given[static_cast<std::size_t>(d)];
    return coordinates;
  }
};

template <class T>
inline constexpr bool is_computed = false;
template <class Functor>
inline constexpr bool is_computed<ComputedCoordinates<Functor>> = true;

template <class Array, class T>
concept ArrayOf = extend::ForeignArray<Array> || std::convertible_to<Array, std::span<T>>;

/// All coordinates of a plan's points in one object.
template <class Points, class Real, int Dimensions>
concept PointsFor =
    is_computed<Points> || (Dimensions == 1 && ArrayOf<Points const&, Real const>) ||
    (Dimensions > 1 && PointSource<Points> && std::same_as<neighbors::RealOf<Points>, Real>);

/// Throws Error if the space's kernels cannot read or write the elements as a whole.
template <class Space, class T>
void check_memory(Space const& space, std::string_view what, T const* first) {
  extend::check_reachable(space, what, first);
  if (reinterpret_cast<std::uintptr_t>(first) % sizeof(T) != 0) {
    extend::fail("the address of ", what, " must be a multiple of ", sizeof(T));
  }
}

template <class Space, class Real, std::size_t Dimensions>
auto source_of_spans(Space const& space,
                     std::array<std::span<Real const>, Dimensions> const& spans) {
  ColumnSource<Real, int{Dimensions}> source{{}, checked_points(spans[0].size())};
  for (std::size_t d = 0; d < Dimensions; ++d) {
    if (spans[d].size() != spans[0].size()) {
      extend::fail("there are ", source.size, " coordinates along x, but ", spans[d].size(),
                   " along ", d == 1 ? "y" : "z");
    }
    if (source.size > 0) check_memory(space, "the coordinates", spans[d].data());
    source.axes[static_cast<int>(d)] = {spans[d].data(), sizeof(Real)};
  }
  return source;
}

template <class Real, int Dimensions, class Space, PointsFor<Real, Dimensions> Points>
auto source_of(Space const& space, Points const& points) {
  if constexpr (is_computed<Points>) {
    return FunctorSource<Real, Dimensions, extend::Caller<Space>, decltype(points.functor)>{
        points.functor, points.size};
  } else if constexpr (Dimensions == 1) {
    return source_of_spans(
        space, std::array{extend::as_span<Real const, Space>("the coordinates", points)});
  } else {
    PointCoordinates<Real> const coordinates = coordinates_of(points);
    int const given = coordinates.column(2).first != nullptr ? 3 : 2;
    if (coordinates.size() > 0 && given != Dimensions) {
      extend::fail("the points have ", given, " coordinates each, but the grid has ", Dimensions,
                   " axes");
    }
    coordinates.check_reachable(space, "the coordinates");
    ColumnSource<Real, Dimensions> source{{}, checked_points(coordinates.size())};
    for (int d = 0; d < Dimensions; ++d) {
      source.axes[d] = coordinates.column(static_cast<std::size_t>(d));
    }
    return source;
  }
}

}  // namespace detail::spread
}  // namespace berth
