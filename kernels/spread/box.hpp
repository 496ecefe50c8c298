// What the two GPU kernels for windows of low order share. In both, a team takes a piece of one
// tile and keeps that tile's box in scratch memory, and one thread does all the work of a point.
#pragma once

#include <cstdint>

#include <berth/kernels/spread/job.hpp>

namespace berth::detail::spread {

template <class J, int Order>
struct BoxKernel : J {
  using K = typename J::Kind;
  using Real = typename K::Real;
  using Window = typename LowOrderWindows<Real>::Window;
  using Weights = FixedArray<Real, Order>;

  static_assert(K::parts == 1);
  static constexpr int rows = K::dimensions > 1 ? Order : 1;
  static constexpr int planes = K::dimensions > 2 ? Order : 1;
  /// The planes of a window that a thread keeps in registers at a time. All 64 nodes of order 4
  /// would take too many.
  static constexpr int held = Order < 4 ? planes : 1;

  /// A point's places, and along each axis the variable of a window that is not shifted.
  struct Point {
    PerAxis<int> places{};
    PerAxis<Real> variables{};
  };

  [[nodiscard]] BERTH_INLINE_FUNCTION Point point_of(typename J::Fetched const& fetched) const {
    Placement<Real> const placed = this->place(fetched);
    Point point{placed.places};
    BERTH_UNROLL
    for (int d = 0; d < K::dimensions; ++d) point.variables[d] = 2 * placed.fractions[d] - 1;
    return point;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool is_second(int component, int d) const {
    return J::components > 1 && this->windows.second[component][d];
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Window const& window_of(int component, int d) const {
    return this->windows.windows[d][is_second(component, d) ? 1 : 0];
  }

  /// A window's weights, and their derivatives by the fraction. The defaults are those along an
  /// axis that the grid lacks.
  struct Evaluated {
    Weights weights{1};
    Weights slopes{};
  };

  /// Of `Count` nodes, from `first` on.
  template <int Count = Order>
  static BERTH_INLINE_FUNCTION Evaluated evaluate(Window const& window, Real unshifted,
                                                  int first = 0) {
    Real const variable = window.offset.variable(unshifted);
    Evaluated evaluated;
    BERTH_UNROLL
    for (int i = 0; i < Count; ++i) {
      Real const* const coefficients = window.coefficients[first + i];
      Real slope = coefficients[Order - 1];
      Real weight = slope * variable + coefficients[Order - 2];
      BERTH_UNROLL
      for (int power = Order - 3; power >= 0; --power) {
        slope = slope * variable + weight;
        weight = weight * variable + coefficients[power];
      }
      evaluated.weights[i] = weight;
      evaluated.slopes[i] = 2 * slope;
    }
    return evaluated;
  }

  /// Along z, only for the `held` nodes from `plane` on.
  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<Evaluated> evaluate(int component,
                                                                  PerAxis<Real> const& variables,
                                                                  int plane) const {
    PerAxis<Evaluated> axes{};
    axes[0] = evaluate(window_of(component, 0), variables[0]);
    if constexpr (K::dimensions > 1) axes[1] = evaluate(window_of(component, 1), variables[1]);
    if constexpr (K::dimensions > 2)
      axes[2] = evaluate<held>(window_of(component, 2), variables[2], plane);
    return axes;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION int box_stride(int d) const {
    return d == 0 ? 1 : this->shape.box.strides[d];
  }

  /// From the first node of a window in the box to its node `(i, j, k)`.
  [[nodiscard]] BERTH_INLINE_FUNCTION int in_box(int i, int j, int k) const {
    return i + j * box_stride(1) + k * box_stride(2);
  }

  /// The nodes of a window in the grid.
  struct GridWindow {
    Real* nodes;
    PerAxis<FixedArray<std::int64_t, Order>> offsets{};  ///< Negative for a node that is left out.

    [[nodiscard]] BERTH_INLINE_FUNCTION bool has(int i, int j, int k) const {
      return (offsets[0][i] | offsets[1][j] | offsets[2][k]) >= 0;
    }
    [[nodiscard]] BERTH_INLINE_FUNCTION Real* at(int i, int j, int k) const {
      return nodes + offsets[2][k] + offsets[1][j] + offsets[0][i];
    }
  };

  /// Along z, it counts from the window's node `plane`.
  [[nodiscard]] BERTH_INLINE_FUNCTION GridWindow in_grid(int component, Point const& point,
                                                         int plane) const {
    auto const& grid = this->grids[component];
    GridWindow nodes{grid.nodes->items};
    BERTH_UNROLL
    for (int d = 0; d < K::dimensions; ++d) {
      Window const& window = window_of(component, d);
      int const skipped = d == 2 ? plane : 0;
      auto walk =
          NodeWalk::from(this->shape.grid.axes[d],
                         point.places[d] + window.offset.first(point.variables[d]) + skipped);
      BERTH_UNROLL
      for (int i = 0; i < Order; ++i, walk.advance()) {
        nodes.offsets[d][i] =
            skipped + i < window.width && walk.in_grid() ? walk.node * grid.strides[d] : -1;
      }
    }
    return nodes;
  }

  /// A thread's share of the nodes of the box: part of one line along the last axis.
  struct Column {
    int cell;            ///< The first, in the box.
    int length;          ///< May be negative.
    PerAxis<int> nodes;  ///< Along the other axes. One is negative if the grid has no such line.
    NodeWalk walk;       ///< Along the last axis.

    [[nodiscard]] BERTH_INLINE_FUNCTION bool in_grid() const {
      return (nodes[0] | nodes[1]) >= 0 && walk.in_grid();
    }

    /// The line's node 0 in a grid, if the grid has the line.
    [[nodiscard]] BERTH_INLINE_FUNCTION Real* start_in(
        GridRef<typename K::Value> const& grid) const {
      if ((nodes[0] | nodes[1]) < 0) return nullptr;
      return grid.nodes->items + (nodes[0] * grid.strides[0] + nodes[1] * grid.strides[1]);
    }
  };

  /// `item` is below `box.columns * box.groups`.
  [[nodiscard]] BERTH_INLINE_FUNCTION Column column(PerAxis<int> const& corner, int item) const {
    TileBox const& box = this->shape.box;
    auto const& axes = this->shape.grid.axes;
    auto group = static_cast<std::uint32_t>(item);
    std::uint32_t y = box.by_columns.divide(group);
    int const first = static_cast<int>(group) * box.group_planes;
    int const left = box.nodes[K::last] - first;
    Column line{static_cast<int>(y) + first * box_stride(K::last),
                left < box.group_planes ? left : box.group_planes,
                {},
                NodeWalk::from(axes[K::last], corner[K::last] - box.drift + first)};
    std::uint32_t const x = box.by_row.divide(y);
    BERTH_UNROLL
    for (int d = 0; d < K::last; ++d) {
      line.nodes[d] = axes[d].node_around(corner[d] - box.drift + static_cast<int>(d == 0 ? x : y));
    }
    return line;
  }
};

}  // namespace berth::detail::spread
