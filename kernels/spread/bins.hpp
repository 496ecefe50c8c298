// Where each tile's points start in the sorted order, and how a crowded tile is cut into pieces.
// A tile's further pieces are its extras.
#pragma once

#include <cstdint>

#include <berth/kernels/spread/layout.hpp>

namespace berth::detail::spread {

/// The points of `tile`, or for BlockGather its candidates, from `first` up to, but without,
/// `last`.
struct Piece {
  int tile;
  int extra;  ///< -1 for a tile's first piece.
  std::int64_t first;
  std::int64_t last;
};

/// Consecutive points of one tile, for BlockGather in colours.
struct alignas(16) Segment {
  Chunk points;
  int column;  ///< The number of the tile among those of the first layer.
  int place;   ///< Of the last point along the last axis, and so of the carry's first plane.
};

/// The last of `size` rising entries that is at most `value`. The first one is.
BERTH_INLINE_FUNCTION int last_at_most(int const* table, int size, int value) {
  int low = 0;
  for (int high = size; high - low > 1;) {
    int const middle = low + (high - low) / 2;
    (table[middle] <= value ? low : high) = middle;
  }
  return low;
}

/// Each table has an entry for every tile, and one more.
struct Bins {
  int const* starts = nullptr;
  int const* extras_before = nullptr;
  int tiles = 0;
  int extras = 0;

  /// Extras come first, since they are the longest.
  [[nodiscard]] BERTH_INLINE_FUNCTION Piece piece(int number, int size) const {
    if (number >= extras) return {number - extras, -1, 0, size};
    int const tile = tile_of(number);
    std::int64_t const first = std::int64_t{number - extras_before[tile] + 1} * size;
    return {tile, number, first, first + size};
  }

  /// Of a piece of a tile's own points.
  [[nodiscard]] BERTH_INLINE_FUNCTION Chunk points_of(Piece const& piece) const {
    int const first = starts[piece.tile];
    int const size = starts[piece.tile + 1] - first;
    return {first + static_cast<int>(piece.first),
            first + static_cast<int>(piece.last < size ? piece.last : size)};
  }

  [[nodiscard]] BERTH_FUNCTION int tile_of(int extra) const {
    return last_at_most(extras_before, tiles, extra);
  }
  [[nodiscard]] BERTH_FUNCTION int tile_of_point(int point) const {
    return last_at_most(starts, tiles, point);
  }
};

template <class Key>
struct FindStarts {
  Key const* keys;
  int points;
  int planes;  ///< The keys of a tile.
  int* starts;

  BERTH_FUNCTION void operator()(int tile) const {
    starts[tile] = find_key(keys, static_cast<std::uint32_t>(tile * planes), 0, points);
  }
};

/// Replaces counts by the sums of those before them.
struct SumCounts {
  int* counts;

  BERTH_FUNCTION void operator()(int i, int& sum, bool final) const {
    int const own = counts[i];
    if (final) counts[i] = sum;
    sum += own;
  }
};

}  // namespace berth::detail::spread
