// Sets the nodes of grids to zero, before the methods that only add.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include <berth/kernels/spread/layout.hpp>

namespace berth::detail::spread {

template <class Value>
struct Clear {
  Value* cells;

  BERTH_FUNCTION void operator()(std::int64_t i) const { cells[i] = {}; }
};

/// The most that a GPU's thread stores at once.
template <class Real>
using WideCell = FixedArray<Real, 16 / sizeof(Real), 16>;

template <class Value>
struct ClearStrided {
  GridRef<Value> grid;
  extend::Divider by_x;
  extend::Divider by_y;

  BERTH_FUNCTION void operator()(std::int64_t i) const {
    auto z = static_cast<std::uint64_t>(i);
    auto const x = static_cast<std::int64_t>(by_x.divide(z));
    auto const y = static_cast<std::int64_t>(by_y.divide(z));
    Strides const& strides = grid.strides;
    grid.nodes[x * strides[0] + y * strides[1] + static_cast<std::int64_t>(z) * strides[2]] = {};
  }
};

/// `over(size)` makes the policy. Dense grids that follow each other take one launch, as do the
/// `batches` of such a list.
template <class Real, class Value, class Over>
void clear(GridLayout const& layout, std::span<GridRef<Value> const> grids, std::int64_t batches,
           Over const& over) {
  auto const is_dense = [&, dense = layout.dense_strides()](GridRef<Value> const& grid) {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int d) {
      return layout.axes[d].nodes == 1 || grid.strides[d] == dense[d];
    });
  };
  for (auto grid = grids.begin(); grid != grids.end();) {
    GridRef<Value> const first = *grid++;
    std::int64_t size = layout.nodes();
    if (!is_dense(first)) {
      parallel_for("berth::spread::clear", over(size),
                   ClearStrided<Value>{first, extend::Divider(layout.axes[0].nodes, false),
                                       extend::Divider(layout.axes[1].nodes, false)});
      continue;
    }
    for (; grid != grids.end() && is_dense(*grid) && grid->nodes == first.nodes + size; ++grid) {
      size += layout.nodes();
    }
    using Wide = WideCell<Real>;
    constexpr std::size_t wide_bytes = sizeof(Wide);
    constexpr std::int64_t per_wide = wide_bytes / sizeof(Value);
    size *= batches;
    if (size % per_wide == 0 && reinterpret_cast<std::uintptr_t>(first.nodes) % wide_bytes == 0) {
      parallel_for("berth::spread::clear", over(size / per_wide),
                   Clear<Wide>{reinterpret_cast<Wide*>(first.nodes)});
    } else {
      parallel_for("berth::spread::clear", over(size), Clear<Value>{first.nodes});
    }
  }
}

}  // namespace berth::detail::spread
