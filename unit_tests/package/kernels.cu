#include "sum.hpp"

int sum_in_cuda_file() {
  return berth::Cuda::device_count() > 0 ? sum_on(berth::Cuda{}) : sum_on(berth::Serial{});
}
