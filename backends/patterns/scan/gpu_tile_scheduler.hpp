// Which tile a block of a scan starts next.
#pragma once

#include <berth/backends/gpu/combining.hpp>
#include <berth/backends/gpu/primitives.hpp>

namespace berth::detail {

/// One for each block, in shared memory. All threads call its functions, and only thread 0 writes.
///
/// Starting a tile before the previous one is finished doubles the time between an item's two
/// calls. If the final call reads its input again, as in an inclusive scan, the input has by then
/// left the L2 cache. The sign of that is that the final calls take longer than the first ones.
/// While they do, the block finishes each tile before it claims another.
class ScanTileScheduler {
 public:
  static constexpr unsigned finish_first = ~0U;

  /// The next tile; a number past the last tile if none is left; or `finish_first` if the block is
  /// to finish its current tile before it claims another.
  [[nodiscard]] __device__ __forceinline__ unsigned next() const { return next_; }

  __device__ __forceinline__ void begin(Combining const& combining) {
    if (threadIdx.x != 0) return;
    slow_final_calls_ = false;
    next_ = claim(combining, 0);
  }

  __device__ __forceinline__ void advance(Combining const& combining, bool holds_a_tile) {
    if (threadIdx.x != 0) return;
    next_ = holds_a_tile && slow_final_calls_ ? finish_first : claim(combining, 1);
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
    if (threadIdx.x == 0) slow_final_calls_ = now() - started_ > first_calls_;
  }

 private:
  static __device__ __forceinline__ unsigned now() { return static_cast<unsigned>(clock()); }

  /// Each block's last claim finds no tile, so there are `tiles + gridDim.x` claims, and the last
  /// of them wraps the counter to 0 for the next launch. A scan of a single tile has no counter,
  /// and gets `if_single`.
  static __device__ __forceinline__ unsigned claim(Combining const& combining, unsigned if_single) {
    if (combining.partials <= 1) return if_single;
    return Warp::count_round(&combining.counters->tiles, combining.partials + gridDim.x - 1);
  }

  unsigned next_;
  unsigned started_;
  unsigned first_calls_;  ///< In cycles.
  bool slow_final_calls_;
};
static_assert(sizeof(ScanTileScheduler) <= ScanLayout::scheduler_bytes);

}  // namespace berth::detail
