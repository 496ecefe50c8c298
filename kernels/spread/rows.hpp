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
  Strides strides;

  static BERTH_INLINE_FUNCTION CellArray of_grid(GridLayout const& grid, Strides const& strides) {
    CellArray array{{}, {}, strides};
    for (int d = 0; d < 3; ++d) {
      array.nodes[d] = grid.axes[d].nodes;
      array.wraps[d] = grid.axes[d].periodic() ? grid.axes[d].nodes : 0;
    }
    return array;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION NodeWalk from(int d, int node) const {
    return {node, nodes[d], wraps[d]};
  }
};

template <class J>
struct Rows : Records<J> {
  using K = typename J::Kind;
  using Real = typename K::Real;
  using Value = typename K::Value;

  [[nodiscard]] BERTH_INLINE_FUNCTION int batch_size(Chunk chunk) const {
    int const left = chunk.last - chunk.first;
    return left < this->shape.batch ? left : this->shape.batch;
  }

  /// With the nodes where the point's window starts, in place of its places.
  [[nodiscard]] BERTH_INLINE_FUNCTION Placement<Real> on_nodes(int point, int index) const {
    GridLayout const& grid = this->shape.grid;
    Placement<Real> placed = this->place(this->fetch(point, index));
    for (int d = 0; d < K::dimensions; ++d) placed.places[d] -= grid.axes[d].margin;
    return placed;
  }

  /// Writes this thread's record, and the cell where its window starts.
  BERTH_INLINE_FUNCTION void stage(TeamMember const& member, Placement<Real> const& placed,
                                   int output) const {
    int const rank = member.team_rank();
    scratch_at<PerAxis<int>>(member, this->shape.tags)[rank] = placed.places;
    this->template write_weights<Fill::whole>(this->record(member, rank), placed, output);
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
    if (!array.from(0, x).in_grid()) return;
    Real const* const record = this->record(member, slot);
    PerAxis<int> const& rows = this->shape.record.rows;
    if (Records<J>::is_padding(record[rows[0] + i])) return;
    auto const unless_padding = [&](std::int64_t index, Real weight) {
      if (!Records<J>::is_padding(weight)) visit(index, weight);
    };
    std::int64_t const column = x * array.strides[0];
    if constexpr (K::dimensions == 1) {
      visit(column, Real{1});
    } else if constexpr (K::dimensions == 2) {
      walk_plane(array, column, start[1], 1, record + rows[1], unless_padding);
    } else {
      NodeWalk z = array.from(2, start[2]);
      BERTH_NO_UNROLL
      for (int k = 0; k < this->shape.grid.width; ++k, z.advance()) {
        if (!z.in_grid()) continue;
        walk_plane(array, column + z.node * array.strides[2], start[1], record[rows[2] + k],
                   record + rows[1], unless_padding);
      }
    }
  }

  /// `index` is that of the cell in the plane's row 0, and `y` the window's first row.
  template <class Visit>
  BERTH_INLINE_FUNCTION void walk_plane(CellArray const& array, std::int64_t index, int y,
                                        Real outer, Real const* ys, Visit const& visit) const {
    int const width = this->shape.grid.width;
    std::int64_t const stride = array.strides[1];
    NodeWalk row = array.from(1, y);
    if (!row.in_grid() || !array.from(1, y + width - 1).in_grid()) {
      BERTH_NO_UNROLL
      for (int j = 0; j < width; ++j, row.advance()) {
        if (row.in_grid()) visit(index + row.node * stride, outer * ys[j]);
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

  /// The first `count` threads have a point. Calls `add(index, value)` for all that one component
  /// of those gives to `array`.
  template <class Add>
  BERTH_INLINE_FUNCTION void scatter(TeamMember const& member, int count,
                                     Placement<Real> const& placed, Value const& strength,
                                     int component, CellArray const& array, Add const& add) const {
    if (member.team_rank() < count) {
      stage(member, placed, component);
      this->strength_in(this->record(member, member.team_rank())) = strength;
    }
    member.team_barrier();
    share(member, count, [&](int slot, int i) {
      Real* const record = this->record(member, slot);
      Value const across = this->strength_in(record) * record[this->shape.record.rows[0] + i];
      walk(member, array, slot, i,
           [&](std::int64_t index, Real weight) { add(index, across * weight); });
    });
    member.team_barrier();
  }
};

/// Atomic and SortedAtomic.
template <class J>
struct Scatter : Rows<J> {
  using Value = typename J::Kind::Value;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    for (Chunk chunk = this->chunk_of(member); chunk.first < chunk.last;) {
      int const count = this->batch_size(chunk);
      Placement<typename J::Kind::Real> placed;
      FixedArray<Value, J::components> strengths{};
      if (member.team_rank() < count) {
        int const index = this->points.index(chunk.first + member.team_rank());
        strengths = this->values.load(index);
        placed = this->on_nodes(chunk.first + member.team_rank(), index);
      }
      BERTH_NO_UNROLL
      for (int c = 0; c < J::components; ++c) {
        GridRef<Value> const& grid = this->grids[c];
        this->scatter(member, count, placed, strengths[c], c,
                      CellArray::of_grid(this->shape.grid, grid.strides),
                      [&](std::int64_t index, Value const& value) {
                        add_to_grid(grid.nodes + index, value);
                      });
      }
      chunk.first += count;
    }
  }
};

/// Subproblem, for windows of any width.
template <class J>
struct ScatterByTiles : Rows<J> {
  using K = typename J::Kind;
  using Value = typename K::Value;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    GridLayout const& grid = this->shape.grid;
    CellArray tile{.nodes = {1, 1, 1}, .wraps = {}, .strides = {}};
    for (int d = 0; d < K::dimensions; ++d) tile.nodes[d] = grid.axes[d].tile + grid.width - 1;
    tile.strides = {1, tile.nodes[0], std::int64_t{tile.nodes[0]} * tile.nodes[1]};
    int const size = tile.nodes[0] * tile.nodes[1] * tile.nodes[2];
    auto* const cells = scratch_at<Value>(member, this->shape.extra);
    for (int i = member.team_rank(); i < size; i += member.team_size()) cells[i] = {};

    for (auto [first, last] = this->chunk_of(member); first < last;) {
      std::uint32_t const key = this->points.keys[first];
      int const end = find_key(this->points.keys, key + 1, first, last);
      add_to_tile(member, {first, end}, tile, cells);
      PerAxis<int> const corner = grid.template corner<K::dimensions>(key);
      for (int i = member.team_rank(); i < size; i += member.team_size()) {
        Value const sum = cells[i];
        if (is_zero(sum)) continue;
        cells[i] = {};
        int const row = i / tile.nodes[0];
        std::int64_t const index = grid.template index<K::dimensions>(
            {corner[0] + i % tile.nodes[0], corner[1] + row % tile.nodes[1],
             corner[2] + row / tile.nodes[1]},
            this->grids[0].strides);
        if (index >= 0) add_to_grid(this->grids[0].nodes + index, sum);
      }
      first = end;
    }
  }

 private:
  BERTH_INLINE_FUNCTION void add_to_tile(TeamMember const& member, Chunk chunk,
                                         CellArray const& tile, Value* cells) const {
    while (chunk.first < chunk.last) {
      int const count = this->batch_size(chunk);
      Placement<typename K::Real> placed;
      Value strength{};
      if (int const point = chunk.first + member.team_rank(); member.team_rank() < count) {
        placed = this->points.template in_tile<K::dimensions>(point);
        strength = this->values.load(this->points.index(point))[0];
      }
      this->scatter(member, count, placed, strength, 0, tile,
                    [&](std::int64_t index, Value const& value) {
                      add_parts(cells + static_cast<int>(index), value);
                    });
      chunk.first += count;
    }
  }
};

/// Has no atomics, and sums in an order that depends on nothing but the window's width.
template <class J>
struct Interpolate : Rows<J> {
  using Real = typename J::Kind::Real;
  using Value = typename J::Kind::Value;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    int const rank = member.team_rank();
    for (Chunk chunk = this->chunk_of(member); chunk.first < chunk.last;) {
      int const count = this->batch_size(chunk);
      int const index = rank < count ? this->points.index(chunk.first + rank) : 0;
      Placement<Real> placed;
      if (rank < count) placed = this->on_nodes(chunk.first + rank, index);
      FixedArray<Value, J::outputs> totals;
      BERTH_NO_UNROLL
      for (int output = 0; output < J::outputs; ++output) {
        if (rank < count) this->stage(member, placed, output);
        totals[output] = sum(member, count, this->grids[output / (J::outputs / J::components)]);
      }
      if (rank < count) this->values.store(index, totals);
      chunk.first += count;
    }
  }

 private:
  /// Under the window of this thread's record.
  [[nodiscard]] BERTH_INLINE_FUNCTION Value sum(TeamMember const& member, int count,
                                                GridRef<Value> const& grid) const {
    CellArray const array = CellArray::of_grid(this->shape.grid, grid.strides);
    int const width = this->shape.grid.width;
    auto* const sums = scratch_at<Value>(member, this->shape.extra);
    member.team_barrier();
    this->share(member, count, [&](int slot, int i) {
      Value column{};
      if (J::Kind::dimensions < 3 || J::Windows::padded ||
          !sum_inside(member, array, grid.nodes, slot, i, column)) {
        this->walk(member, array, slot, i, [&](std::int64_t index, Real weight) {
          column += Value(grid.nodes[index]) * weight;
        });
      }
      sums[slot * width + i] = column * this->record(member, slot)[this->shape.record.rows[0] + i];
    });
    member.team_barrier();
    Value total{};
    if (int const rank = member.team_rank(); rank < count) {
      for (int i = 0; i < width; ++i) total += sums[rank * width + i];
    }
    return total;
  }

  /// As `walk`, for a window in a volume that does not touch its edges; else it returns false. It
  /// has several rows on their way from memory at a time.
  BERTH_INLINE_FUNCTION bool sum_inside(TeamMember const& member, CellArray const& array,
                                        Value const* nodes, int slot, int i, Value& sum) const {
    constexpr int at_once = 6;
    int const width = this->shape.grid.width;
    PerAxis<int> const start = scratch_at<PerAxis<int>>(member, this->shape.tags)[slot];
    nodes += i * array.strides[0];
    BERTH_UNROLL
    for (int d = 0; d < 3; ++d) {
      if (start[d] < 0 || start[d] > array.nodes[d] - width) return false;
      nodes += start[d] * array.strides[d];
    }
    Real const* const record = this->record(member, slot);
    PerAxis<int> const& rows = this->shape.record.rows;
    BERTH_NO_UNROLL
    for (int k = 0; k < width; ++k, nodes += array.strides[2]) {
      Value plane{};
      BERTH_NO_UNROLL
      for (int first = 0; first < width; first += at_once) {
        FixedArray<Value, at_once> read;
        BERTH_UNROLL
        for (int j = 0; j < at_once; ++j) {
          if (first + j < width) read[j] = nodes[(first + j) * array.strides[1]];
        }
        BERTH_UNROLL
        for (int j = 0; j < at_once; j += 2) {
          if (first + j >= width) continue;
          auto const weights = viewed_as<Cell<Real, 2> const>(record + rows[1] + first + j);
          plane += read[j] * weights[0];
          if (first + j + 1 < width) plane += read[j + 1] * weights[1];
        }
      }
      sum += plane * record[rows[2] + k];
    }
    return true;
  }
};

}  // namespace berth::detail::spread
