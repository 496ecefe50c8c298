// Interpolation on a GPU of dense points in a volume, sorted for OutputDriven. It is the adjoint of
// Slide.
//
// The threads of a team hold as many planes of a tile's cross-section in registers as a window is
// wide, so a node is read once for all the points around it. For each point, the threads under its
// window leave their sums in scratch memory, and one thread adds those up.
#pragma once

#include <cstdint>

#include <berth/kernels/spread/slide.hpp>

namespace berth::detail::spread {

template <class J, int Depth>
struct SlideInterpolate : Sliding<J, Depth> {
  using Base = Sliding<J, Depth>;
  using K = typename J::Kind;
  using Real = typename K::Real;
  using Value = typename K::Value;
  using Plane = FixedArray<Value, Base::rows>;

  static_assert(J::outputs == 1 && K::dimensions == 3);

  /// The first of the threads under a window: along x, and along y in threads.
  struct Corner {
    std::uint8_t x;
    std::uint8_t y;
    std::uint8_t lines;  ///< How many there are along y.
  };

  /// A record begins with these, which every thread reads.
  struct alignas(16) Head {
    Real column[Depth];
    Corner corner;
  };

  struct Cursor : Base::Cursor {
    FixedArray<Plane, Depth> planes{};
    Plane ahead{};  ///< The next one, which is on its way from memory.
  };

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    Shape const& plan = this->shape;
    int const rank = member.team_rank();
    Cursor cursor{this->cursor_of(rank)};
    auto* const keys = scratch_at<std::uint32_t>(member, plan.tags);

    auto const [first, last] = this->chunk_of(member);
    restart(cursor, this->points.keys[first]);
    for (int begin = first; begin < last; begin += plan.batch) {
      int const count = last - begin < plan.batch ? last - begin : plan.batch;
      int const index = rank < count ? this->points.order[begin + rank] : 0;
      if (rank < count) keys[rank] = stage(this->record(member, rank), begin + rank);
      member.team_barrier();
      for (int from = 0; from < count; from += plan.summed_points) {
        int const to = count - from < plan.summed_points ? count : from + plan.summed_points;
        multiply(member, cursor, from, to);
        member.team_barrier();
        if (rank >= from && rank < to) {
          this->values.store(index, {total(member, rank, rank - from, begin + rank)});
        }
        member.team_barrier();
      }
    }
  }

 private:
  /// Returns the point's key.
  BERTH_INLINE_FUNCTION std::uint32_t stage(Real* record, int point) const {
    std::uint32_t const key = this->points.keys[point];
    Placement<Real> placed = this->points.template in_tile<K::dimensions>(point);
    int const x = placed.places[0];
    placed.places[0] = placed.places[K::last] = 0;
    this->template write_weights<Fill::inside>(record, placed);
    int const y = placed.places[1] / Base::rows;
    int const lines = (placed.places[1] + this->shape.grid.width - 1) / Base::rows - y + 1;
    viewed_as<Head>(record).corner = {static_cast<std::uint8_t>(x), static_cast<std::uint8_t>(y),
                                      static_cast<std::uint8_t>(lines)};
    return key;
  }

  /// Leaves this thread's sums for the records from `from` to `to`, without the weight along x.
  BERTH_INLINE_FUNCTION void multiply(TeamMember const& member, Cursor& cursor, int from,
                                      int to) const {
    Shape const& plan = this->shape;
    int const width = plan.grid.width;
    std::uint32_t const* const keys = scratch_at<std::uint32_t>(member, plan.tags);
    auto* sums = scratch_at<Value>(member, plan.extra);
    Real const* record = this->record(member, from);
    BERTH_NO_UNROLL
    for (int slot = from; slot < to;
         ++slot, record += plan.record.stride, sums += plan.sums_stride) {
      if (keys[slot] != cursor.key) advance(cursor, keys[slot]);
      Head const head = viewed_as<Head const>(record);
      auto const x = static_cast<unsigned>(cursor.x - head.corner.x);
      auto const line = static_cast<unsigned>(cursor.y / Base::rows - head.corner.y);
      if (x >= static_cast<unsigned>(width) || line >= head.corner.lines) continue;
      Plane across{};
      BERTH_UNROLL
      for (int i = 0; i < Depth; ++i) {
        for (int row = 0; row < Base::rows; ++row)
          across[row] += cursor.planes[i][row] * head.column[i];
      }
      auto const weights =
          viewed_as<Cell<Real, Base::rows> const>(record + plan.record.rows[1] + cursor.y);
      Value sum = across[0] * weights[0];
      for (int row = 1; row < Base::rows; ++row) sum += across[row] * weights[row];
      sums[line * static_cast<unsigned>(width) + x] = sum;
    }
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Value total(TeamMember const& member, int slot, int summed,
                                                  int point) const {
    Shape const& plan = this->shape;
    int const width = plan.grid.width;
    Real const* const record = this->record(member, slot);
    Corner const corner = viewed_as<Head const>(record).corner;
    Real const* const weights = record + plan.record.rows[0];
    Value const* const sums = scratch_at<Value>(member, plan.extra) + summed * plan.sums_stride;
    Value all{};
    BERTH_NO_UNROLL
    for (int i = 0; i < width; ++i) {
      Value column = sums[i];
      for (int line = 1; line < corner.lines; ++line) column += Value(sums[line * width + i]);
      all += column * weights[i];
    }
    // The threads also multiply some nodes next to the window, by zero.
    bool const finite = extend::is_finite(all[0]) && extend::is_finite(all[K::parts - 1]);
    return finite ? all : sum_alone(record, point);
  }

  /// Reads only the nodes of the window.
  [[nodiscard]] BERTH_FUNCTION __attribute__((noinline)) Value sum_alone(Real const* record,
                                                                         int point) const {
    GridLayout const& grid = this->shape.grid;
    PerAxis<int> const places = this->place(this->fetch(point, 0)).places;
    PerAxis<int> offsets = this->points.template in_tile<K::dimensions>(point).places;
    offsets[0] = offsets[K::last] = 0;
    Value sum{};
    BERTH_NO_UNROLL
    for (int n = 0; n < grid.width * grid.width * grid.width; ++n) {
      PerAxis<int> at{};
      Real weight = 1;
      int rest = n;
      BERTH_UNROLL
      for (int d = 0; d < K::dimensions; ++d, rest /= grid.width) {
        at[d] = places[d] + rest % grid.width;
        weight *= record[this->shape.record.rows[d] + offsets[d] + rest % grid.width];
      }
      std::int64_t const index = grid.template index<K::dimensions>(at, this->grids[0].strides);
      if (index >= 0) sum += Value(this->grids[0].nodes[index]) * weight;
    }
    return sum;
  }

  /// The plane at the cursor's place, which then moves on.
  BERTH_INLINE_FUNCTION Plane read(Cursor& cursor) const {
    int const node = this->shape.grid.axes[K::last].node(cursor.place++);
    Plane plane{};
    BERTH_UNROLL
    for (int row = 0; row < Base::rows; ++row) {
      if (node >= 0 && cursor.columns[row] != nullptr) {
        plane[row] = cursor.columns[row][node * this->grids[0].strides[K::last]];
      }
    }
    return plane;
  }

  BERTH_INLINE_FUNCTION void restart(Cursor& cursor, std::uint32_t key) const {
    this->enter(cursor, key);
    BERTH_UNROLL
    for (int i = 0; i < Depth; ++i) cursor.planes[i] = read(cursor);
    cursor.ahead = read(cursor);
  }

  BERTH_INLINE_FUNCTION void advance(Cursor& cursor, std::uint32_t key) const {
    if (key >= cursor.next_tile || key - cursor.key > Depth / 2) {
      restart(cursor, key);
      return;
    }
    BERTH_NO_UNROLL
    for (; cursor.key < key; ++cursor.key) {
      BERTH_UNROLL
      for (int i = 1; i < Depth; ++i) cursor.planes[i - 1] = cursor.planes[i];
      cursor.planes[Depth - 1] = cursor.ahead;
      cursor.ahead = read(cursor);
    }
  }
};

}  // namespace berth::detail::spread
