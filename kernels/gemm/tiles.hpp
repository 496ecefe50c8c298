// The tiles that the GPU's kernel is compiled for.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>

#include <berth/extend.hpp>

namespace berth::detail::gemm {

/// In scratch, a step of k has both factors' lines and then these elements, which move the next
/// step to other banks.
inline constexpr int step_padding = 4;

/// The same for a column of a tile's sums.
BERTH_FUNCTION constexpr int sums_padding(int element_bytes) {
  return element_bytes == sizeof(double) ? 2 : 0;
}

/// The room for a factor's slab that keeps the factor's order, with that padding after each run.
BERTH_FUNCTION constexpr int stored_slab_elements(int lines, int depth) {
  return lines * depth + step_padding * (lines > depth ? lines : depth);
}

/// A thin tile's members leave their sums in scratch, slice after slice. A slice has room for this
/// many members, which puts the 32 of a warp on different banks even if they are of several slices.
BERTH_FUNCTION constexpr int thin_slice_pitch(int members_of_slice, int slices) {
  return members_of_slice + (slices > 1 ? 32 / slices : 0);
}

struct Tile {
  int rows;
  int columns;
  int depth;  ///< The steps of k in a slab.
  int member_rows;
  int member_columns;
  int slices;    ///< The parts of a team. Each adds a share of a slab's steps, for the whole tile.
  int resident;  ///< So many must fit a multiprocessor, which bounds the registers.
  int speed;     ///< For the cost model: the multiply-adds per nanosecond of a full multiprocessor,
  int alone;     ///< and the percent by which a team is slower that has it to itself.

  [[nodiscard]] constexpr int members() const {
    return rows / member_rows * (columns / member_columns) * slices;
  }

  [[nodiscard]] constexpr std::int64_t teams_for(int all_rows, int all_columns) const {
    return std::int64_t{extend::divide_up(all_rows, rows)} *
           extend::divide_up(all_columns, columns);
  }

  /// Whether each member spans the tile's short side, and reads the factors without slabs in
  /// scratch.
  [[nodiscard]] constexpr bool is_thin() const {
    return rows == member_rows || columns == member_columns;
  }

  /// Whether the tile is thin both ways, so that it is little more than some dot products.
  [[nodiscard]] constexpr bool is_dot() const { return slices == members(); }

  /// The scratch holds a ring of `stages` slabs, and in the end the sums.
  [[nodiscard]] constexpr int scratch_bytes(int stages, int element_bytes) const {
    if (is_thin()) {
      return slices * thin_slice_pitch(members() / slices, slices) *
             (member_rows * member_columns + 1) * element_bytes;
    }
    int const slab = element_bytes == sizeof(double)
                         ? stored_slab_elements(rows, depth) + stored_slab_elements(columns, depth)
                         : depth * (rows + columns + step_padding);
    int const sums = slices * (rows + sums_padding(element_bytes)) * columns;
    return std::max(stages * slab, sums) * element_bytes;
  }
};

// Stored tunings name a tile by its place, so new ones go at the end.
inline constexpr std::array<Tile, 13> float_tiles{{{128, 128, 32, 8, 8, 1, 2, 207, 23},
                                                   {128, 128, 16, 8, 8, 1, 2, 206, 23},
                                                   {128, 64, 32, 8, 8, 2, 2, 187, 6},
                                                   {64, 64, 32, 8, 8, 2, 3, 167, 20},
                                                   {64, 32, 32, 8, 4, 4, 2, 148, 34},
                                                   {32, 16, 32, 4, 4, 4, 5, 100, 88},
                                                   {4, 4, 1024, 4, 4, 256, 3, 21, 13},
                                                   {64, 4, 64, 4, 4, 16, 3, 24, 45},
                                                   {4, 64, 64, 4, 4, 16, 3, 24, 45},
                                                   {1024, 4, 4, 4, 4, 1, 3, 25, 37},
                                                   {4, 1024, 4, 4, 4, 1, 3, 25, 37},
                                                   {32, 128, 16, 4, 8, 1, 4, 130, 35},
                                                   {128, 32, 16, 8, 4, 1, 4, 135, 125}}};

inline constexpr std::array<Tile, 9> double_tiles{{{128, 64, 16, 8, 8, 1, 2, 269, 35},
                                                   {64, 64, 16, 4, 8, 1, 3, 235, 32},
                                                   {64, 32, 32, 4, 8, 2, 2, 194, 12},
                                                   {32, 16, 32, 2, 4, 2, 4, 94, 18},
                                                   {4, 4, 512, 4, 4, 256, 2, 14, 29},
                                                   {64, 4, 64, 4, 4, 16, 2, 16, 17},
                                                   {4, 64, 64, 4, 4, 16, 2, 16, 17},
                                                   {512, 4, 8, 4, 4, 2, 2, 20, 3},
                                                   {4, 512, 8, 4, 4, 2, 2, 20, 3}}};

template <class Real>
constexpr auto const& tiles_of() {
  if constexpr (std::same_as<Real, float>) {
    return float_tiles;
  } else {
    return double_tiles;
  }
}

}  // namespace berth::detail::gemm
