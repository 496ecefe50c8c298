// BlockGather on a GPU. The threads of a team hold a tile in their registers, go through its
// candidates in order, and store it. So the grid is written once, and never cleared.
#pragma once

#include <cstdint>

#include <berth/kernels/spread/records.hpp>
#include <berth/kernels/spread/sources.hpp>

namespace berth::detail::spread {

template <class J>
struct Gather : Records<J> {
  using K = typename J::Kind;
  using Real = typename K::Real;
  using Value = typename K::Value;
  static constexpr int depth = K::dimensions == 1 ? 1 : gather_depth;
  using Sums = Patch<K, depth>;

  Value* extras;
  bool adds;  ///< To what the grid holds.

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    Piece const piece = this->bins.piece(member.league_rank(), this->shape.chunk);
    Sources<K::dimensions> const sources(this->shape.grid, piece.tile);
    auto* const table = scratch_at<SourceEntry>(member, this->shape.extra);
    int const rank = member.team_rank();
    int const team = member.team_size();
    PerAxis<int> const mine = first_cell(rank);
    Sums patch;

    std::int64_t seen = 0;
    for (int first = 0; first < sources.size() && seen < piece.last; first += team) {
      Source const source =
          first + rank < sources.size() ? sources.at(first + rank, this->bins.starts) : Source{};
      table[rank] = {seen + member.team_scan(std::int64_t{source.size}) + source.size,
                     source.first + source.size, source.shift};
      member.team_barrier();
      std::int64_t const begin = seen > piece.first ? seen : piece.first;
      seen = table[team - 1].end;
      std::int64_t const end = seen < piece.last ? seen : piece.last;
      SourceEntry const* entry = table;
      for (std::int64_t batch = begin; batch < end; batch += team) {
        bool const any = batch + rank < end;
        while (any && entry->end <= batch + rank) ++entry;
        accumulate(member, patch, mine, stage(member, any, *entry, batch + rank));
      }
      member.team_barrier();
    }
    store(piece, sources.corner(), mine, patch);
  }

 private:
  /// For a thread without cells, one that lies outside the tile.
  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<int> first_cell(int rank) const {
    PerAxis<int> const& spans = this->shape.record.spans;
    if constexpr (K::dimensions == 1) return {rank, 0, 0};
    int const line = rank / spans[0];
    if constexpr (K::dimensions == 2) return {rank % spans[0], line * depth, 0};
    int const lines = spans[1] / Sums::rows;
    return {rank % spans[0], line % lines * Sums::rows, line / lines * depth};
  }

  /// Writes the records of the candidates that reach the tile, and returns how many they are.
  [[nodiscard]] BERTH_INLINE_FUNCTION int stage(TeamMember const& member, bool hit,
                                                SourceEntry const& entry,
                                                std::int64_t candidate) const {
    GridLayout const& grid = this->shape.grid;
    Placement<Real> placed;
    int index = 0;
    if (hit) {
      int const point = entry.last - static_cast<int>(entry.end - candidate);
      placed = this->points.template in_tile<K::dimensions>(point);
      index = this->points.order[point];
      BERTH_UNROLL
      for (int d = 0; d < K::dimensions; ++d) {
        placed.places[d] += entry.shift[d];
        hit = hit && reaches(placed.places[d], grid.width, grid.axes[d]);
      }
    }
    Value const strength = hit ? this->values.load(index)[0] : Value{};
    int const slot = member.team_scan(hit ? 1 : 0);  // A barrier: the last batch has been read.
    if (hit) {
      Real* const record = this->record(member, slot);
      this->template write_weights<Fill::clipped>(record, placed);
      this->strength_in(record) = strength;
    }
    int* const count = scratch_at<int>(member, this->shape.tags);
    if (member.team_rank() == member.team_size() - 1) *count = slot + (hit ? 1 : 0);
    member.team_barrier();
    return *count;
  }

  BERTH_INLINE_FUNCTION void accumulate(TeamMember const& member, Sums& patch,
                                        PerAxis<int> const& mine, int count) const {
    RecordLayout const& layout = this->shape.record;
    if (mine[K::last] >= layout.spans[K::last]) return;
    Real* record = this->record(member, 0);
    BERTH_NO_UNROLL
    for (int i = 0; i < count; ++i, record += layout.stride) {
      FixedArray<Real, gather_depth, 16> column{};
      if constexpr (K::dimensions > 1) column = viewed_as<decltype(column)>(record + mine[K::last]);
      patch.add(Value(this->strength_in(record)), record + (layout.rows[0] + mine[0]),
                record + (layout.rows[1] + mine[1]), column.items);
    }
  }

  BERTH_INLINE_FUNCTION void store(Piece const& piece, PerAxis<int> const& corner,
                                   PerAxis<int> const& mine, Sums const& patch) const {
    GridLayout const& grid = this->shape.grid;
    AxisLayout const& last = grid.axes[K::last];
    bool const extra = piece.extra >= 0;
    Value* const target =
        extra ? extras + std::int64_t{piece.extra} * grid.tile_cells() : this->grids[0].nodes;
    // An extra has only the tile's cells. A step along the last axis skips `stride` cells.
    std::int64_t stride = extra ? 1 : this->grids[0].strides[K::last];
    for (int d = 0; d < K::last && extra; ++d) stride *= grid.axes[d].tile;
    int const origin = corner[K::last] - last.margin;
    int const from = -origin - mine[K::last];
    int const to =
        (last.nodes - origin < last.tile ? last.nodes - origin : last.tile) - mine[K::last];
    BERTH_UNROLL
    for (int row = 0; row < Sums::rows; ++row) {
      std::int64_t across =
          owned_index<K::last>(grid, corner, {mine[0], mine[1] + row, 0}, this->grids[0].strides);
      if (across < 0) continue;
      if (extra && K::dimensions > 1) {
        across = mine[0] + (K::dimensions == 3 ? (mine[1] + row) * grid.axes[0].tile : 0);
      }
      across += stride * (mine[K::last] + (extra ? 0 : origin));
      BERTH_UNROLL
      for (int i = 0; i < depth; ++i, across += stride) {
        if (i >= from && i < to) write(target[across], patch.sums[i][row], extra);
      }
    }
  }

  BERTH_INLINE_FUNCTION void write(Value& cell, Value sum, bool extra) const {
    if (adds && !extra) sum += Value(cell);
    cell = sum;
  }
};

}  // namespace berth::detail::spread
