// The types of a plan, and the arguments of its GPU kernels.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>

#include <berth/kernels/spread/bins.hpp>
#include <berth/kernels/spread/components.hpp>
#include <berth/kernels/spread/shapes.hpp>

namespace berth::detail::spread {

/// The types of a plan.
template <int Dimensions, class RealType, int Parts, class WindowType, class ItsCaller>
struct Kind {
  static constexpr int dimensions = Dimensions;
  static constexpr int parts = Parts;
  static constexpr int last = Dimensions - 1;
  using Real = RealType;
  using Value = Cell<Real, Parts>;
  using Window = WindowType;
  using Caller = ItsCaller;  ///< Of the user's window and functors.
  using Counts = ComponentCounts<Window>;

  /// Whether the plan has a table of its windows.
  static constexpr bool polynomial = Counts::listed || std::same_as<Window, PolynomialWindow<Real>>;
};

/// `low_order` tells whether the plan has the kernels for such windows.
template <class Real>
ComponentsShape components_shape(WindowTable<Real> const& table, ComponentList<Real> const& list,
                                 int dimensions, bool low_order) {
  ComponentsShape shape{.count = static_cast<int>(list.ids.size()),
                        .order = low_order ? list.low_order.order : 0,
                        .reach = list.low_order.reach};
  for (WindowIds const& ids : list.ids) {
    double nodes = 1;
    for (int d = 0; d < dimensions; ++d) nodes *= table.windows.at(ids[d]).width;
    shape.nodes += nodes;
  }
  return shape;
}

// For a kernel, each of the next two calls `emit(axis, i, weight)` for all nodes of the range that
// covers a point's windows.

/// A plan's only window, by value.
template <class K>
struct PlainWindow {
  static constexpr bool padded = false;

  typename K::Window window;

  template <class Fractions, class Emit>
  BERTH_INLINE_FUNCTION void weigh(int /*output*/, int width, Fractions const& fractions,
                                   Emit const& emit) const {
    spread::weigh<typename K::Caller>(window, width, fractions, emit);
  }

  [[nodiscard]] PlainWindow const& only(int /*component*/) const { return *this; }
};

/// Windows from a plan's table.
template <class Real, int Outputs>
struct TableWindows {
  static constexpr bool padded = true;

  AxisWindow<Real> const* table;
  FixedArray<WindowIds, Outputs> ids;

  template <std::size_t Count, class Emit>
  BERTH_INLINE_FUNCTION void weigh(int output, int width, std::array<Real, Count> const& fractions,
                                   Emit const& emit) const {
    BERTH_UNROLL
    for (std::size_t d = 0; d < Count; ++d) {
      AxisWindow<Real> const& window = table[ids[output][static_cast<int>(d)]];
      int const first = window.offset.first(2 * fractions[d] - 1);
      Real const variable = window.offset.variable(2 * fractions[d] - 1);
      BERTH_NO_UNROLL
      for (int i = 0; i < width; ++i) {
        bool const inside = i >= first && i < first + window.width;
        emit(d, i, inside ? window.weight(i - first, variable) : Real{0});
      }
    }
  }

  [[nodiscard]] TableWindows<Real, 1> only(int component) const {
    return {table, {ids[component]}};
  }
};

/// The arguments of a kernel. `values` has the strengths that it spreads, or takes what it
/// interpolates.
template <class K, class Points, class WindowsType, class Values>
struct Job {
  using Kind = K;
  using Windows = WindowsType;
  static constexpr int components = Values::components;
  static constexpr int outputs = Values::outputs;

  Shape shape;
  Points points;
  Bins bins;
  Values values;
  FixedArray<GridRef<typename K::Value>, components> grids;
  Windows windows;

  using Fetched = typename Points::Fetched;

  [[nodiscard]] BERTH_INLINE_FUNCTION Fetched fetch(int point, int index) const {
    return points.template fetch<K::dimensions>(point, index);
  }
  [[nodiscard]] BERTH_INLINE_FUNCTION Placement<typename K::Real> place(
      Fetched const& point) const {
    return Points::template in_grid<K::dimensions>(shape.grid, point);
  }
};

template <class T>
BERTH_INLINE_FUNCTION T* scratch_at(TeamMember const& member, int bytes) {
  return reinterpret_cast<T*>(static_cast<std::byte*>(member.team_shmem().get_shmem(0)) + bytes);
}

}  // namespace berth::detail::spread
