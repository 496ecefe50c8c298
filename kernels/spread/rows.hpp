// Atomic, SortedAtomic, Subproblem and interpolation on a GPU. In all of them a point has as many
// threads as its window is wide, side by side along x, so that they touch memory together.
#pragma once

#include <cstdint>

#include <berth/kernels/spread/records.hpp>

namespace berth::detail::spread {

/// An array of cells that windows are walked through: the grid, or a tile with its halo.
struct CellArray {
  PerAxis<int> nodes;
  PerAxis<int> wraps;  ///< Where a walk starts again from 0.

  static BERTH_INLINE_FUNCTION CellArray of_grid(GridLayout const& grid) {
    CellArray array{};
    for (int d = 0; d < 3; ++d) {
      array.nodes[d] = grid.axes[d].nodes;
      array.wraps[d] = grid.axes[d].periodic() ? grid.axes[d].nodes : 0;
    }
    return array;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool has(int d, int node) const {
    return static_cast<unsigned>(node) < static_cast<unsigned>(nodes[d]);
  }
  [[nodiscard]] BERTH_INLINE_FUNCTION int after(int d, int node) const {
    return node + 1 == wraps[d] ? 0 : node + 1;
  }
};

template <class K>
struct Rows : Job<K> {
  using Real = typename K::Real;
  using Value = typename K::Value;

  /// Writes the weights of the points from `first`, and the nodes where their windows start: in the
  /// grid, or else in their tile. Returns how many it took.
  [[nodiscard]] BERTH_INLINE_FUNCTION int stage(TeamMember const& member, int first, int last,
                                                bool in_grid) const {
    GridLayout const& grid = this->shape.grid;
    int const count = last - first < this->shape.batch ? last - first : this->shape.batch;
    int const rank = member.team_rank();
    if (rank >= count) return count;
    WindowPlacement<K> placed = this->place(first + rank);
    if (in_grid) {
      std::uint32_t tile = this->points.keys[first + rank];
      grid.by_planes.divide(tile);
      PerAxis<int> const corner = grid.template corner<K::dimensions>(tile);
      for (int d = 0; d < K::dimensions; ++d) placed.offsets[d] += corner[d] - grid.axes[d].margin;
    }
    scratch_at<PerAxis<int>>(member, this->shape.tags)[rank] = placed.offsets;
    this->template write_weights<Fill::whole>(this->record(member, rank), placed);
    return count;
  }

  /// Calls `visit(slot, i)` for this thread's share of the records and of the nodes along x.
  template <class Visit>
  BERTH_INLINE_FUNCTION void share(TeamMember const& member, int count, Visit const& visit) const {
    int const width = this->shape.grid.width;
    int const groups = member.team_size() / width;
    int const group = member.team_rank() / width;
    for (int slot = group < groups ? group : count; slot < count; slot += groups) {
      visit(slot, member.team_rank() - group * width);
    }
  }

  /// Calls `visit(index, weight)` for the cells of a window that lie at its node `i` along x. The
  /// weight is that of the other axes.
  template <class Visit>
  BERTH_INLINE_FUNCTION void walk(TeamMember const& member, CellArray const& array, int slot, int i,
                                  Visit const& visit) const {
    PerAxis<int> const start = scratch_at<PerAxis<int>>(member, this->shape.tags)[slot];
    int x = start[0] + i;
    BERTH_NO_UNROLL
    while (array.wraps[0] > 0 && x >= array.wraps[0]) x -= array.wraps[0];
    if (!array.has(0, x)) return;
    Real const* const record = this->record(member, slot);
    PerAxis<int> const& rows = this->shape.record.rows;
    if constexpr (K::dimensions == 1) {
      visit(std::int64_t{x}, Real{1});
    } else if constexpr (K::dimensions == 2) {
      walk_plane(array, x, start[1], 1, record + rows[1], visit);
    } else {
      BERTH_NO_UNROLL
      for (int k = 0, z = start[2]; k < this->shape.grid.width; ++k, z = array.after(2, z)) {
        if (!array.has(2, z)) continue;
        walk_plane(array, std::int64_t{z} * array.nodes[1] * array.nodes[0] + x, start[1],
                   record[rows[2] + k], record + rows[1], visit);
      }
    }
  }

  /// `index` is that of the cell in the plane's row 0, and `y` the window's first row.
  template <class Visit>
  BERTH_INLINE_FUNCTION void walk_plane(CellArray const& array, std::int64_t index, int y,
                                        Real outer, Real const* ys, Visit const& visit) const {
    int const width = this->shape.grid.width;
    std::int64_t const stride = array.nodes[0];
    if (!array.has(1, y) || !array.has(1, y + width - 1)) {
      BERTH_NO_UNROLL
      for (int j = 0; j < width; ++j, y = array.after(1, y)) {
        if (array.has(1, y)) visit(index + y * stride, outer * ys[j]);
      }
      return;
    }
    index += y * stride;
    for (int j = 0; j + 1 < width; j += 2, index += 2 * stride) {
      auto const weights = viewed_as<Cell<Real, 2> const>(ys + j);
      visit(index, outer * weights[0]);
      visit(index + stride, outer * weights[1]);
    }
    if (width % 2 != 0) visit(index, outer * ys[width - 1]);
  }

  /// Calls `add(index, value)` for all that the chunk's points give to `array`.
  template <class Add>
  BERTH_INLINE_FUNCTION void scatter(TeamMember const& member, Chunk chunk, CellArray const& array,
                                     bool in_grid, Add const& add) const {
    int const rank = member.team_rank();
    while (chunk.first < chunk.last) {
      int const count = stage(member, chunk.first, chunk.last, in_grid);
      if (rank < count) {
        this->strength_in(this->record(member, rank)) =
            this->in[this->points.order[chunk.first + rank]];
      }
      member.team_barrier();
      share(member, count, [&](int slot, int i) {
        Real* const record = this->record(member, slot);
        Value const across = this->strength_in(record) * record[this->shape.record.rows[0] + i];
        walk(member, array, slot, i,
             [&](std::int64_t index, Real weight) { add(index, across * weight); });
      });
      member.team_barrier();
      chunk.first += count;
    }
  }
};

/// Atomic and SortedAtomic.
template <class K>
struct Scatter : Rows<K> {
  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    this->scatter(member, this->chunk_of(member), CellArray::of_grid(this->shape.grid), true,
                  [&](std::int64_t index, typename K::Value const& value) {
                    add_to_grid(this->out + index, value);
                  });
  }
};

/// Subproblem.
template <class K>
struct ScatterByTiles : Rows<K> {
  using Value = typename K::Value;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    GridLayout const& grid = this->shape.grid;
    CellArray tile{.nodes = {1, 1, 1}, .wraps = {}};
    for (int d = 0; d < K::dimensions; ++d) tile.nodes[d] = grid.axes[d].tile + grid.width - 1;
    int const size = tile.nodes[0] * tile.nodes[1] * tile.nodes[2];
    auto* const cells = scratch_at<Value>(member, this->shape.extra);
    for (int i = member.team_rank(); i < size; i += member.team_size()) cells[i] = {};

    for (auto [first, last] = this->chunk_of(member); first < last;) {
      std::uint32_t const key = this->points.keys[first];
      int const end = this->points.find(key + 1, first, last);
      this->scatter(member, {first, end}, tile, false, [&](std::int64_t index, Value const& value) {
        add_parts(cells + static_cast<int>(index), value);
      });
      PerAxis<int> const corner = grid.template corner<K::dimensions>(key);
      for (int i = member.team_rank(); i < size; i += member.team_size()) {
        Value const sum = cells[i];
        if (is_zero(sum)) continue;
        cells[i] = {};
        int const row = i / tile.nodes[0];
        std::int64_t const index = grid.template index<K::dimensions>(
            {corner[0] + i % tile.nodes[0], corner[1] + row % tile.nodes[1],
             corner[2] + row / tile.nodes[1]});
        if (index >= 0) add_to_grid(this->out + index, sum);
      }
      first = end;
    }
  }
};

/// Has no atomics, and sums in an order that depends on nothing but the window's width.
template <class K>
struct Interpolate : Rows<K> {
  using Real = typename K::Real;
  using Value = typename K::Value;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    CellArray const array = CellArray::of_grid(this->shape.grid);
    int const width = this->shape.grid.width;
    int const rank = member.team_rank();
    auto* const sums = scratch_at<Value>(member, this->shape.extra);
    for (auto [first, last] = this->chunk_of(member); first < last;) {
      int const count = this->stage(member, first, last, true);
      member.team_barrier();
      this->share(member, count, [&](int slot, int i) {
        Value sum{};
        this->walk(member, array, slot, i, [&](std::int64_t index, Real weight) {
          sum += Value(this->in[index]) * weight;
        });
        sums[slot * width + i] = sum * this->record(member, slot)[this->shape.record.rows[0] + i];
      });
      member.team_barrier();
      if (rank < count) {
        Value total{};
        for (int i = 0; i < width; ++i) total += sums[rank * width + i];
        this->out[this->points.order[first + rank]] = total;
      }
      first += count;
    }
  }
};

}  // namespace berth::detail::spread
