// Which tile of C a team computes, and over which steps of k.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/extend.hpp>

namespace berth::detail::gemm {

/// Tiles come in rounds of one for each multiprocessor. Where the last round would leave many idle,
/// or is the only one, its tiles are split along k, and a team computes one part of one tile.
struct Split {
  std::int64_t whole_tiles = 0;  ///< These come first, and have one team each.
  int tiles = 0;                 ///< Those that are split.
  int parts = 1;
  int steps = 0;   ///< Of each part but the last. It is a number of whole slabs.
  int fan_in = 1;  ///< The parts' sums are added in a tree, so many at a time.

  /// Each part has a slot for its sums in the workspace.
  [[nodiscard]] std::int64_t slots() const { return std::int64_t{tiles} * parts; }
  [[nodiscard]] std::int64_t teams() const { return whole_tiles + slots(); }
};

/// Tiles are numbered across a band of columns before they go down.
class TileOrder {
 public:
  struct Place {
    int down;
    int across;
  };

  TileOrder(int down, int across, int band)
      : across_(across),
        band_(std::min(band, across)),
        band_tiles_(std::int64_t{down} * band_, true) {}

  /// A small product is over in microseconds, so with bands of one column this divides nothing.
  [[nodiscard]] BERTH_INLINE_FUNCTION Place place_of(int tile) const {
    auto band = static_cast<std::uint32_t>(tile);
    auto const within = static_cast<std::uint32_t>(band_tiles_.divide(band));
    int const first = static_cast<int>(band) * band_;
    if (band_ == 1) return {static_cast<int>(within), first};
    auto const width = static_cast<std::uint32_t>(std::min(across_ - first, band_));
    return {static_cast<int>(within / width), first + static_cast<int>(within % width)};
  }

 private:
  int across_;
  int band_;
  extend::Divider band_tiles_;
};

struct TeamWork {
  /// Where the tile begins. One that would cross C's edge may move back, so that it is copied
  /// without checks. It leaves the rows and columns before `own_row` and `own_column` to others.
  int row;
  int column;
  int own_row;
  int own_column;
  int first_step;
  int steps;
  int split_tile;  ///< Its number among those that are split; negative for a whole one.
  int part;
};

/// The teams of one part follow each other, as they read the same steps of the factors.
template <int Rows, int Columns, bool MovesBack>
BERTH_INLINE_FUNCTION TeamWork work_of(int team, int rows, int columns, int k,
                                       TileOrder const& order, Split const& split) {
  TeamWork work{};
  work.steps = k;
  work.split_tile = -1;
  int tile = team;
  if (auto const whole_tiles = static_cast<int>(split.whole_tiles); team >= whole_tiles)
      [[unlikely]] {
    work.part = (team - whole_tiles) / split.tiles;
    tile = team - work.part * split.tiles;
    work.split_tile = tile - whole_tiles;
    work.first_step = work.part * split.steps;
    work.steps = std::min(k - work.first_step, split.steps);
  }
  auto const [down, across] = order.place_of(tile);
  work.own_row = down * Rows;
  work.own_column = across * Columns;
  work.row = MovesBack ? std::max(std::min(work.own_row, rows - Rows), 0) : work.own_row;
  work.column =
      MovesBack ? std::max(std::min(work.own_column, columns - Columns), 0) : work.own_column;
  return work;
}

}  // namespace berth::detail::gemm
