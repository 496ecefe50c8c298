// Counts resident blocks from inside a functor, and so apart from the library's own probe.
#pragma once

#include <algorithm>

#include "common/register_hog.hpp"
#include "support/spaces.hpp"

namespace berth::test {

using OnGpu = OnSpace<Gpu>;

inline constexpr int census_slots = detail::probe_slots;

/// Holds `Values` floats in registers, and has `Shared` bytes of static shared memory.
template <int Values = 0, int Shared = 0>
struct CountBlocks {
  int* counts;
  float* never = nullptr;

  template <class... Item>
  __device__ void operator()(Item const&... /*item*/) const {
    unsigned const multiprocessor = detail::Vendor::multiprocessor();
    int* const now = counts + census_slots + multiprocessor;
    if (threadIdx.x == 0) atomicMax(counts + multiprocessor, atomicAdd(now, 1) + 1);
    // The first thread leaves first, so that no warp frees its place while the block still counts.
    detail::Vendor::linger(detail::this_warp() == 0 ? 100'000 : 130'000);
    if (threadIdx.x == 0) {
      atomicSub(now, 1);
      __threadfence();
    }
    apps::hog_registers<Values>(never);
    if constexpr (Shared > 0) {
      __shared__ char volatile bytes[Shared];
      if (never != nullptr) {
        bytes[threadIdx.x] = 1;
        *never = bytes[blockIdx.x];
      }
    }
  }
};

class Census {
 public:
  explicit Census(Gpu const& space) : counts_(space, 2 * census_slots) {}

  [[nodiscard]] int* counts() { return counts_.data(); }

  /// The most blocks on any multiprocessor since the last call.
  int take() {
    int const most = std::ranges::max(counts_.to_host());
    counts_.zero();
    counts_.space().fence();
    return most;
  }

 private:
  Buffer<int, Gpu> counts_;
};

/// Enough items to fill the device twice.
inline int filling(Gpu const& space) {
  return 2 * space.facts().multiprocessors * space.facts().max_warps * space.facts().warp_size;
}

}  // namespace berth::test
