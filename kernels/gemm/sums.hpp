// A member's sums, and the two ways in which steps of k are added to them.
#pragma once

#include <type_traits>

#include <berth/kernels/gemm/copies.hpp>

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

/// What a member needs of both factors for one step of k, for the ordinary arithmetic units.
template <class S>
class ScalarStep {
  using Real = typename S::value_type;

 public:
  static constexpr int depth = 1;

  // A lane shares its rows with one neighbour and its columns with another, which halves the time
  // that the scratch takes to serve a packet to each.
  static BERTH_INLINE_FUNCTION int row_of(int lane) { return lane / 2 % 8 * S::packet; }
  static BERTH_INLINE_FUNCTION int column_of(int lane) {
    return (lane / 16 * 2 + lane % 2) * S::packet;
  }

  /// Where a lane reads, relative to the first element of its group of 32 threads.
  static BERTH_INLINE_FUNCTION int left_of(int lane, int /*pitch*/) { return row_of(lane); }
  static BERTH_INLINE_FUNCTION int right_of(int lane, int /*pitch*/) { return column_of(lane); }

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

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

/// The same for four steps, for NVIDIA's matrix units, which multiply doubles at full precision.
template <class S>
class MatrixStep {
 public:
  static constexpr int depth = 4;

  static __device__ int row_of(int lane) { return lane / 4 * 2; }
  static __device__ int column_of(int lane) { return lane % 4 * 2; }
  static __device__ int left_of(int lane, int pitch) { return lane % 4 * pitch + row_of(lane); }
  static __device__ int right_of(int lane, int pitch) { return lane % 4 * pitch + lane / 4; }

  __device__ __forceinline__ void read(double const* left, double const* right) {
    BERTH_UNROLL
    for (int i = 0; i < S::down; ++i) left_[i] = load_packet(left + i * S::row_gap);
    BERTH_UNROLL
    for (int j = 0; j < S::across; ++j) right_[j] = right[j * S::column_gap];
  }

  __device__ __forceinline__ void add_to(S& sums) const {
    BERTH_UNROLL
    for (int j = 0; j < S::across; ++j) {
      BERTH_UNROLL
      for (int i = 0; i < S::down; ++i) {
        add(sums.at[2 * j][i].at, sums.at[2 * j + 1][i].at, left_[i].at, right_[j]);
      }
    }
  }

 private:
  /// `first` and `second` are the columns of a lane's square.
  static __device__ __forceinline__ void add(double (&first)[2], double (&second)[2],
                                             double const (&left)[2], double right) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+d"(first[0]), "+d"(second[0]), "+d"(first[1]), "+d"(second[1])
        : "d"(left[0]), "d"(left[1]), "d"(right));
#else
    BERTH_UNROLL
    for (int i = 0; i < 2; ++i) {
      asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
          : "+d"(first[i]), "+d"(second[i])
          : "d"(left[i]), "d"(right));
    }
#endif
  }

  Packet<double> left_[S::down];
  double right_[S::across];
};

template <class S>
using StepFor = std::conditional_t<std::is_same_v<typename S::value_type, double>, MatrixStep<S>,
                                   ScalarStep<S>>;

#else

template <class S>
using StepFor = ScalarStep<S>;

#endif

}  // namespace berth::detail::gemm
