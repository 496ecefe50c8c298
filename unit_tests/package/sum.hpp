#pragma once

#include <berth/berth.hpp>

/// Adds up 0 to 99 under a hint.
template <class Space>
int sum_on(Space const& space) {
  berth::Buffer<int, Space> sum(space, 1);
  int* const total = sum.data();
  berth::parallel_for(
      berth::prefer(berth::RangePolicy(space, 0, 100), berth::DesiredOccupancy{5}),
      BERTH_LAMBDA(int i) { berth::atomic_add(total, i); });
  return sum.to_host().front();
}

/// In a file compiled as CUDA: on the GPU if there is one.
int sum_in_cuda_file();
