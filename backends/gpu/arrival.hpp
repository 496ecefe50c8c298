// The end of a single-kernel reduction or scan: finding the block that finishes last, and telling
// the host that the kernel is done.
#pragma once

#include <berth/backends/gpu/collectives.hpp>
#include <berth/backends/gpu/combining.hpp>
#include <berth/core/support/atomics.hpp>

namespace berth::detail {

/// Whether all other blocks have called this already. If so, their earlier writes are visible to
/// this block. All of a block's threads must call it, and it overwrites shared memory.
template <class Block = Block1D>
__device__ __forceinline__ bool is_last_block(Combining const& combining) {
  __syncthreads();
  if (gridDim.x == 1) return true;
  bool last = false;
  if (Block::thread() == 0) {
    Warp::fence_device();
    last = Warp::count_round(&combining.counters->arrived, gridDim.x - 1) == gridDim.x - 1;
    if (last) Warp::fence_device();
  }
  // `__syncthreads_or` would do, but on an AMD GPU it uses static shared memory.
  broadcast_in_block<Block>(last, 0, false);
  return last;
}

/// Writes the launch's stamp to pinned host memory, which tells the host that the results are ready
/// and the workspace is free. One thread calls it, as the last thing that the kernel does.
__device__ __forceinline__ void signal_completion(Combining const& combining) {
  if (combining.done == nullptr) return;
  if (combining.host_waits) {
    Warp::fence_system();
  } else {
    Warp::fence_device();
  }
  atomic_store(combining.done, combining.stamp);
}

}  // namespace berth::detail
