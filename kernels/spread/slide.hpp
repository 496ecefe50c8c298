// OutputDriven on a GPU.
//
// The threads of a team own the cells of a tile's cross-section and its halo, and hold as many
// planes of it in registers as a window is wide. The points come plane by plane along the last
// axis. A plane that they have left is added to the grid, and the others move up.
//
// A team takes a fixed number of consecutive points, whichever tiles they are in. So crowded tiles
// are split, empty ones cost nothing, and all teams have the same work.
//
// BlockGather in colours does the same with its segments; see colours.hpp.
#pragma once

#include <concepts>
#include <cstdint>

#include <berth/kernels/spread/records.hpp>

namespace berth::detail::spread {

/// Where the threads of a sliding team are in the grid.
template <class J, int Depth>
struct Sliding : Records<J> {
  using K = typename J::Kind;
  static constexpr int rows = Patch<K, Depth>::rows;

  struct Cursor {
    int x = 0;  ///< In the cross-section.
    int y = 0;
    std::uint32_t key = 0;                           ///< Of the points that the first plane is for.
    std::uint32_t next_tile = 0;                     ///< The first key after this tile's.
    int place = 0;                                   ///< Of the next plane to be added or read.
    FixedArray<typename K::Value*, rows> columns{};  ///< In the grid's first plane; null for none.
  };

  [[nodiscard]] BERTH_INLINE_FUNCTION Cursor cursor_of(int rank) const {
    if constexpr (K::dimensions < 3) return {.x = rank};
    int const row = this->shape.record.spans[0];
    return {.x = rank % row, .y = rank / row * rows};
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool owns_cells(Cursor const& cursor) const {
    RecordLayout const& layout = this->shape.record;
    return K::dimensions == 3 ? cursor.y < layout.spans[1] : cursor.x < layout.spans[0];
  }

  BERTH_INLINE_FUNCTION void enter(Cursor& cursor, std::uint32_t key) const {
    GridLayout const& grid = this->shape.grid;
    constexpr int across = K::dimensions == 3 ? 2 : 1;  // The axes of the cross-section.
    std::uint32_t tile = key;
    std::uint32_t const plane = K::dimensions == 1 ? 0 : grid.by_planes.divide(tile);
    PerAxis<int> const corner = grid.template corner<K::dimensions>(tile);
    cursor.key = key;
    cursor.next_tile = key - plane + static_cast<std::uint32_t>(grid.planes);
    cursor.place = corner[K::last] + static_cast<int>(plane);
    BERTH_UNROLL
    for (int row = 0; row < rows; ++row) {
      std::int64_t const index = grid.template index<across>(
          {corner[0] + cursor.x, corner[1] + cursor.y + row, 0}, this->grids[0].strides);
      cursor.columns[row] =
          index >= 0 && owns_cells(cursor) ? this->grids[0].nodes + index : nullptr;
    }
  }
};

/// For OutputDriven, a team has neither a segment nor a carry.
struct Uncoloured {};

/// For BlockGather in colours, each team has one of both, and no other team adds to its planes.
template <class Value>
struct Coloured {
  Segment const* segments;
  Value* carries;
};

/// The two forms are kernels of their own, since a segment would cost OutputDriven registers.
template <class J, int Depth, class Form = Uncoloured>
struct Slide : Sliding<J, Depth> {
  using K = typename J::Kind;
  using Real = typename K::Real;
  using Value = typename K::Value;
  using Sums = Patch<K, Depth>;

  /// A record begins with these, which every thread reads.
  struct alignas(16) Head {
    Real column[K::dimensions == 1 ? 2 : Depth];
    Value strength;
  };

  struct Cursor : Sliding<J, Depth>::Cursor {
    Sums patch{};
  };

  static constexpr bool coloured = !std::same_as<Form, Uncoloured>;

  Form form{};

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    constexpr std::uint32_t no_key = ~0U;
    Shape const& plan = this->shape;
    RecordLayout const& layout = plan.record;
    int const rank = member.team_rank();
    Cursor cursor{this->cursor_of(rank)};
    // Threads beyond the cross-section work along, and add nothing to the grid.
    int const x = layout.rows[0] + (this->owns_cells(cursor) ? cursor.x : 0);
    int const y = layout.rows[1] + (this->owns_cells(cursor) ? cursor.y : 0);
    auto* const keys = scratch_at<std::uint32_t>(member, plan.tags);

    auto const [first, last] = points_of(member);
    this->enter(cursor, this->points.keys[first]);
    for (int begin = first; begin < last; begin += plan.batch) {
      int const count = last - begin < plan.batch ? last - begin : plan.batch;
      if (rank < count) keys[rank] = stage(this->record(member, rank), begin + rank);
      if (rank == 0) keys[count] = no_key;
      member.team_barrier();

      Real const* record = this->record(member, 0);
      std::uint32_t const* next = keys;
      for (std::uint32_t key = *next; key != no_key;) {
        if (key != cursor.key) advance(cursor, key);
        BERTH_NO_UNROLL
        do {
          key = *++next;
          Head const head = viewed_as<Head const>(record);
          cursor.patch.add(head.strength, record + x, record + y, head.column);
          record += layout.stride;
        } while (key == cursor.key);
      }
      member.team_barrier();
    }
    if constexpr (coloured) {
      store_carry(cursor, member.league_rank());
    } else {
      release(cursor, plan.grid.width);
    }
  }

 private:
  [[nodiscard]] BERTH_INLINE_FUNCTION Chunk points_of(TeamMember const& member) const {
    if constexpr (coloured) {
      return form.segments[member.league_rank()].points;
    } else {
      return this->chunk_of(member);
    }
  }

  /// Returns the point's key.
  BERTH_INLINE_FUNCTION std::uint32_t stage(Real* record, int point) const {
    std::uint32_t const key = this->points.keys[point];
    Placement<Real> placed = this->points.template in_tile<K::dimensions>(point);
    Value const strength = this->values.load(this->points.order[point])[0];
    if constexpr (K::dimensions > 1) placed.places[K::last] = 0;
    this->template write_weights<Fill::inside>(record, placed);
    this->strength_in(record) = strength;
    return key;
  }

  BERTH_INLINE_FUNCTION void advance(Cursor& cursor, std::uint32_t key) const {
    auto const width = static_cast<std::uint32_t>(this->shape.grid.width);
    bool const near = K::dimensions > 1 && key < cursor.next_tile && key - cursor.key <= width;
    release(cursor, static_cast<int>(near ? key - cursor.key : width));
    cursor.key = key;
    if (!near) this->enter(cursor, key);
  }

  /// Adds the first `planes` to the grid.
  BERTH_INLINE_FUNCTION void release(Cursor& cursor, int planes) const {
    GridLayout const& grid = this->shape.grid;
    auto& sums = cursor.patch.sums;
    std::int64_t const stride = this->grids[0].strides[K::last];
    BERTH_NO_UNROLL
    for (int left = K::dimensions == 1 ? 1 : planes; left > 0; --left) {
      int const node = K::dimensions == 1 ? 0 : grid.axes[K::last].node(cursor.place++);
      add_plane(cursor, node, stride);
      BERTH_UNROLL
      for (int i = 1; i < Depth; ++i) sums[i - 1] = sums[i];
      sums[Depth - 1] = {};
    }
  }

  /// Adds the first plane to the grid's plane `node`, which is negative if there is none.
  BERTH_INLINE_FUNCTION void add_plane(Cursor const& cursor, int node, std::int64_t stride) const {
    auto const& plane = cursor.patch.sums[0];
    auto const each_cell = [&](auto const& visit) {
      BERTH_UNROLL
      for (int row = 0; row < Sums::rows; ++row) {
        if (node >= 0 && cursor.columns[row] != nullptr && !is_zero(plane[row])) {
          visit(cursor.columns[row] + node * stride, row);
        }
      }
    };
    if constexpr (coloured) {
      // Unlike an atomic addition, a plain one waits for memory, so the next plane is called for.
      bool const has_next = node >= 0 && node + 1 < this->shape.grid.axes[K::last].nodes;
      BERTH_UNROLL
      for (int row = 0; row < Sums::rows; ++row) {
        if (has_next && cursor.columns[row] != nullptr) {
          prefetch(cursor.columns[row] + (node + 1) * stride);
        }
      }
      FixedArray<Value, Sums::rows> before{};
      each_cell([&](Value const* cell, int row) { before[row] = *cell; });
      each_cell([&](Value* cell, int row) {
        before[row] += plane[row];
        *cell = before[row];
      });
    } else {
      each_cell([&](Value* cell, int row) { add_to_grid(cell, plane[row]); });
    }
  }

  BERTH_INLINE_FUNCTION void store_carry(Cursor const& cursor, int segment) const {
    if (!this->owns_cells(cursor)) return;
    PerAxis<int> const& spans = this->shape.record.spans;
    int const width = this->shape.grid.width;
    int const plane = spans[0] * (K::dimensions == 3 ? spans[1] : 1);
    // A round's carries have fewer than 2^31 cells.
    int const first = segment * width * plane + cursor.y * spans[0] + cursor.x;
    int slot = cursor.place % width;
    BERTH_UNROLL
    for (int i = 0; i < Depth; ++i, slot = slot + 1 < width ? slot + 1 : 0) {
      for (int row = 0; row < Sums::rows; ++row) {
        int const cell = first + slot * plane + row * spans[0];
        if (i < width) form.carries[cell] = cursor.patch.sums[i][row];
      }
    }
  }
};

}  // namespace berth::detail::spread
