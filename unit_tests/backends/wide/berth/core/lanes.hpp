// Makes a warp of 64 lanes from two of NVIDIA's, which meet in device memory.
#pragma once

#include <berth/core/support/portability.hpp>

namespace berth::detail {

#if defined(__CUDACC__)

struct Meeting {
  unsigned arrivals;  ///< Even, unless one half waits.
  unsigned volatile words[64];
};

/// The launcher gives each block a multiprocessor to itself.
static __device__ __noinline__ Meeting& this_meeting() {
  static Meeting meetings[256][16];
  unsigned multiprocessor = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
  return meetings[multiprocessor][threadIdx.x / 64];
}

static __device__ __noinline__ void meet_other_half() {
  __threadfence_block();
  __syncwarp();
  if (threadIdx.x % 32 == 0 && threadIdx.x / 64 * 64 + 32 < blockDim.x) {
    unsigned* const arrivals = &this_meeting().arrivals;
    unsigned const mine = atomicAdd(arrivals, 1) + 1;
    for (int waited = 0; mine % 2 == 1 && *static_cast<unsigned volatile*>(arrivals) == mine;) {
      if (++waited == 20'000'000) __trap();  // The other half went another way.
    }
    __threadfence_block();
  }
  __syncwarp();
}

#endif

BERTH_INLINE_FUNCTION void synchronize_lanes([[maybe_unused]] unsigned lanes) {
#if defined(__CUDA_ARCH__)
  if (lanes == 64) {
    meet_other_half();
  } else if (lanes > 1) {
    __syncwarp((~0U >> (32 - lanes)) << (threadIdx.x % 32 & ~(lanes - 1)));
  }
#endif
}

}  // namespace berth::detail
