// The GPU code whose facts compiled_test.cpp reads.

#include "backends/recording/launches.hpp"
#include "common/gpu.hpp"

namespace library {

template void build_tree(berth::apps::Gpu const&);

std::vector<berth::LaunchPlan> plan_all_on_gpu() {
  if (berth::apps::Gpu::device_count() == 0) return {};
  return plan_all(berth::apps::Gpu{});
}

// With internal linkage the compiler would drop them, and only device code writes to `never`.
// NOLINTBEGIN(misc-use-internal-linkage, readability-non-const-parameter)

__global__ void smooth(float* never) {
  Marked<void>{never}.mark<256>();
}

__global__ void smooth(float* never, int /*more*/) {
  Marked<void>{never}.mark<512>();
}

template <int Bytes>
__global__ void sharpen(float* never) {
  Marked<void>{never}.mark<Bytes>();
}

template __global__ void sharpen<768>(float*);
template __global__ void sharpen<1024>(float*);

// NOLINTEND(misc-use-internal-linkage, readability-non-const-parameter)

}  // namespace library
