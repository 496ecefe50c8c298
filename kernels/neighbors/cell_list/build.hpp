// Builds the cell list: counts the points of each slot, sums the counts, and places the points.
#pragma once

#include <bit>
#include <cstdint>
#include <cstdlib>

#include <berth/kernels/neighbors/cell_list/layout.hpp>
#include <berth/kernels/neighbors/storage.hpp>

namespace berth::detail::neighbors {

/// Gives each point its slot, and its rank among the points of that slot.
template <class Real>
struct CountPoints {
  Primitives<Real> primitives;
  CellGrid<Real> grid;
  int* counts;
  std::uint32_t* slots;
  int* ranks;
  bool ranks_are_indices;  ///< As a sort takes them.

  BERTH_FUNCTION void operator()(int i) const {
    int const slot = grid.slot_of(primitives.position(i));
    int const rank = atomic_fetch_add(counts + slot, 1);
    slots[i] = static_cast<std::uint32_t>(slot);
    ranks[i] = ranks_are_indices ? i : rank;
  }
};

/// Replaces each count by the sum of those before it.
template <class Count>
struct SumCounts {
  Count* counts;

  BERTH_FUNCTION void operator()(int i, Count& sum, bool final) const {
    Count const count = counts[i];
    if (final) counts[i] = sum;
    sum += count;
  }
};

struct PlaceIndices {
  int const* starts;
  std::uint32_t const* slots;
  int const* ranks;
  int* order;

  BERTH_FUNCTION void operator()(int i) const { order[starts[slots[i]] + ranks[i]] = i; }
};

template <class Real>
struct PlacePoints {
  Primitives<Real> primitives;
  int const* starts;
  std::uint32_t const* slots;
  int const* ranks;
  StoredPoint<Real>* points;

  BERTH_FUNCTION void operator()(int i) const {
    points[starts[slots[i]] + ranks[i]] = primitives.stored(i);
  }
};

template <class Real>
struct FitChunks {
  StoredPoint<Real> const* points;
  int size;
  Bounds<Real>* chunks;

  BERTH_FUNCTION void operator()(int chunk) const {
    Bounds<Real> box;
    for (int i = chunk * chunk_size; i < size && i / chunk_size == chunk; ++i) box.include(StoredPoint<Real>(points[i]).point);
    chunks[chunk] = box;
  }
};

template <class Space, class Real>
class CellList {
 public:
  explicit CellList(Space const& space) : starts_(space, 0), chunks_(space, 0) {}

  /// Sorts at least one point into `points`. Those of a slot are in no fixed order, unless the
  /// steps are to be deterministic.
  void build(Steps<Space> const& steps, Primitives<Real> const& primitives,
             CellLayout<Real> const& layout, Workspace<Space>& workspace, StoredPoint<Real>* points) {
    int const size = primitives.size;
    char const* knob = std::getenv("K_PLACE"); int const mode = knob ? std::atoi(knob) : 0;
    bool const sorts = steps.request.deterministic || mode == 2;
    CellGrid<Real> const& grid = layout.grid;
    int const chunks = extend::divide_up(size, chunk_size);
    buffers::grow(chunks_, chunks);
    buffers::grow(starts_, max_slots(size) + 1);
    Sorting sorting =
        workspace.prepare(size, static_cast<int>(std::bit_width(static_cast<unsigned>(grid.slots()))));
    auto const [slots, ranks] = sorting.items;

    extend::fill_zero(steps.space, starts_.span().first(static_cast<std::size_t>(grid.slots()) + 1));
    parallel_for("berth::cell_list::count", steps.over(size),
                 CountPoints<Real>{primitives, grid, starts_.data(), slots, ranks, sorts});
    parallel_scan("berth::cell_list::sum", steps.over(grid.slots() + 1), SumCounts<int>{starts_.data()});
    if (sorts) {
      workspace.sort(steps, sorting);
      parallel_for("berth::cell_list::store", steps.over(size),
                   StorePoints<Real>{primitives, sorting.items.indices, points});
    } else if (mode == 1) {
      parallel_for("berth::cell_list::place", steps.over(size),
                   PlaceIndices{starts_.data(), slots, ranks, sorting.spare.indices});
      parallel_for("berth::cell_list::store", steps.over(size),
                   StorePoints<Real>{primitives, sorting.spare.indices, points});
    } else {
      parallel_for("berth::cell_list::place", steps.over(size),
                   PlacePoints<Real>{primitives, starts_.data(), slots, ranks, points});
    }
    table_ = {grid, starts_.data(), chunks_.data()};
    if (!layout.crowding.has_heap) return;
    parallel_for("berth::cell_list::chunks", steps.over(chunks), FitChunks<Real>{points, size, chunks_.data()});
    table_.longest_plain_run = 2 * chunk_size;
  }

  /// After `build`.
  [[nodiscard]] CellTable<Real> table() const { return table_; }
  [[nodiscard]] std::size_t size_bytes() const { return starts_.size_bytes() + chunks_.size_bytes(); }

 private:
  CellTable<Real> table_;
  Buffer<int, Space> starts_;
  Buffer<Bounds<Real>, Space> chunks_;
};

}  // namespace berth::detail::neighbors
