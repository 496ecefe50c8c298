// A team's main loop for NVIDIA's matrix units, which multiply doubles at full precision.
#pragma once

#include <berth/kernels/gemm/stored_slab.hpp>
#include <berth/kernels/gemm/tile_sums.hpp>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

namespace berth::detail::gemm {

/// A lane's elements of `Lines` lines of a factor over `Steps` steps: every eighth line, and every
/// fourth step.
template <int Lines, int Steps>
struct Fragment {
  double at[Lines / 8][Steps / 4];

  __device__ __forceinline__ void read(char const* lane, int offset, int line_bytes,
                                       int step_bytes) {
    BERTH_UNROLL
    for (int i = 0; i < Lines / 8; ++i) {
      BERTH_UNROLL
      for (int j = 0; j < Steps / 4; ++j) {
        at[i][j] = *reinterpret_cast<double const*>(
            lane + (offset + 8 * i * line_bytes + 4 * j * step_bytes));
      }
    }
  }
};

/// A warp adds `4 Quads` steps to 16 by 8 sums. A lane has two columns of an upper and a lower row.
template <int Quads>
__device__ __forceinline__ void multiply_in_warp(double (&sums)[4], double const (&upper)[Quads],
                                                 double const (&lower)[Quads],
                                                 double const (&right)[Quads]) {
#if __CUDA_ARCH__ >= 900
  if constexpr (Quads == 2) {
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
        : "d"(upper[0]), "d"(lower[0]), "d"(upper[1]), "d"(lower[1]), "d"(right[0]), "d"(right[1]));
  } else {
    static_assert(Quads == 1);
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
        : "d"(upper[0]), "d"(lower[0]), "d"(right[0]));
  }
#else
  BERTH_UNROLL
  for (int i = 0; i < 2 * Quads; ++i) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(sums[i % 2 * 2]), "+d"(sums[i % 2 * 2 + 1])
        : "d"(i % 2 == 0 ? upper[i / 2] : lower[i / 2]), "d"(right[i / 2]));
  }
#endif
}

template <int Rows, int Columns, int Depth, int MemberRows, int MemberColumns, int Slices>
class MatrixLoop {
  static constexpr int warp_rows = 8 * MemberRows;
  static constexpr int warp_columns = 4 * MemberColumns;
  static constexpr int warps_down = Rows / warp_rows;
  static constexpr int warps_across = Columns / warp_columns;
  static constexpr int members = 32 * warps_down * warps_across * Slices;

 public:
  using Result = TileSums<double, Rows, Columns, Slices, members>;
  static constexpr bool moves_back = false;

  static __device__ __forceinline__ void run(TeamMember const& member, int rank,
                                             Product<double> const& product, TeamWork const& work,
                                             int stages, double* scratch) {
    Sums sums = {};
    auto* const ring = reinterpret_cast<char*>(scratch);
    // The largest tile has no registers to spare for the question, and is not for so thin a C.
    bool const short_runs =
        Rows < 128 && (has_short_runs(product.left) || has_short_runs(product.right));
    if (work.steps == 0) {
      // The factors may be null.
    } else if (!short_runs && has_whole_packets(product.left, product.k) &&
               has_whole_packets(product.right, product.k)) {
      accumulate<2>(member, rank, product, work, stages, ring, sums);
    } else {
      accumulate<1>(member, rank, product, work, stages, ring, sums);
    }
    store_to_scratch(sums, product.alpha, rank, scratch);
  }

 private:
  using Sums = double[warp_columns / 8][warp_rows / 16][4];
  using Left = StoredSlab<Rows, Depth>;
  using Right = StoredSlab<Columns, Depth>;

  static constexpr int slab_bytes = Left::bytes + Right::bytes;

  /// The row and column in the tile at which a thread's warp begins, and its slice of k.
  struct WarpPosition {
    int row;
    int column;
    int slice;
  };

  template <int Steps>
  struct Operands {
    Fragment<warp_rows, Steps> left;
    Fragment<warp_columns, Steps> right;

    /// Alternates its direction, so that each instruction shares an operand with the one before.
    __device__ __forceinline__ void add_to(Sums& sums) const {
      constexpr int down = warp_rows / 16;
      BERTH_UNROLL
      for (int j = 0; j < warp_columns / 8; ++j) {
        BERTH_UNROLL
        for (int turn = 0; turn < down; ++turn) {
          int const i = j % 2 == 0 ? turn : down - 1 - turn;
          multiply_in_warp(sums[j][i], left.at[2 * i], left.at[2 * i + 1], right.at[j]);
        }
      }
    }
  };

  static __device__ WarpPosition position_of(int rank) {
    int const warp = rank / 32;
    return {warp % warps_down * warp_rows, warp / warps_down % warps_across * warp_columns,
            warp / (warps_down * warps_across)};
  }

  /// Slabs are copied `stages - 1` ahead of the arithmetic, and operands are read a turn ahead. The
  /// barrier comes before a slab's last turn, which reads the first operands of the next.
  template <int Count>
  static __device__ __forceinline__ void accumulate(TeamMember const& member, int rank,
                                                    Product<double> const& product,
                                                    TeamWork const& work, int stages, char* ring,
                                                    Sums& sums) {
    // The steps of one instruction, and so of a turn. Eight are a little faster where a warp has
    // many sums and few copies; elsewhere the copies spread better over more turns.
    constexpr int stride = Count == 2 && MemberRows * MemberColumns >= 64 ? 8 : 4;
    constexpr int turns = Depth / Slices / stride;
    static_assert(turns % 2 == 0);
    int const first_steps = (work.steps - 1) % Depth + 1;
    RunCopier<Rows, Depth, members, Count> left(product.left, work.row, work.first_step,
                                                first_steps, rank, ring);
    RunCopier<Columns, Depth, members, Count> right(product.right, work.column, work.first_step,
                                                    first_steps, rank, ring + Left::bytes);
    end_copy_group();
    int const last = (stages - 1) * slab_bytes;
    int left_to_copy = work.steps - first_steps;
    BERTH_NO_UNROLL
    for (int slab = slab_bytes; slab < last; slab += slab_bytes, left_to_copy -= Depth) {
      left.template copy<1>(0, slab, left_to_copy > 0);
      right.template copy<1>(0, slab, left_to_copy > 0);
      end_copy_group();
    }

    WarpPosition const position = position_of(rank);
    int const line = rank % 32 / 4;
    int const step = position.slice * (Depth / Slices) + rank % 4;
    int const row_bytes = Left::line_bytes(product.left.along_k);
    int const left_step = Left::step_bytes(product.left.along_k);
    int const column_bytes = Right::line_bytes(product.right.along_k);
    int const right_step = Right::step_bytes(product.right.along_k);
    char const* const rows = ring + ((position.row + line) * row_bytes + step * left_step);
    char const* const columns =
        ring + (Left::bytes + (position.column + line) * column_bytes + step * right_step);
    Operands<stride> operands[2];
    auto const read = [&](int slab, int turn) {
      auto& into = operands[turn % 2];
      into.left.read(rows, slab + turn * stride * left_step, row_bytes, left_step);
      into.right.read(columns, slab + turn * stride * right_step, column_bytes, right_step);
    };
    await_slab(member, stages);
    read(0, 0);

    int free = last;
    int slab = 0;
    BERTH_NO_UNROLL
    for (; left_to_copy > (1 - stages) * Depth; left_to_copy -= Depth) {
      BERTH_UNROLL
      for (int turn = 0; turn < turns - 1; ++turn) {
        read(slab, turn + 1);
        left.template copy<turns - 1>(turn, free, left_to_copy > 0);
        right.template copy<turns - 1>(turn, free, left_to_copy > 0);
        operands[turn % 2].add_to(sums);
      }
      end_copy_group();
      await_slab(member, stages);
      free = slab;
      slab = slab == last ? 0 : slab + slab_bytes;
      read(slab, 0);
      operands[1].add_to(sums);
    }
    // The last read was for no slab, and must be over before the sums take its place.
    member.team_barrier();
  }

  static __device__ __forceinline__ void store_to_scratch(Sums const& sums, double alpha, int rank,
                                                          double* scratch) {
    WarpPosition const position = position_of(rank);
    int const column = position.slice * Columns + position.column + rank % 4 * 2;
    double* const first = scratch + (column * Result::pitch + position.row + rank % 32 / 4);
    BERTH_UNROLL
    for (int j = 0; j < warp_columns / 8; ++j) {
      BERTH_UNROLL
      for (int i = 0; i < warp_rows / 16; ++i) {
        BERTH_UNROLL
        for (int e = 0; e < 4; ++e) {
          first[(8 * j + e % 2) * Result::pitch + 16 * i + e / 2 * 8] = alpha * sums[j][i][e];
        }
      }
    }
  }
};

}  // namespace berth::detail::gemm

#endif
