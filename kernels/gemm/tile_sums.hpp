// A tile's sums on their way from a team's scratch to C.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/kernels/gemm/copies.hpp>
#include <berth/kernels/gemm/product.hpp>
#include <berth/kernels/gemm/tiles.hpp>
#include <berth/kernels/gemm/work.hpp>

namespace berth::detail::gemm {

/// One member's view of the sums in scratch: `Slices` column-major tiles, which are yet to be added
/// up.
template <class Real, int Rows, int Columns, int Slices, int Members>
class TileSums {
 public:
  static constexpr int pitch = Rows + sums_padding(sizeof(Real));

  BERTH_INLINE_FUNCTION TileSums(Real* scratch, int rank) : scratch_(scratch), rank_(rank) {}

  /// Adds up the parts of a split tile, and returns whether this team now has the total. Each team
  /// leaves its sums in the workspace. The last of a group to do so adds the group's, in the order
  /// of k, and goes on to the next level of the tree. So the bits do not depend on who is last.
  [[nodiscard]] BERTH_INLINE_FUNCTION bool add_parts(TeamMember const& member, TeamWork const& work,
                                                     Split const& split,
                                                     extend::TeamWorkspace const& workspace) const {
    int const first_slot = work.split_tile * split.parts;
    auto* const slots =
        static_cast<Packet<Real>*>(workspace.memory()) + std::int64_t{first_slot} * size;
    int own = work.part;
    BERTH_NO_UNROLL
    for (int stride = 1; stride < split.parts; stride *= split.fan_in) {
      int const first = own - own % (stride * split.fan_in);
      int const count = std::min((split.parts - first - 1) / stride + 1, split.fan_in);
      if (count == 1) continue;
      store(slots + std::int64_t{own} * size);
      // No other group, on any level, has the same second part.
      if (!workspace.arrives_last(member, first_slot + first + stride, count)) return false;
      gather(slots + std::int64_t{first} * size, stride * size, count);
      member.team_barrier();
      own = first;
    }
    return true;
  }

  BERTH_INLINE_FUNCTION void write(Product<Real> const& product, TeamWork const& work) const {
    int const row = rank_ % lanes * packet;
    int const begin = work.own_row - work.row - row;
    int const end = product.left.lines - work.row - row;
    int const columns = std::min(product.right.lines - work.column, Columns);
    bool const whole = begin <= 0 && end >= packet && in_packets(product.c + work.row, product.ldc);
    Real* const first = product.c + (std::int64_t{work.column} * product.ldc + work.row + row);
    BERTH_NO_UNROLL
    for (int column = work.own_column - work.column + rank_ / lanes; column < columns;
         column += at_once) {
      update(product.beta, first + std::int64_t{column} * product.ldc, sum_at(column), whole, begin,
             end);
    }
  }

 private:
  static constexpr int packet = Packet<Real>::size;
  static constexpr int size = Rows * Columns / packet;  ///< Of a slot in the workspace, in packets.
  static constexpr int lanes = Rows / packet;           ///< The members that share a column.
  static constexpr int at_once = Members / lanes;  ///< The columns that the team takes at a time.

  static BERTH_INLINE_FUNCTION void add(Packet<Real>& sum, Packet<Real> const& more) {
    BERTH_UNROLL
    for (int i = 0; i < packet; ++i) sum.at[i] += more.at[i];
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION int offset(int column) const {
    return column * pitch + rank_ % lanes * packet;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Packet<Real> sum_at(int column) const {
    Packet<Real> sum = load_packet(scratch_ + offset(column));
    BERTH_UNROLL
    for (int slice = 1; slice < Slices; ++slice) {
      add(sum, load_packet(scratch_ + offset(slice * Columns + column)));
    }
    return sum;
  }

  BERTH_INLINE_FUNCTION void store(Packet<Real>* slot) const {
    BERTH_NO_UNROLL
    for (int column = rank_ / lanes; column < Columns; column += at_once) {
      slot[column * lanes + rank_ % lanes] = sum_at(column);
    }
  }

  /// Replaces the sums by those of `count` slots that are `distance` packets apart. One team reads
  /// all this, so each member has many loads under way. A tile that is too small to occupy all
  /// members deals the slots out to several slices.
  BERTH_INLINE_FUNCTION void gather(Packet<Real> const* slots, int distance, int count) const {
    constexpr int slices = std::clamp(at_once / Columns, 1, Slices);
    constexpr int wide = std::clamp(Columns / at_once, 1, 4);
    constexpr int deep = 16 / wide;
    static_assert(Columns < at_once || Columns % (wide * at_once) == 0);
    int column = rank_ / lanes;
    BERTH_NO_UNROLL
    for (; column < slices * Columns; column += wide * at_once) {
      auto const* const first = slots + (column % Columns * lanes + rank_ % lanes);
      Packet<Real> total[wide] = {};
      BERTH_NO_UNROLL
      for (int slot = column / Columns; slot < count; slot += slices * deep) {
        Packet<Real> loaded[deep * wide] = {};
        BERTH_UNROLL
        for (int i = 0; i < deep * wide; ++i) {
          int const each = slot + i / wide * slices;
          int const at = each * distance + i % wide * at_once * lanes;
          if (each < count) loaded[i] = first[at];
        }
        BERTH_UNROLL
        for (int i = 0; i < deep * wide; ++i) add(total[i % wide], loaded[i]);
      }
      BERTH_UNROLL
      for (int i = 0; i < wide; ++i) {
        store_packet(scratch_ + offset(column + i * at_once), total[i]);
      }
    }
    for (; column < Slices * Columns; column += at_once) {
      store_packet(scratch_ + offset(column), Packet<Real>{});
    }
  }

  /// Writes a `whole` packet of C at once, or else its elements `[begin, end)`.
  static BERTH_INLINE_FUNCTION void update(Real beta, Real* c, Packet<Real> sum, bool whole,
                                           int begin, int end) {
    Packet<Real> old{};
    if (beta != 0 && whole) {
      old = load_packet(c);
    } else if (beta != 0) {
      BERTH_UNROLL
      for (int i = 0; i < packet; ++i) old.at[i] = i >= begin && i < end ? c[i] : 0;
    }
    BERTH_UNROLL
    for (int i = 0; i < packet; ++i) {
      sum.at[i] = multiply_add(beta, old.at[i], sum.at[i]);
      if (!whole && i >= begin && i < end) c[i] = sum.at[i];
    }
    if (whole) store_packet(c, sum);
  }

  Real* scratch_;
  int rank_;
};

}  // namespace berth::detail::gemm
