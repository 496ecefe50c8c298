// The one primitive of a GPU that policies use without its back end.
#pragma once

#include <berth/core/support/portability.hpp>

namespace berth::detail {

/// Waits for the caller's group, an aligned run of `lanes` lanes of a warp, and makes their writes
/// visible to each other. On the host, one thread runs all lanes.
BERTH_INLINE_FUNCTION void synchronize_lanes([[maybe_unused]] unsigned lanes) {
#if defined(__CUDA_ARCH__)
  if (lanes > 1) __syncwarp((~0U >> (warpSize - lanes)) << (threadIdx.x % warpSize & ~(lanes - 1)));
#elif BERTH_ON_DEVICE
  // The lanes of AMD's warps run in step, so only the compiler must keep their accesses in order.
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
}

}  // namespace berth::detail
