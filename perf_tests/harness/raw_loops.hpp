// What a user would write without any library: a GPU kernel, or an OpenMP loop.
#pragma once

#include <cstdint>
#include <functional>

#include <berth/berth.hpp>

#include "harness/workloads.hpp"

#if BERTH_GPU_COMPILER
#include "common/gpu_api.hpp"
#endif

namespace berth::bench {

/// Compiled as plain C++, as a user's loop would be. Defined for Deposit, Mark and Triad.
template <class Work>
void raw_host_loop(bool parallel, std::int64_t items, Work const& work);

/// Gives each thread an equal range of the items, as OpenMP's static schedule does. It is for loops
/// in files that a GPU's compiler may read, which has no OpenMP.
void raw_host_ranges(int threads, std::int64_t items,
                     std::function<void(std::int64_t begin, std::int64_t end)> const& work);

/// So many thousand rounds of independent operations on registers. Threads speed it up only as far
/// as each has a core to itself.
void raw_host_arithmetic(int threads, std::int64_t thousands);

/// OpenMP's `reduction` clause, and its `scan` directive.
template <class T>
T raw_host_sum(bool parallel, std::int64_t items, T const* in);
template <class T, bool Inclusive>
void raw_host_scan(bool parallel, std::int64_t items, PrefixSums<T, Inclusive> const& work);

template <class Space, class Work>
  requires(!Space::is_gpu)
void raw_loop(Space const& /*space*/, std::int64_t items, Work const& work) {
  raw_host_loop(!std::is_same_v<Space, Serial>, items, work);
}

#if BERTH_GPU_COMPILER

template <class Work>
__global__ void raw_kernel(std::int64_t items, Work work) {
  std::int64_t const i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < items) work(i);
}

template <class Work>
void raw_loop(apps::Gpu const& space, std::int64_t items, Work const& work) {
  constexpr unsigned block = 256;
  raw_kernel<<<static_cast<unsigned>((items + block - 1) / block), block, 0, space.stream()>>>(
      items, work);
  apps::check(GPU_API(GetLastError)());
}

#endif

}  // namespace berth::bench
