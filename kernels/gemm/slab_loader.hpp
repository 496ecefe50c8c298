// Brings a factor into a team's scratch, a slab at a time.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/kernels/gemm/copies.hpp>
#include <berth/kernels/gemm/product.hpp>

namespace berth::detail::gemm {

/// One member's part in copying slabs of `Lines` lines by `Depth` steps of k. In scratch the lines
/// of a step lie together however the factor is stored, so one kernel serves all transposes.
template <class Real, int Lines, int Depth, int Pitch, int Members>
class SlabLoader {
 public:
  BERTH_INLINE_FUNCTION SlabLoader(Factor<Real> const& factor, int first_line, int first_step,
                                   int rank)
      : factor_(factor), rank_(rank) {
    int line = rank % lanes_across;
    int step = rank / lanes_across;
    if (factor.lines < Lines) {
      route_ = Route::checked;
    } else if (factor.along_k) {
      route_ = Route::along_k;
      line = rank / lanes_along_k;
      step = rank % lanes_along_k;
    } else if (in_packets(factor.data + first_line, factor.leading)) {
      route_ = Route::packets;
      line = rank % (Lines / packet) * packet;
      step = rank / (Lines / packet);
    }
    from_ = factor.data + offset(first_line, first_step) + offset(line, step);
    to_ = step * Pitch + line;
  }

  /// Starts to copy the next slab, where `steps` are left. Zeros make up what the factor lacks.
  BERTH_INLINE_FUNCTION void copy(Real* slab, int steps) {
    if (steps < Depth || route_ == Route::checked) {
      copy_checked(slab, steps);
    } else if (route_ == Route::along_k) {
      copy_runs<true, 1, lanes_along_k>(slab + to_);
    } else if (route_ == Route::packets) {
      copy_runs<false, packet, Lines / packet>(slab + to_);
    } else {
      copy_runs<false, 1, lanes_across>(slab + to_);
    }
  }

 private:
  enum class Route : int { across, packets, along_k, checked };  // NOLINT(performance-enum-size)

  static constexpr int packet = Packet<Real>::size;
  static constexpr int lanes_along_k = std::max(2 * packet, Members / Lines);
  static constexpr int lanes_across = Lines < 32 ? Lines : 32;

  [[nodiscard]] BERTH_INLINE_FUNCTION std::int64_t offset(int line, int step) const {
    return std::int64_t{factor_.along_k ? line : step} * factor_.leading +
           (factor_.along_k ? step : line);
  }

  /// A run is what lies together in memory. `Lanes` members share one, `Count` elements at a time.
  template <bool AlongK, int Count, int Lanes>
  BERTH_INLINE_FUNCTION void copy_runs(Real* to) {
    constexpr int runs = AlongK ? Lines : Depth;
    constexpr int length = AlongK ? Depth : Lines;
    constexpr int runs_at_once = Members / Lanes;
    static_assert(runs % runs_at_once == 0 && length % (Lanes * Count) == 0);
    // It is not negative, and widening it as unsigned saves a sign extension.
    std::int64_t const leading = static_cast<std::uint32_t>(factor_.leading);
    BERTH_UNROLL
    for (int run = 0; run < runs; run += runs_at_once) {
      Real const* const from = from_ + run * leading;
      BERTH_UNROLL
      for (int i = 0; i < length; i += Lanes * Count) {
        start_copy<Count>(to, AlongK ? i * Pitch + run : run * Pitch + i, from + i);
      }
    }
    from_ += AlongK ? Depth : Depth * leading;
  }

  /// A member keeps its place in a run, and goes from run to run.
  BERTH_INLINE_FUNCTION void copy_checked(Real* slab, int steps) {
    static_assert(Members % Lines == 0 && Members % Depth == 0);
    int const rank = afresh(rank_);
    bool const along_k = factor_.along_k;
    int const line = along_k ? rank / Depth : rank % Lines;
    int const step = along_k ? rank % Depth : rank / Lines;
    int const runs_at_once = along_k ? Members / Depth : Members / Lines;
    int runs_left = along_k ? factor_.lines - line : steps - step;
    if (along_k ? step >= steps : line >= factor_.lines) runs_left = 0;
    int const own = afresh(to_);
    std::int64_t from = offset(line - own % Pitch, step - own / Pitch);
    int to = step * Pitch + line;
    BERTH_NO_UNROLL
    for (int i = 0; i < Lines * Depth; i += Members) {
      if (runs_left > 0) {
        start_copy<1>(slab, to, from_ + from);
      } else {
        slab[to] = 0;
      }
      runs_left -= runs_at_once;
      from += std::int64_t{runs_at_once} * factor_.leading;
      to += along_k ? runs_at_once : runs_at_once * Pitch;
    }
    from_ += offset(0, Depth);
  }

  Factor<Real> const& factor_;
  int rank_;
  Route route_ = Route::across;
  Real const* from_;  ///< This member's first element of the next slab.
  int to_;            ///< Where that goes in a slab.
};

}  // namespace berth::detail::gemm
