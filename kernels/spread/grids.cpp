#include <algorithm>

#include <berth/kernels/spread/grids.hpp>

namespace berth::detail::spread {

Strides checked_strides(GridExtent const& extent, GridLayout const& grid) {
  std::array<std::size_t, 3> axes{0, 1, 2};
  std::ranges::sort(axes, {}, [&](std::size_t d) { return extent.strides.at(d); });
  if (extent.first < 0 || extent.first >= extent.elements) {
    extend::fail("a grid's first node is element ", extent.first, ", but it has ", extent.elements,
                 " elements");
  }
  Strides strides{};
  std::int64_t last = 0;  // The offset of the last node, along the axes so far.
  for (std::size_t const d : axes) {
    auto const axis = static_cast<int>(d);
    int const nodes = grid.axes[axis].nodes;
    std::int64_t const stride = extent.strides.at(d);
    if (std::int64_t const side = extent.sides.at(d);
        side > 0 && (side < nodes || (side > 1 && axis >= grid.dimensions))) {
      extend::fail("the grid has ", nodes, " nodes along axis ", d, ", but the View has ", side);
    }
    if (nodes == 1) continue;
    if (stride <= last) {
      extend::fail("a grid's stride along axis ", d, " must be above ", last,
                   ", so that no two nodes share an element, but is ", stride);
    }
    if (stride > (extent.elements - 1 - extent.first - last) / (nodes - 1)) {
      extend::fail("with a stride of ", stride, " along axis ", d, ", a grid's ", grid.nodes(),
                   " nodes do not fit its ", extent.elements, " elements");
    }
    last += stride * (nodes - 1);
    strides[axis] = stride;
  }
  return strides;
}

}  // namespace berth::detail::spread
