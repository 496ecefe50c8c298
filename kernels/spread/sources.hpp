// What BlockGather shares between the host and a GPU: where a tile's points come from, and how a
// crowded tile is split.
//
// A tile's candidates are the points of all tiles whose windows can reach it, in a fixed order.
// They are cut into pieces. The first piece writes the tile into the grid. Each further one, an
// extra, writes a tile of its own, and a second launch adds those to the grid in order.
#pragma once

#include <cstdint>

#include <berth/kernels/spread/bins.hpp>
#include <berth/kernels/spread/shapes.hpp>

namespace berth::detail::spread {

/// The points of one tile, as another sees them.
struct Source {
  int first = 0;
  int size = 0;
  PerAxis<int> shift{};  ///< From the corner of the tile that looks to that of this one.
};

/// The tiles that reach one. Around a short periodic axis, a tile can be among them many times.
template <int Dimensions = 3>
class Sources {
 public:
  BERTH_INLINE_FUNCTION Sources(GridLayout const& grid, int tile)
      : grid_(grid), corner_(grid.corner<Dimensions>(static_cast<std::uint32_t>(tile))) {
    BERTH_UNROLL
    for (int d = 0; d < Dimensions; ++d) {
      AxisLayout const& axis = grid.axes[d];
      int lowest = corner_[d] - (d < grid.dimensions ? grid.width - 1 : 0);
      own_[d] = axis.tile_of(corner_[d]);
      counts_[d] = own_[d] + 1;
      BERTH_NO_UNROLL
      for (; lowest < 0 && axis.periodic(); lowest += axis.places) counts_[d] += axis.tiles;
      if (lowest > 0) counts_[d] -= axis.tile_of(lowest);
      size_ *= counts_[d];
    }
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION int size() const { return size_; }
  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<int> const& corner() const { return corner_; }

  /// `starts` has each tile's first point.
  [[nodiscard]] BERTH_INLINE_FUNCTION Source at(int index, int const* starts) const {
    Source source;
    int tile = 0;
    BERTH_UNROLL
    for (int d = Dimensions - 1; d >= 0; --d) {
      AxisLayout const& axis = grid_.axes[d];
      int const rest = d == 0 ? 0 : divided(index, counts_[d]);
      int along = own_[d] - (index - rest * counts_[d]);
      index = rest;
      BERTH_NO_UNROLL
      for (; along < 0; along += axis.tiles) source.shift[d] -= axis.places;
      source.shift[d] += (along - own_[d]) * axis.tile;
      tile = tile * axis.tiles + along;
    }
    source.first = starts[tile];
    source.size = starts[tile + 1] - source.first;
    return source;
  }

 private:
  /// Two sources along an axis are the rule, and spare a division.
  static BERTH_INLINE_FUNCTION int divided(int index, int count) {
    return count == 2 ? index >> 1 : index / count;
  }

  GridLayout const& grid_;
  PerAxis<int> corner_;
  PerAxis<int> own_{};
  PerAxis<int> counts_{};
  int size_ = 1;
};

/// Whether a window at this offset from a tile's corner has a node in the tile.
BERTH_INLINE_FUNCTION bool reaches(int offset, int width, AxisLayout const& axis) {
  return offset > -width && offset < axis.tile;
}

/// The index in the grid of a tile's cell, or -1 if there is none. No two cells share one.
template <int Dimensions = 3>
BERTH_INLINE_FUNCTION std::int64_t owned_index(GridLayout const& grid, PerAxis<int> const& corner,
                                               PerAxis<int> const& cell, Strides const& strides) {
  std::int64_t index = 0;
  BERTH_UNROLL
  for (int d = Dimensions - 1; d >= 0; --d) {
    AxisLayout const& axis = grid.axes[d];
    int const node = corner[d] + cell[d] - axis.margin;
    if (cell[d] >= axis.tile || node < 0 || node >= axis.nodes) return -1;
    index += node * strides[d];
  }
  return index;
}

/// A tile's pieces are cut from its candidates for BlockGather, and else from its own points.
struct CountExtras {
  GridLayout grid;
  int const* starts;
  int* extras;
  int piece_size;
  bool gathers;

  BERTH_FUNCTION void operator()(int tile) const {
    std::int64_t points = 0;
    if (tile < grid.tiles() && gathers) {
      Sources<> const sources(grid, tile);
      for (int i = 0; i < sources.size(); ++i) points += sources.at(i, starts).size;
    } else if (tile < grid.tiles()) {
      points = starts[tile + 1] - starts[tile];
    }
    extras[tile] = points <= piece_size ? 0 : static_cast<int>((points - 1) / piece_size);
  }
};

/// Runs over the cells of all extras. Those of a tile's first extra do the work.
template <class Value>
struct AddExtras {
  GridLayout grid;
  Bins bins;
  Value const* extras;
  GridRef<Value> out;

  BERTH_FUNCTION void operator()(std::int64_t item) const {
    int const cells = grid.tile_cells();
    auto const extra = static_cast<int>(item / cells);
    int const tile = bins.tile_of(extra);
    if (bins.extras_before[tile] != extra) return;
    auto const cell = static_cast<int>(item % cells);
    int const row = cell / grid.axes[0].tile;
    std::int64_t const index = owned_index(
        grid, grid.corner(static_cast<std::uint32_t>(tile)),
        {cell % grid.axes[0].tile, row % grid.axes[1].tile, row / grid.axes[1].tile}, out.strides);
    if (index < 0) return;
    Value sum = out.nodes[index];
    int const count = bins.extras_before[tile + 1] - extra;
    for (int i = 0; i < count; ++i) sum += Value(extras[item + std::int64_t{i} * cells]);
    out.nodes[index] = sum;
  }
};

}  // namespace berth::detail::spread
