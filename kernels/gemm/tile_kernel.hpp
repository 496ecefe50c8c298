// The product on a GPU: a team computes one tile of C, with the sums in its members' registers.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/kernels/gemm/slab_loader.hpp>
#include <berth/kernels/gemm/sums.hpp>
#include <berth/kernels/gemm/tiles.hpp>

namespace berth::detail::gemm {

template <class Real, int Rows, int Columns, int Depth, int MemberRows, int MemberColumns,
          int Slices>
struct TileKernel {
  Product<Real> product;
  int stages;  ///< 3 to 5.
  int band;    ///< Teams go across this many columns of tiles before they go down.

  BERTH_INLINE_FUNCTION void operator()(TeamMember const& member) const {
    auto* const scratch = static_cast<Real*>(member.team_shmem().get_shmem(0));
    TileOrigin const origin = origin_of(member.league_rank());
    // The remainder changes nothing, but tells the compiler the range.
    auto const rank = static_cast<int>(static_cast<unsigned>(member.team_rank()) % members);
    MySums sums{};
    if (product.k > 0) accumulate(member, rank, origin, scratch, sums);
    // The sums go through scratch memory, where the slices' parts can be added, and from where a
    // short loop writes C in whole cache lines.
    store_to_scratch(sums, rank, scratch);
    member.team_barrier();
    write(origin, rank, scratch);
  }

 private:
  static constexpr int packet = Packet<Real>::size;
  static constexpr int members_down = Rows / MemberRows;
  static constexpr int members_across = Columns / MemberColumns;
  static constexpr int members = members_down * members_across * Slices;
  static constexpr int steps = Depth / Slices;
  static constexpr int pitch = Rows + Columns + step_padding;
  static constexpr int slab_size = Depth * pitch;
  static_assert(members_down % 8 == 0 && members_across % 4 == 0 && steps % 8 == 0);

  using MySums =
      Sums<Real, MemberRows, MemberColumns, members_down * packet, members_across * packet>;

  /// A tile that would cross C's edge moves back, so that it is copied without checks. It then
  /// leaves the rows and columns before `own_row` and `own_column` to its neighbours.
  struct TileOrigin {
    int row;
    int column;
    int own_row;
    int own_column;
  };

  /// Where a thread works: the row and column in the tile at which its group of 32 threads begins,
  /// its slice of k, and its lane in the group.
  struct ThreadPosition {
    int row;
    int column;
    int slice;
    int lane;
  };

  [[nodiscard]] BERTH_INLINE_FUNCTION TileOrigin origin_of(int team) const {
    int const down = (product.left.lines - 1) / Rows + 1;
    int const across = (product.right.lines - 1) / Columns + 1;
    int const first = team / down / band * band;
    int const width = across - first < band ? across - first : band;
    int const within = team - first * down;
    int const row = within / width * Rows;
    int const column = (first + within % width) * Columns;
    return {std::max(std::min(row, product.left.lines - Rows), 0),
            std::max(std::min(column, product.right.lines - Columns), 0), row, column};
  }

  static BERTH_INLINE_FUNCTION ThreadPosition position_of(int rank) {
    int const group = rank % (members / Slices) / 32;
    return {group % (members_down / 8) * 8 * packet, group / (members_down / 8) * 4 * packet,
            rank / (members / Slices), rank % 32};
  }

  /// Slabs are copied `stages - 1` ahead of the arithmetic, and steps are read one ahead. So a
  /// barrier waits for two slabs: the last step of one reads the first of the next.
  BERTH_INLINE_FUNCTION void accumulate(TeamMember const& member, int rank, TileOrigin origin,
                                        Real* scratch, MySums& sums) const {
    SlabLoader<Real, Rows, Depth, pitch, members> left(product.left, origin.row, rank);
    SlabLoader<Real, Columns, Depth, pitch, members> right(product.right, origin.column, rank);
    int left_to_copy = product.k;
    auto const copy = [&](int slab) {
      if (left_to_copy > 0) {
        left.copy(scratch + slab, product.k - left_to_copy, left_to_copy);
        right.copy(scratch + (slab + Rows), product.k - left_to_copy, left_to_copy);
        left_to_copy -= Depth;
      }
      end_copy_group();
    };
    int const last = (stages - 1) * slab_size;
    BERTH_NO_UNROLL
    for (int slab = 0; slab < last; slab += slab_size) copy(slab);

    using Step = StepFor<MySums>;
    constexpr int stride = Step::depth * pitch;
    ThreadPosition const position = position_of(rank);
    Real const* const slice = scratch + position.slice * steps * pitch;
    Real const* const rows = slice + (position.row + Step::left_of(position.lane, pitch));
    Real const* const columns =
        slice + (Rows + position.column + Step::right_of(position.lane, pitch));
    await_copies(stages - 3);
    member.team_barrier();
    Step even;
    even.read(rows, columns);

    int free = last;
    int slab = 0;
    BERTH_NO_UNROLL
    for (int left_to_add = product.k; left_to_add > 0; left_to_add -= Depth) {
      copy(free);
      int const next = slab == last ? 0 : slab + slab_size;
      int at = slab;
      BERTH_UNROLL
      for (int step = 0; step < steps; step += 2 * Step::depth) {
        Step odd;
        odd.read(rows + (at + stride), columns + (at + stride));
        even.add_to(sums);
        at = step + 2 * Step::depth < steps ? at + 2 * stride : next;
        even.read(rows + at, columns + at);
        odd.add_to(sums);
      }
      free = slab;
      slab = next;
      await_copies(stages - 3);
      member.team_barrier();
    }
  }

  BERTH_INLINE_FUNCTION void store_to_scratch(MySums const& sums, int rank, Real* scratch) const {
    using Step = StepFor<MySums>;
    ThreadPosition const position = position_of(rank);
    int const first_column =
        position.slice * Columns + position.column + Step::column_of(position.lane);
    Real* const first =
        scratch + (first_column * Rows + position.row + Step::row_of(position.lane));
    BERTH_UNROLL
    for (int j = 0; j < MemberColumns; ++j) {
      int const column = j / packet * MySums::column_gap + j % packet;
      BERTH_UNROLL
      for (int i = 0; i < MySums::down; ++i) {
        // A packet needs adjacent registers. Scaling into a copy lets the compiler keep the sums in
        // others, which have no bank conflicts.
        Packet<Real> scaled;
        BERTH_UNROLL
        for (int e = 0; e < packet; ++e) scaled.at[e] = product.alpha * sums.at[j][i].at[e];
        store_packet(first + (column * Rows + i * MySums::row_gap), scaled);
      }
    }
  }

  BERTH_INLINE_FUNCTION void write(TileOrigin origin, int rank, Real const* sums) const {
    constexpr int lanes = Rows / packet;
    int const row = rank % lanes * packet;
    int const begin = origin.own_row - origin.row - row;
    int const end = product.left.lines - origin.row - row;
    int const columns = product.right.lines < Columns ? product.right.lines : Columns;
    bool const whole =
        begin <= 0 && end >= packet && in_packets(product.c + origin.row, product.ldc);
    Real* const first = product.c + (std::int64_t{origin.column} * product.ldc + origin.row + row);
    BERTH_NO_UNROLL
    for (int column = origin.own_column - origin.column + rank / lanes; column < columns;
         column += members / lanes) {
      Packet<Real> sum = load_packet(sums + (column * Rows + row));
      BERTH_UNROLL
      for (int slice = 1; slice < Slices; ++slice) {
        auto const more = load_packet(sums + ((slice * Columns + column) * Rows + row));
        BERTH_UNROLL
        for (int i = 0; i < packet; ++i) sum.at[i] += more.at[i];
      }
      update(first + std::int64_t{column} * product.ldc, sum, whole, begin, end);
    }
  }

  /// Writes a `whole` packet of C at once, or else its elements `[begin, end)`.
  BERTH_INLINE_FUNCTION void update(Real* c, Packet<Real> sum, bool whole, int begin,
                                    int end) const {
    Packet<Real> old{};
    if (product.beta != 0 && whole) {
      old = load_packet(c);
    } else if (product.beta != 0) {
      BERTH_UNROLL
      for (int i = 0; i < packet; ++i) old.at[i] = i >= begin && i < end ? c[i] : 0;
    }
    BERTH_UNROLL
    for (int i = 0; i < packet; ++i) {
      sum.at[i] = multiply_add(product.beta, old.at[i], sum.at[i]);
      if (!whole && i >= begin && i < end) c[i] = sum.at[i];
    }
    if (whole) store_packet(c, sum);
  }
};

}  // namespace berth::detail::gemm
