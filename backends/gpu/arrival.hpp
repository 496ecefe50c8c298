// How the blocks of a reduction or a scan find the last among them, and how that tells the host.
#pragma once

#include <berth/backends/gpu/collectives.hpp>
#include <berth/backends/gpu/combining.hpp>
#include <berth/core/support/atomics.hpp>

namespace berth::detail {

/// Whether all other blocks have been here. If so, this one sees what they wrote. It overwrites
/// shared memory.
__device__ __forceinline__ bool arrives_last(Combining const& combining) {
  __syncthreads();
  if (gridDim.x == 1) return true;
  bool last = false;
  if (threadIdx.x == 0) {
    Warp::fence_device();
    last = Warp::count_round(&combining.counters->arrived, gridDim.x - 1) == gridDim.x - 1;
    if (last) Warp::fence_device();
  }
  // A barrier that votes would cost an AMD GPU static shared memory.
  broadcast_in_block(last, 0, false);
  return last;
}

/// The launch's last act, by one thread.
__device__ __forceinline__ void leave_stamp(Combining const& combining) {
  if (combining.done == nullptr) return;
  if (combining.host_waits) {
    Warp::fence_system();
  } else {
    Warp::fence_device();
  }
  atomic_store(combining.done, combining.stamp);
}

}  // namespace berth::detail
