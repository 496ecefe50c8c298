// Slabs of doubles that keep their factor's order in scratch, so that packets can be copied whole.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/kernels/gemm/copies.hpp>
#include <berth/kernels/gemm/product.hpp>
#include <berth/kernels/gemm/tiles.hpp>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

namespace berth::detail::gemm {

/// A slab of `Lines` lines by `Depth` steps, in the order in which its factor is stored. A run is
/// what lies together there. The strides are run-time values, so one kernel serves all transposes.
template <int Lines, int Depth>
struct StoredSlab {
  static constexpr int bytes = stored_slab_elements(Lines, Depth) * int{sizeof(double)};

  static __device__ int run_bytes(bool along_k) {
    return ((along_k ? Depth : Lines) + step_padding) * int{sizeof(double)};
  }
  static __device__ int line_bytes(bool along_k) {
    return along_k ? run_bytes(true) : int{sizeof(double)};
  }
  static __device__ int step_bytes(bool along_k) {
    return along_k ? int{sizeof(double)} : run_bytes(false);
  }
};

/// One member's part in copying such slabs, `Count` elements at a time. It has no branches, so that
/// the copies can be spread between the multiplications. Lines beyond the factor's last stay unset;
/// they reach only sums that are never written.
template <int Lines, int Depth, int Members, int Count>
class RunCopier {
 public:
  /// Starts to copy the first slab. That alone may lack steps, and zeros make up for them.
  __device__ __forceinline__ RunCopier(Factor<double> const& factor, int first_line, int first_step,
                                       int steps, int rank, char* slab) {
    bool const along_k = factor.along_k;
    int const run = along_k ? rank / (Depth / Count) : rank / (Lines / Count);
    int const place = (along_k ? rank % (Depth / Count) : rank % (Lines / Count)) * Count;
    int const line = along_k ? run : place;
    int const step = along_k ? place : run;
    int const runs_at_once = along_k ? at_once / Depth : at_once / Lines;
    std::int64_t const leading = static_cast<std::uint32_t>(factor.leading);
    std::int64_t const line_stride = along_k ? leading : 1;
    std::int64_t const step_stride = along_k ? 1 : leading;
    from_ = factor.data + ((std::int64_t{first_line} + line) * line_stride +
                           (std::int64_t{first_step} + step) * step_stride);
    from_stride_ = runs_at_once * leading;
    slab_stride_ = Depth * step_stride;
    to_ = static_cast<int>(__cvta_generic_to_shared(slab)) + run * Slab::run_bytes(along_k) +
          place * int{sizeof(double)};
    to_stride_ = runs_at_once * Slab::run_bytes(along_k);

    int const lines = std::min(std::max(factor.lines - first_line - line, 0), Lines);
    copies_ = along_k ? (lines + at_once / Depth - 1) / (at_once / Depth) : lines * most_copies;
    BERTH_UNROLL
    for (int i = 0; i < most_copies; ++i) {
      int const steps_down = along_k ? 0 : i * (at_once / Lines);
      start(i, 0, i < copies_, step + steps_down < steps ? bytes : 0);
    }
    from_ += steps * step_stride;
  }

  /// If there is `any` next slab, starts one of `Shares` shares of it, `slab` bytes after the
  /// first.
  template <int Shares>
  __device__ __forceinline__ void copy(int share, int slab, bool any) {
    int const copies = any ? copies_ : 0;
    BERTH_UNROLL
    for (int i = 0; i < most_copies; ++i) {
      if (i * Shares / most_copies == share) start(i, slab, i < copies, bytes);
    }
    if (share == Shares - 1) from_ += slab_stride_;
  }

 private:
  using Slab = StoredSlab<Lines, Depth>;

  static constexpr int bytes = Count * int{sizeof(double)};
  static constexpr int at_once = Members * Count;
  static constexpr int most_copies = Lines * Depth / at_once;
  static_assert(at_once % Lines == 0 && at_once % Depth == 0 && most_copies > 0);

  /// Starts copy `i` if it is `wanted`. It reads `read_bytes`, and writes zeros for the rest.
  __device__ __forceinline__ void start(int i, int slab, bool wanted, int read_bytes) const {
    int const to = to_ + (slab + i * to_stride_);
    double const* const from = from_ + i * from_stride_;
    if constexpr (Count == 1) {
      asm volatile(
          "{ .reg .pred p; setp.ne.s32 p, %2, 0;"
          "  @p cp.async.ca.shared.global.L2::128B [%0], [%1], 8, %3; }"
          :
          : "r"(to), "l"(from), "r"(static_cast<int>(wanted)), "r"(read_bytes));
    } else {
      asm volatile(
          "{ .reg .pred p; setp.ne.s32 p, %2, 0;"
          "  @p cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %3; }"
          :
          : "r"(to), "l"(from), "r"(static_cast<int>(wanted)), "r"(read_bytes));
    }
  }

  double const* from_;  ///< This member's first element of the next slab.
  std::int64_t from_stride_;
  std::int64_t slab_stride_;
  int to_;  ///< Where that goes in the first slab, as an address in shared memory.
  int to_stride_;
  int copies_;  ///< Those before this one are of lines that the factor has.
};

/// Whether a factor's runs consist of whole packets.
__device__ __forceinline__ bool has_whole_packets(Factor<double> const& factor, int k) {
  return in_packets(factor.data, factor.leading) && (factor.along_k ? k : factor.lines) % 2 == 0;
}

/// Whether a factor's runs are of a few lines, and end within a sector. Packets bypass L1, so all
/// teams would fetch the same half sectors from L2, which is slower than copying single elements.
__device__ __forceinline__ bool has_short_runs(Factor<double> const& factor) {
  return !factor.along_k && factor.lines < 8 && factor.lines % 4 != 0;
}

}  // namespace berth::detail::gemm

#endif
