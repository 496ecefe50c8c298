// Which tile a block of a scan starts next.
#pragma once

#include <berth/backends/gpu/combining.hpp>
#include <berth/backends/gpu/primitives.hpp>

namespace berth::detail {

/// It lies in shared memory. All threads make its calls, and the first one acts on them.
///
/// Starting a tile before the last is finished doubles the time between an item's two calls. If the
/// final call reads its input again, as in an inclusive scan, that has then left the L2 cache. Such
/// calls are slower than the first ones, and while they are, the block takes one tile at a time.
class ScanPace {
 public:
  static constexpr unsigned finish_first = ~0U;

  /// A tile's number, a number past the tiles, or `finish_first`.
  [[nodiscard]] __device__ __forceinline__ unsigned next() const { return next_; }

  __device__ __forceinline__ void begin(Combining const& combining) {
    if (threadIdx.x != 0) return;
    slow_final_calls_ = false;
    next_ = draw(combining, 0);
  }

  __device__ __forceinline__ void advance(Combining const& combining, bool holds_a_tile) {
    if (threadIdx.x != 0) return;
    next_ = holds_a_tile && slow_final_calls_ ? finish_first : draw(combining, 1);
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

  /// Each block draws one ticket too many, and the very last draw sets the counter back to 0.
  /// A single tile needs no counter.
  static __device__ __forceinline__ unsigned draw(Combining const& combining, unsigned if_single) {
    if (combining.partials <= 1) return if_single;
    return Warp::count_round(&combining.counters->tiles, combining.partials + gridDim.x - 1);
  }

  unsigned next_;
  unsigned started_;
  unsigned first_calls_;  ///< In cycles.
  bool slow_final_calls_;
};
static_assert(sizeof(ScanPace) <= ScanLayout::pace_bytes);

}  // namespace berth::detail
