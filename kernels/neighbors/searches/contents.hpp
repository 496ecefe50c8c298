// An index as kernels see it.
#pragma once

#include <berth/kernels/neighbors/bvh/traversal.hpp>
#include <berth/kernels/neighbors/cell_list/grid.hpp>
#include <berth/kernels/neighbors/periods.hpp>

namespace berth::detail::neighbors {

/// The code that a search must be compiled with. Which of its structures is in use is decided when
/// it runs, so that a search has one type whatever the method is.
enum class IndexKind : std::uint8_t { tree, tree_or_cells, periodic_tree_or_cells };

template <class R, IndexKind Kind>
struct Contents {
  using Real = R;
  static constexpr bool may_have_cells = Kind != IndexKind::tree;
  static constexpr bool periodic = Kind == IndexKind::periodic_tree_or_cells;

  StoredPoint<Real> const* points = nullptr;
  int size = 0;
  Tree<Real> tree{};
  CellTable<Real> cells{};
  Periods<Real> periods{};

  [[nodiscard]] BERTH_INLINE_FUNCTION bool has_cells() const {
    return may_have_cells && cells.starts != nullptr;
  }
};

}  // namespace berth::detail::neighbors
