// A team's main loop for the ordinary arithmetic units, with the sums in its members' registers.
#pragma once

#include <berth/kernels/gemm/slab_loader.hpp>
#include <berth/kernels/gemm/tile_sums.hpp>

namespace berth::detail::gemm {

/// 32 members sit 8 down by 4 across, each on a square whose side is a packet. Such a pattern of
/// `RowGap` by `ColumnGap` elements repeats, until a member has `Rows` by `Columns` sums.
template <class Real, int Rows, int Columns, int RowGap, int ColumnGap>
struct Sums {
  using value_type = Real;
  static constexpr int packet = Packet<Real>::size;
  static constexpr int down = Rows / packet;
  static constexpr int across = Columns / packet;
  static constexpr int row_gap = RowGap;
  static constexpr int column_gap = ColumnGap;

  Packet<Real> at[Columns][down];
};

/// What a member needs of both factors for one step of k.
template <class S>
class ScalarStep {
  using Real = typename S::value_type;

 public:
  // A lane shares its rows with one neighbour and its columns with another, which halves the time
  // that the scratch takes to serve a packet to each.
  static BERTH_INLINE_FUNCTION int row_of(int lane) { return lane / 2 % 8 * S::packet; }
  static BERTH_INLINE_FUNCTION int column_of(int lane) {
    return (lane / 16 * 2 + lane % 2) * S::packet;
  }

  BERTH_INLINE_FUNCTION void read(Real const* left, Real const* right) {
    BERTH_UNROLL
    for (int i = 0; i < S::down; ++i) left_[i] = load_packet(left + i * S::row_gap);
    BERTH_UNROLL
    for (int j = 0; j < S::across; ++j) right_[j] = load_packet(right + j * S::column_gap);
  }

  /// Alternates its direction through the sums, so that each multiplication shares an operand with
  /// the one before.
  BERTH_INLINE_FUNCTION void add_to(S& sums) const {
    constexpr int packet = S::packet;
    BERTH_UNROLL
    for (int j = 0; j < S::across * packet; ++j) {
      BERTH_UNROLL
      for (int turn = 0; turn < S::down * packet; ++turn) {
        int const i = j % 2 == 0 ? turn : S::down * packet - 1 - turn;
        Real& sum = sums.at[j][i / packet].at[i % packet];
        sum =
            multiply_add(left_[i / packet].at[i % packet], right_[j / packet].at[j % packet], sum);
      }
    }
  }

 private:
  Packet<Real> left_[S::down];
  Packet<Real> right_[S::across];
};

template <class Real, int Rows, int Columns, int Depth, int MemberRows, int MemberColumns,
          int Slices>
class ScalarLoop {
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
  using Step = ScalarStep<MySums>;

 public:
  using Result = TileSums<Real, Rows, Columns, Slices, members>;
  static constexpr bool moves_back = true;

  static BERTH_INLINE_FUNCTION void run(TeamMember const& member, int rank,
                                        Product<Real> const& product, TeamWork const& work,
                                        int stages, Real* scratch) {
    MySums sums{};
    if (work.steps > 0) accumulate(member, rank, product, work, stages, scratch, sums);
    store_to_scratch(sums, product.alpha, rank, scratch);
  }

 private:
  /// Where a thread works: the row and column in the tile at which its group of 32 threads begins,
  /// its slice of k, and its lane in the group.
  struct ThreadPosition {
    int row;
    int column;
    int slice;
    int lane;
  };

  static BERTH_INLINE_FUNCTION ThreadPosition position_of(int rank) {
    int const group = rank % (members / Slices) / 32;
    return {group % (members_down / 8) * 8 * packet, group / (members_down / 8) * 4 * packet,
            rank / (members / Slices), rank % 32};
  }

  /// Starting copies keeps a warp from its arithmetic. So in a large team half of the members copy
  /// later in the slab, and each half has the arithmetic units while the other copies.
  static BERTH_INLINE_FUNCTION bool copies_after(int step, int rank) {
    if constexpr (members < 256 || steps < 16) {
      return step == 0;
    } else {
      return (step == 0 && rank < members / 2) || (step == steps / 2 && rank >= members / 2);
    }
  }

  /// Slabs are copied `stages - 1` ahead of the arithmetic, and steps are read one ahead. The
  /// barrier comes before a slab's last step, which reads the first of the next.
  static BERTH_INLINE_FUNCTION void accumulate(TeamMember const& member, int rank,
                                               Product<Real> const& product, TeamWork const& work,
                                               int stages, Real* scratch, MySums& sums) {
    SlabLoader<Real, Rows, Depth, pitch, members> left(product.left, work.row, work.first_step,
                                                       rank);
    SlabLoader<Real, Columns, Depth, pitch, members> right(product.right, work.column,
                                                           work.first_step, rank);
    int left_to_copy = work.steps;
    auto const copy = [&](int slab) {
      if (left_to_copy > 0) {
        left.copy(scratch + slab, left_to_copy);
        right.copy(scratch + (slab + Rows), left_to_copy);
        left_to_copy -= Depth;
      }
      end_copy_group();
    };
    int const last = (stages - 1) * slab_size;
    BERTH_NO_UNROLL
    for (int slab = 0; slab < last; slab += slab_size) copy(slab);

    ThreadPosition const position = position_of(rank);
    Real const* const slice = scratch + position.slice * steps * pitch;
    Real const* const rows = slice + (position.row + Step::row_of(position.lane));
    Real const* const columns = slice + (Rows + position.column + Step::column_of(position.lane));
    await_slab(member, stages);
    Step even;
    even.read(rows, columns);

    int free = last;
    int slab = 0;
    BERTH_NO_UNROLL
    for (int left_to_add = work.steps; left_to_add > 0; left_to_add -= Depth) {
      int const next = slab == last ? 0 : slab + slab_size;
      int at = slab;
      BERTH_UNROLL
      for (int step = 0; step < steps; step += 2) {
        Step odd;
        odd.read(rows + (at + pitch), columns + (at + pitch));
        even.add_to(sums);
        at = step + 2 < steps ? at + 2 * pitch : next;
        if (step + 2 == steps) await_slab(member, stages);
        even.read(rows + at, columns + at);
        odd.add_to(sums);
        if (copies_after(step, rank)) copy(free);
      }
      free = slab;
      slab = next;
    }
    // The last read was for no slab, and must be over before the sums take its place.
    member.team_barrier();
  }

  static BERTH_INLINE_FUNCTION void store_to_scratch(MySums const& sums, Real alpha, int rank,
                                                     Real* scratch) {
    ThreadPosition const position = position_of(rank);
    int const first_column =
        position.slice * Columns + position.column + Step::column_of(position.lane);
    Real* const first =
        scratch + (first_column * Result::pitch + position.row + Step::row_of(position.lane));
    BERTH_UNROLL
    for (int j = 0; j < MemberColumns; ++j) {
      int const column = j / packet * MySums::column_gap + j % packet;
      BERTH_UNROLL
      for (int i = 0; i < MySums::down; ++i) {
        // A packet needs adjacent registers. Scaling into a copy lets the compiler keep the sums in
        // others, which have no bank conflicts.
        Packet<Real> scaled;
        BERTH_UNROLL
        for (int e = 0; e < packet; ++e) scaled.at[e] = alpha * sums.at[j][i].at[e];
        store_packet(first + (column * Result::pitch + i * MySums::row_gap), scaled);
      }
    }
  }
};

}  // namespace berth::detail::gemm
