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
  using Use = typename LowOrderWindows<Real>::Use;
  using Weights = FixedArray<Real, Order>;

  static_assert(K::parts == 1);
  static constexpr int rows = K::dimensions > 1 ? Order : 1;
  static constexpr int planes = K::dimensions > 2 ? Order : 1;

  /// A window's weights, and their derivatives by the fraction.
  struct Evaluated {
    Weights weights{1};
    Weights slopes{};
  };

  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<Evaluated> evaluate(
      int component, PerAxis<Real> const& fractions) const {
    PerAxis<Evaluated> axes{};
    BERTH_UNROLL
    for (int d = 0; d < K::dimensions; ++d) {
      Use const use = this->windows.uses[component][d];
      Real const variable = use.offset.variable(fractions[d]);
      BERTH_UNROLL
      for (int i = 0; i < Order; ++i) {
        Real const* const coefficients = this->windows.coefficients[use.kind][i];
        Real slope = coefficients[Order - 1];
        Real weight = slope * variable + coefficients[Order - 2];
        BERTH_UNROLL
        for (int power = Order - 3; power >= 0; --power) {
          slope = slope * variable + weight;
          weight = weight * variable + coefficients[power];
        }
        axes[d].weights[i] = weight;
        axes[d].slopes[i] = 2 * slope;
      }
    }
    return axes;
  }

  /// From a point's cell in the box to the first node of one component's window.
  [[nodiscard]] BERTH_INLINE_FUNCTION int window_start(int component,
                                                       PerAxis<Real> const& fractions) const {
    int start = 0;
    BERTH_UNROLL
    for (int d = 0; d < K::dimensions; ++d) {
      start += this->windows.uses[component][d].offset.first(fractions[d]) *
               (d == 0 ? 1 : this->shape.box.strides[d]);
    }
    return start;
  }

  /// From there to the window's node `(i, j, k)`.
  [[nodiscard]] BERTH_INLINE_FUNCTION int in_box(int i, int j, int k) const {
    return i + j * this->shape.box.strides[1] + k * this->shape.box.strides[2];
  }

  /// The nodes of a stray's window in the grid.
  struct GridWindow {
    Real* nodes;
    PerAxis<FixedArray<std::int64_t, Order>> offsets{};  ///< Negative for a node that is left out.

    [[nodiscard]] BERTH_INLINE_FUNCTION Real* at(int i, int j, int k) const {
      bool const there = (offsets[0][i] | offsets[1][j] | offsets[2][k]) >= 0;
      return there ? nodes + (offsets[0][i] + offsets[1][j] + offsets[2][k]) : nullptr;
    }
  };

  [[nodiscard]] BERTH_INLINE_FUNCTION GridWindow in_grid(int component,
                                                         Placement<Real> const& placed) const {
    auto const& grid = this->grids[component];
    GridWindow window{grid.nodes->items};
    BERTH_UNROLL
    for (int d = 0; d < K::dimensions; ++d) {
      Use const use = this->windows.uses[component][d];
      int const first = placed.places[d] + use.offset.first(placed.fractions[d]);
      BERTH_UNROLL
      for (int i = 0; i < Order; ++i) {
        int const node = i < use.width ? this->shape.grid.axes[d].node(first + i) : -1;
        window.offsets[d][i] = node < 0 ? -1 : node * grid.strides[d];
      }
    }
    return window;
  }

  /// A thread's share of the nodes of the box: some of one line along the last axis.
  struct Column {
    int cell;            ///< In the box's first plane.
    int first;           ///< Plane. The next is `box.groups` further on.
    PerAxis<int> nodes;  ///< Along the other axes. One is negative if the grid has no such line.

    [[nodiscard]] BERTH_INLINE_FUNCTION bool in_grid() const { return (nodes[0] | nodes[1]) >= 0; }

    [[nodiscard]] BERTH_INLINE_FUNCTION Real* in(GridRef<typename K::Value> const& grid) const {
      return grid.nodes->items + nodes[0] * grid.strides[0] + nodes[1] * grid.strides[1];
    }
  };

  /// `item` is below `box.columns * box.groups`.
  [[nodiscard]] BERTH_INLINE_FUNCTION Column column(PerAxis<int> const& corner, int item) const {
    TileBox const& box = this->shape.box;
    auto group = static_cast<std::uint32_t>(item);
    std::uint32_t y = box.by_columns.divide(group);
    std::uint32_t const x = box.by_row.divide(y);
    PerAxis<int> const offsets{static_cast<int>(x), static_cast<int>(y), 0};
    Column line{offsets[0] + offsets[1] * box.strides[1], static_cast<int>(group), {}};
    BERTH_UNROLL
    for (int d = 0; d < K::last; ++d) {
      line.nodes[d] = this->shape.grid.axes[d].node_around(corner[d] - box.drift + offsets[d]);
    }
    return line;
  }

  /// The node along the last axis of one of the box's planes, or a negative number.
  [[nodiscard]] BERTH_INLINE_FUNCTION int node_of_plane(PerAxis<int> const& corner,
                                                        int plane) const {
    return this->shape.grid.axes[K::last].node_around(corner[K::last] - this->shape.box.drift +
                                                      plane);
  }
};

}  // namespace berth::detail::spread
