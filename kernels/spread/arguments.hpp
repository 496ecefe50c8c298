// Checks the grids and values of a call, in any of their forms, and turns them into a Transfer.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>

#include <berth/kernels/spread/coordinates.hpp>
#include <berth/kernels/spread/dispatch.hpp>
#include <berth/kernels/spread/grids.hpp>

namespace berth::detail::spread {

/// `Template<T>`, or for a T that is const, also `Template` of the type without that.
template <class Argument, template <class> class Template, class T>
concept Refers = std::same_as<std::remove_cvref_t<Argument>, Template<T>> ||
                 std::same_as<std::remove_cvref_t<Argument>, Template<std::remove_const_t<T>>>;

template <class Grid, class T>
concept OneGrid = ArrayOf<Grid, T> || Refers<Grid, StridedGrid, T>;

/// T is const for grids that are only read.
template <class Grids, class T, int Count>
concept GridList = requires { sizeof(std::tuple_size<std::remove_cvref_t<Grids>>); } &&
                   std::tuple_size_v<std::remove_cvref_t<Grids>> == Count &&
                   OneGrid<decltype(std::declval<Grids&>()[0]), T>;

template <class Grids, class T, int Count>
concept GridsOf =
    ArrayOf<Grids, T> || (Count == 1 && OneGrid<Grids, T>) || GridList<Grids, T, Count>;

template <class Values, class T>
concept StoredValues = ArrayOf<Values, T> || Refers<Values, PointValues, T>;

template <class Functor>
concept UsersFunctor =
    std::is_class_v<std::remove_cvref_t<Functor>> && !extend::ForeignArray<Functor> &&
    std::copy_constructible<std::remove_cvref_t<Functor>>;

template <class Strengths, class Value, int Count>
concept StrengthsOf =
    StoredValues<Strengths, Value const> ||
    (UsersFunctor<Strengths> && requires(std::remove_cvref_t<Strengths> const& functor) {
      { functor(0) } -> std::convertible_to<OneOrArray<Value, Count>>;
    });

template <class Values, class Value, int Count>
concept ValuesOf =
    StoredValues<Values, Value> ||
    (UsersFunctor<Values> &&
     std::invocable<std::remove_cvref_t<Values> const&, int, OneOrArray<Value, Count>&>);

template <class Functor, class Value, int Count, int Dimensions>
concept GradientsOf =
    UsersFunctor<Functor> &&
    std::invocable<Functor const&, int, OneOrArray<Value, Count>&,
                   OneOrArray<std::array<Value, std::size_t{Dimensions}>, Count>&>;

/// For a call with `Count` components on so many points. `Value` is the user's type.
template <class Space, class K, class Value, int Count>
struct Arguments {
  using Cell = typename K::Value;
  using Grids = FixedArray<GridRef<Cell>, Count>;

  Space const& space;
  GridLayout const& layout;
  std::int64_t points;
  std::string_view what;  ///< The values' name in errors.

  /// Calls `use(transfer, batches)`. `AtPoints` and `AtNodes` are Value, const for the input.
  template <class AtPoints, class AtNodes, class Values, class GivenGrids, class Use>
  void with_transfer(Values& values, GivenGrids& grids, Use const& use) const {
    if constexpr (ArrayOf<Values&, AtPoints> && ArrayOf<GivenGrids&, AtNodes>) {
      std::span<Value const> const at_points = flat_values<AtPoints>(values);
      std::span<Value const> const at_nodes = flat_grids<AtNodes>(grids);
      std::int64_t const batches = count_batches(at_points, at_nodes);
      if (batches == 0) return;
      use(
          Transfer<Cell, ValueColumns<Cell, Count>>{
              consecutive_columns<Count>(cells(at_points.data()), points),
              consecutive_grids<Count>(cells(at_nodes.data()), layout)},
          batches);
    } else {
      auto const access = access_to<AtPoints>(values);
      use(Transfer<Cell, std::remove_const_t<decltype(access)>>{access, refs_to<AtNodes>(grids)},
          1);
    }
  }

  template <class T, class GivenGrids>
  [[nodiscard]] Grids refs_to(GivenGrids& grids) const {
    if constexpr (ArrayOf<GivenGrids&, T>) {
      return consecutive_grids<Count>(whole_grids(flat_grids<T>(grids), Count), layout);
    } else if constexpr (OneGrid<GivenGrids&, T>) {
      return {ref_to<T>(grids)};
    } else {
      Grids refs;
      for (int c = 0; c < Count; ++c) {
        refs[c] = ref_to<T>(grids[static_cast<std::size_t>(c)]);
        for (int other = 0; other < c && !std::is_const_v<T>; ++other) {
          if (refs[other].nodes != refs[c].nodes) continue;
          extend::fail("components ", other, " and ", c, " must not be spread into one grid");
        }
      }
      return refs;
    }
  }

 private:
  /// The kernels do not write to an input.
  static Cell* cells(Value const* values) {
    return reinterpret_cast<Cell*>(const_cast<Value*>(values));
  }

  template <class T, class Array>
  [[nodiscard]] std::span<T> flat_values(Array& array) const {
    return extend::as_span<T, Space>(what, array, std::array{points});
  }

  template <class T, class Array>
  [[nodiscard]] std::span<T> flat_grids(Array& array) const {
    std::array<std::int64_t, std::size_t{K::dimensions}> shape{};
    for (std::size_t d = 0; d < shape.size(); ++d)
      shape[d] = layout.axes[static_cast<int>(d)].nodes;
    return extend::as_span<T, Space>("the grid", array, shape);
  }

  [[nodiscard]] Cell* whole_grids(std::span<Value const> grids, int count) const {
    if (std::ssize(grids) != count * layout.nodes()) {
      extend::fail("a grid has ", layout.nodes(), " nodes, but ", grids.size(), " were given for ",
                   count, count == 1 ? " component" : " components");
    }
    check_memory(space, "the grid", grids.data());
    return cells(grids.data());
  }

  template <class T, class Grid>
  [[nodiscard]] GridRef<Cell> ref_to(Grid& grid) const {
    if constexpr (ArrayOf<Grid&, T>) {
      return {whole_grids(flat_grids<T>(grid), 1), layout.dense_strides()};
    } else {
      Strides const strides = checked_strides(grid.extent(), layout);
      check_memory(space, "the grid", grid.elements());
      return {cells(grid.elements() + grid.extent().first), strides};
    }
  }

  template <class T, class Values>
  [[nodiscard]] auto access_to(Values& values) const {
    if constexpr (ArrayOf<Values&, T>) {
      std::span<Value const> const flat = flat_values<T>(values);
      check_values(flat, Count);
      return consecutive_columns<Count>(cells(flat.data()), points);
    } else if constexpr (Refers<Values, PointValues, T>) {
      return columns_of(values);
    } else {
      return ValueFunctor<K, Value, Count, std::remove_cv_t<Values>>{values};
    }
  }

  template <class T>
  [[nodiscard]] ValueColumns<Cell, Count> columns_of(PointValues<T> const& values) const {
    if (std::cmp_not_equal(values.points, points) || values.components != Count) {
      extend::fail(what, " must have ", points, " points of ", Count,
                   Count == 1 ? " component" : " components", ", but have ", values.points, " of ",
                   values.components);
    }
    if (values.stride_bytes % std::int64_t{sizeof(Cell)} != 0) {
      extend::fail("the bytes from one point of ", what, " to the next must be a multiple of ",
                   sizeof(Cell), ", but are ", values.stride_bytes);
    }
    ValueColumns<Cell, Count> columns{{}, values.stride_bytes};
    for (int c = 0; c < Count && points > 0; ++c) {
      T* const first = values.firsts.at(static_cast<std::size_t>(c));
      check_memory(space, what, first);
      columns.firsts[c] = cells(first);
    }
    return columns;
  }

  void check_values(std::span<Value const> values, std::int64_t grids) const {
    if (std::ssize(values) != grids * points) {
      extend::fail("there must be ", grids * points, " of ", what, ", for ", points, " points and ",
                   grids, grids == 1 ? " grid" : " grids", ", but there are ", values.size());
    }
    if (!values.empty()) check_memory(space, what, values.data());
  }

  [[nodiscard]] std::int64_t count_batches(std::span<Value const> values,
                                           std::span<Value const> grids) const {
    std::int64_t const nodes = layout.nodes();
    auto const count = std::ssize(grids) / nodes;
    if (std::ssize(grids) % nodes != 0 || (count == 0 && !values.empty())) {
      extend::fail("a grid has ", nodes, " nodes, but ", grids.size(),
                   " were given, which is no whole number of grids");
    }
    if (count % Count != 0) {
      extend::fail("there must be a grid for each of ", Count, " components, but there are ",
                   count);
    }
    check_values(values, count);
    if (count > 0) check_memory(space, "the grid", grids.data());
    std::less<> const before;
    if (!values.empty() && before(values.data(), grids.data() + grids.size()) &&
        before(grids.data(), values.data() + values.size())) {
      extend::fail(what, " and the grid must not overlap");
    }
    return count / Count;
  }
};

}  // namespace berth::detail::spread
