// Where a point's strengths come from, and where its interpolated values go.
//
// The kernels see `load(index)` or `store(index, cells)`, with `outputs` cells for a point. Those
// are one for each of the `components`, or for a gradient, a value and its derivatives for each.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <berth/kernels/neighbors/coordinates.hpp>
#include <berth/kernels/spread/layout.hpp>

namespace berth {

/// Refers to values at points, in the user's memory; `values_of` makes one. Its members are not
/// public.
template <class Value>
struct PointValues {
  static constexpr std::size_t max_components = 16;

  std::array<Value*, max_components> firsts{};  ///< Of each component.
  std::int64_t stride_bytes = 0;
  std::size_t points = 0;
  std::size_t components = 0;
};

/// Of an array of structs with a member for each component: `values_of(atoms, &Atom::charge)`.
template <class Array, class Struct, class Value, std::same_as<Value Struct::*>... More>
  requires detail::neighbors::Sequence<std::remove_cvref_t<Array>> &&
           std::derived_from<detail::neighbors::ElementOf<Array>, Struct> &&
           (sizeof...(More) < PointValues<Value>::max_components)
[[nodiscard]] auto values_of(Array&& structs, Value Struct::* first, More... more) {
  PointValues<std::remove_reference_t<decltype(structs.data()->*first)>> values{
      {}, detail::neighbors::stride_bytes(structs), structs.size(), 1 + sizeof...(More)};
  if (values.points > 0) values.firsts = {&(structs.data()->*first), &(structs.data()->*more)...};
  return values;
}

/// Of a View of any layout: of rank 1, or of rank 2 with a row of components for each point.
template <class View>
  requires detail::neighbors::OfRank<View, 1> || detail::neighbors::OfRank<View, 2>
[[nodiscard]] auto values_of(View const& view) {
  using Values = PointValues<std::remove_pointer_t<decltype(view.data())>>;
  Values values{{view.data()}, detail::neighbors::stride_bytes(view), view.extent(0), 1};
  if constexpr (detail::neighbors::OfRank<View, 2>) {
    values.components = extend::checked<std::size_t>("the number of a View's components",
                                                     view.extent(1), 1, Values::max_components);
    for (std::size_t c = 1; c < values.components && values.points > 0; ++c) {
      values.firsts.at(c) = view.data() + c * view.stride(1);
    }
  }
  return values;
}

namespace detail::spread {

inline constexpr int max_components = PointValues<float>::max_components;

template <class Cell, int Components>
struct ValueColumns {
  static constexpr int components = Components;
  static constexpr int outputs = Components;

  FixedArray<Cell*, Components> firsts{};
  std::int64_t stride_bytes = sizeof(Cell);

  [[nodiscard]] BERTH_INLINE_FUNCTION Cell* at(int c, int index) const {
    return reinterpret_cast<Cell*>(reinterpret_cast<char*>(firsts[c]) + index * stride_bytes);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION FixedArray<Cell, Components> load(int index) const {
    FixedArray<Cell, Components> cells;
    BERTH_UNROLL
    for (int c = 0; c < Components; ++c) cells[c] = *at(c, index);
    return cells;
  }

  BERTH_INLINE_FUNCTION void store(int index, FixedArray<Cell, Components> const& cells) const {
    BERTH_UNROLL
    for (int c = 0; c < Components; ++c) *at(c, index) = cells[c];
  }
};

/// Of an array with all values of one component after those of another.
template <int Components, class Cell>
ValueColumns<Cell, Components> consecutive_columns(Cell* first, std::int64_t points) {
  ValueColumns<Cell, Components> columns;
  for (int c = 0; c < Components; ++c) columns.firsts[c] = first + c * points;
  return columns;
}

/// What a user's functor gives or takes for a point: one T, or an array if there are several.
template <class T, int Count>
using OneOrArray =
    std::conditional_t<Count == 1, T, std::array<T, static_cast<std::size_t>(Count)>>;

/// Element `c` of a OneOrArray.
template <int Count, class T>
BERTH_INLINE_FUNCTION auto& element(T& one_or_array, [[maybe_unused]] int c) {
  if constexpr (Count == 1) {
    return one_or_array;
  } else {
    return one_or_array[static_cast<std::size_t>(c)];
  }
}

/// A user's functor that gives strengths, or takes values.
template <class K, class Value, int Components, class Functor>
struct ValueFunctor {
  using Cell = typename K::Value;
  static constexpr int components = Components;
  static constexpr int outputs = Components;

  Functor functor;

  [[nodiscard]] BERTH_INLINE_FUNCTION FixedArray<Cell, Components> load(int index) const {
    auto const given = K::Caller::template invoke<OneOrArray<Value, Components>>(functor, index);
    FixedArray<Cell, Components> cells;
    BERTH_UNROLL
    for (int c = 0; c < Components; ++c) cells[c] = converted<Cell>(element<Components>(given, c));
    return cells;
  }

  BERTH_INLINE_FUNCTION void store(int index, FixedArray<Cell, Components> const& cells) const {
    OneOrArray<Value, Components> values;
    BERTH_UNROLL
    for (int c = 0; c < Components; ++c)
      element<Components>(values, c) = converted<Value>(cells[c]);
    K::Caller::invoke(functor, index, values);
  }
};

/// A user's functor that takes values and gradients.
template <class K, class Value, int Components, class Functor>
struct GradientFunctor {
  using Cell = typename K::Value;
  static constexpr int components = Components;
  static constexpr int outputs = Components * (1 + K::dimensions);

  Functor functor;
  /// The derivative of a window's fraction by the point's coordinate.
  PerAxis<typename K::Real> slopes;

  BERTH_INLINE_FUNCTION void store(int index, FixedArray<Cell, outputs> const& cells) const {
    OneOrArray<Value, Components> values;
    OneOrArray<std::array<Value, std::size_t{K::dimensions}>, Components> gradients;
    BERTH_UNROLL
    for (int c = 0; c < Components; ++c) {
      int const first = c * (1 + K::dimensions);
      element<Components>(values, c) = converted<Value>(cells[first]);
      BERTH_UNROLL
      for (int d = 0; d < K::dimensions; ++d) {
        element<Components>(gradients, c)[static_cast<std::size_t>(d)] =
            converted<Value>(cells[first + 1 + d] * slopes[d]);
      }
    }
    K::Caller::invoke(functor, index, values, gradients);
  }
};

/// One component of some strengths, for the methods that spread one at a time.
template <class Strengths>
struct OneComponent {
  static constexpr int components = 1;
  static constexpr int outputs = 1;

  Strengths all;
  int component;

  [[nodiscard]] BERTH_INLINE_FUNCTION auto load(int index) const {
    auto const cells = all.load(index);
    FixedArray<typename Strengths::Cell, 1> chosen{cells[0]};
    BERTH_UNROLL
    for (int c = 1; c < Strengths::components; ++c) {
      if (c == component) chosen[0] = cells[c];
    }
    return chosen;
  }
};

template <class Strengths>
auto one_component(Strengths const& strengths, [[maybe_unused]] int c) {
  if constexpr (Strengths::components == 1) {
    return strengths;
  } else {
    return OneComponent<Strengths>{strengths, c};
  }
}

template <class Cell, int Components>
ValueColumns<Cell, 1> one_component(ValueColumns<Cell, Components> const& columns, int c) {
  return {{columns.firsts[c]}, columns.stride_bytes};
}

}  // namespace detail::spread
}  // namespace berth
