// The cell list as kernels see it, and its traversal.
//
// Space is cut into cells, and a table tells where each cell's points begin. Where the points' box
// has more cells than the table has slots, cell numbers wrap around along some axes, so that cells
// far apart share a slot. A search then meets more points, and turns them down by their distance.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include <berth/kernels/neighbors/distance.hpp>

namespace berth::detail::neighbors {

/// `count` slots from `first` on, which may wrap around.
struct SlotRange {
  int first;
  int count;
};

template <class Real>
struct CellAxis {
  // Coordinates are clamped to these, so that a cell's number cannot overflow.
  Real lower = 0;
  Real upper = 0;
  Real cells_per_unit = 0;
  int slots = 1;
  std::int64_t first_cell = 0;

  /// It never falls as `x` grows, however the product is rounded. Searches rely on nothing else.
  [[nodiscard]] BERTH_INLINE_FUNCTION std::uint64_t cell(Real x) const {
    Real const scaled = smaller(larger(x, lower), upper) * cells_per_unit;
#if BERTH_ON_DEVICE
    auto const below = static_cast<std::int64_t>(std::floor(scaled));
#else
    auto below =
        static_cast<std::int64_t>(scaled);  // Without SSE4, `floor` is several times slower.
    below -= scaled < static_cast<Real>(below) ? 1 : 0;
#endif
    return static_cast<std::uint64_t>(below - first_cell);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION int slot(std::uint64_t cell) const {
    auto const count = static_cast<std::uint32_t>(slots);
    if (cell < count) return static_cast<int>(cell);
    // A division of 32 bits is several times quicker.
    return static_cast<int>(cell >> 32 == 0 ? static_cast<std::uint32_t>(cell) % count
                                            : cell % count);
  }

  /// The slots of the cells from `from` to `to`, each once.
  [[nodiscard]] BERTH_INLINE_FUNCTION SlotRange cover(Real from, Real to) const {
    std::uint64_t const first = cell(from);
    std::uint64_t const count = cell(to) - first + 1;
    if (count >= static_cast<std::uint64_t>(slots)) return {0, slots};
    return {slot(first), static_cast<int>(count)};
  }
};

template <class Real>
struct CellGrid {
  CellAxis<Real> x;  ///< The fastest in the table, so a row of cells is one run of points.
  CellAxis<Real> y;
  CellAxis<Real> z;
  Real side = 0;

  [[nodiscard]] BERTH_INLINE_FUNCTION int slots() const { return x.slots * y.slots * z.slots; }

  [[nodiscard]] BERTH_INLINE_FUNCTION int slot_of(Point<Real> const& point) const {
    return (z.slot(z.cell(point.z)) * y.slots + y.slot(y.cell(point.y))) * x.slots +
           x.slot(x.cell(point.x));
  }
};

/// A box of slots.
struct SlotBox {
  SlotRange x;
  SlotRange y;
  SlotRange z;

  [[nodiscard]] BERTH_INLINE_FUNCTION int slots() const { return x.count * y.count * z.count; }
};

/// Where a slot may hold thousands of points, such as a scanner's dropouts, each chunk of so many
/// stored points has a box, and so has each group of chunks. A search that only passes through that
/// slot then skips most of them, and a count takes most of them at once.
inline constexpr int chunk_size = 128;
inline constexpr int group_size = 32 * chunk_size;

template <class Real>
struct CellTable {
  CellGrid<Real> grid;
  int const* starts = nullptr;  ///< For each slot, and one more. Null if there is no cell list.
  Bounds<Real> const* chunks = nullptr;
  Bounds<Real> const* groups = nullptr;
  int longest_plain_run = std::numeric_limits<int>::max();  ///< A longer one goes by its chunks.

  /// The slots of all points whose rounded distance from the origin can be at most `radius`.
  template <class Origin>
  [[nodiscard]] BERTH_INLINE_FUNCTION SlotBox around(Origin const& origin, Real radius) const {
    Real const finite = smaller(radius, 16 * max_coordinate<Real>);
    Bounds<Real> const box =
        origin.surroundings(finite * (1 + 8 * relative_rounding<Real>)+least_distance<Real>);
    return {grid.x.cover(box.lower.x, box.upper.x), grid.y.cover(box.lower.y, box.upper.y),
            grid.z.cover(box.lower.z, box.upper.z)};
  }
};

/// Whether the search wants none of a run of points in `box`, or has taken them all at once.
template <class Real, class Search>
BERTH_INLINE_FUNCTION bool is_done_with(Bounds<Real> const& box, [[maybe_unused]] int begin,
                                        [[maybe_unused]] int end, Search& search) {
  if (!search.may_find_in(box)) return true;
  if constexpr (TakesRuns<Search>) return search.takes_run(box, begin, end);
  return false;
}

template <class Real, class Search>
BERTH_INLINE_FUNCTION bool visit_row(CellTable<Real> const& table, int begin, int end,
                                     Search& search) {
  BERTH_NO_UNROLL
  for (int stop = end; begin < end; begin = stop, stop = end) {
    if (end - begin > table.longest_plain_run) {
      if (begin % group_size == 0 && end - begin >= group_size) {
        stop = begin + group_size;
        if (is_done_with(table.groups[begin / group_size], begin, stop, search)) continue;
      }
      stop = begin - begin % chunk_size + chunk_size;
      if (is_done_with(table.chunks[begin / chunk_size], begin, stop, search)) continue;
    }
    if (!search.visit(begin, stop)) return false;
  }
  return true;
}

/// Calls `search.visit(begin, end)` for the points of each row of `box`, until that returns false;
/// and then returns false too. It may leave out those that the search `is_done_with`.
template <class Real, class Search>
BERTH_INLINE_FUNCTION bool traverse(CellTable<Real> const& table, SlotBox const& box,
                                    Search& search) {
  CellGrid<Real> const& grid = table.grid;
  // A row that wraps around has two pieces.
  for (int x = box.x.first, left = box.x.count; left > 0; x = 0) {
    int const length = left < grid.x.slots - x ? left : grid.x.slots - x;
    left -= length;
    BERTH_NO_UNROLL
    for (int k = 0, z = box.z.first; k < box.z.count; ++k, z = z + 1 < grid.z.slots ? z + 1 : 0) {
      BERTH_NO_UNROLL
      for (int j = 0, y = box.y.first; j < box.y.count; ++j, y = y + 1 < grid.y.slots ? y + 1 : 0) {
        int const* const row = table.starts + ((z * grid.y.slots + y) * grid.x.slots + x);
        if (!visit_row(table, row[0], row[length], search)) return false;
      }
    }
  }
  return true;
}

}  // namespace berth::detail::neighbors
