// Which tile a block of a scan starts next, and whether it prefetches for the final calls.
#pragma once

#include <berth/backends/gpu/combining.hpp>
#include <berth/backends/gpu/primitives.hpp>

namespace berth::detail {

/// One for each block, in shared memory. All threads call its functions, and only thread 0 writes.
///
/// Only the clock can tell whether the final call reads the input again, as in an inclusive scan:
/// the final calls then take clearly longer than the first ones. From then on the block prefetches.
class ScanTileScheduler {
 public:
  /// The next tile, or a number past the last tile if none is left.
  [[nodiscard]] __device__ __forceinline__ unsigned next() const { return next_; }

  [[nodiscard]] __device__ __forceinline__ bool prefetches() const { return prefetches_; }

  __device__ __forceinline__ void begin(Combining const& combining) {
    if (threadIdx.x != 0) return;
    prefetches_ = false;
    next_ = claim(combining, 0);
  }

  __device__ __forceinline__ void advance(Combining const& combining) {
    if (threadIdx.x == 0) next_ = claim(combining, 1);
  }

  template <class Calls>
  __device__ __forceinline__ void time_first_calls(Calls const& calls) {
    if (threadIdx.x == 0) started_ = now();
    calls();
    if (threadIdx.x == 0) first_calls_ = now() - started_;
  }

  template <class Calls>
  __device__ __forceinline__ void time_final_calls(Calls const& calls) {
    if (threadIdx.x == 0) started_ = now();
    calls();
    if (threadIdx.x == 0 && now() - started_ > first_calls_ + first_calls_ / 4) prefetches_ = true;
  }

 private:
  static __device__ __forceinline__ unsigned now() { return static_cast<unsigned>(clock()); }

  /// Each block's last claim finds no tile, so there are `tiles + gridDim.x` claims, and the last
  /// of them wraps the counter to 0 for the next launch. A scan of a single tile has no counter,
  /// and gets `if_single`.
  static __device__ __forceinline__ unsigned claim(Combining const& combining, unsigned if_single) {
    if (combining.partials <= 1) return if_single;
    return Warp::count_round(&combining.counters->claimed, combining.partials + gridDim.x - 1);
  }

  unsigned next_;
  unsigned started_;
  unsigned first_calls_;  ///< In cycles.
  bool prefetches_;
};
static_assert(sizeof(ScanTileScheduler) <= ScanLayout::scheduler_bytes);

}  // namespace berth::detail
