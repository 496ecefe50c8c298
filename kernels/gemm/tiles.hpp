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

struct Tile {
  int rows;
  int columns;
  int depth;  ///< The steps of k in a slab.
  int member_rows;
  int member_columns;
  int slices;    ///< The parts of a team. Each adds a share of a slab's steps, for the whole tile.
  int resident;  ///< So many must fit a multiprocessor, which bounds the registers.
  int speed;     ///< In percent of the best tile's, on an H100 or H200 that is full.

  [[nodiscard]] constexpr int members() const {
    return rows / member_rows * (columns / member_columns) * slices;
  }

  [[nodiscard]] constexpr std::int64_t teams_for(int all_rows, int all_columns) const {
    return std::int64_t{extend::divide_up(all_rows, rows)} *
           extend::divide_up(all_columns, columns);
  }

  /// The scratch holds a ring of `stages` slabs, and in the end the sums.
  [[nodiscard]] constexpr int scratch_elements(int stages) const {
    return std::max(stages * depth * (rows + columns + step_padding), slices * rows * columns);
  }
};

inline constexpr std::array<Tile, 6> float_tiles{{{128, 128, 32, 8, 8, 1, 2, 100},
                                                  {128, 128, 16, 8, 8, 1, 2, 98},
                                                  {128, 64, 32, 8, 8, 2, 2, 96},
                                                  {64, 64, 32, 8, 8, 2, 3, 92},
                                                  {64, 32, 32, 8, 4, 4, 2, 72},
                                                  {32, 16, 32, 4, 4, 4, 2, 53}}};

inline constexpr std::array<Tile, 4> double_tiles{{{128, 64, 16, 8, 8, 1, 2, 100},
                                                   {64, 64, 16, 4, 8, 1, 3, 95},
                                                   {64, 32, 32, 4, 8, 2, 3, 75},
                                                   {32, 16, 32, 2, 4, 2, 2, 42}}};

template <class Real>
constexpr auto const& tiles_of() {
  if constexpr (std::same_as<Real, float>) {
    return float_tiles;
  } else {
    return double_tiles;
  }
}

}  // namespace berth::detail::gemm
