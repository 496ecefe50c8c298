#include "suites/patterns/cub_patterns.hpp"

#include <algorithm>
#include <cstdio>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

namespace berth::bench {
namespace {

void check(cudaError_t result) {
  if (result != cudaSuccess) throw Error(std::string("CUB: ") + cudaGetErrorString(result));
}

template <class T>
std::size_t storage_for(T const* in, int items) {
  T* const out = nullptr;
  std::size_t sum = 0;
  std::size_t exclusive = 0;
  std::size_t inclusive = 0;
  check(cub::DeviceReduce::Sum(nullptr, sum, in, out, items));
  check(cub::DeviceScan::ExclusiveSum(nullptr, exclusive, in, out, items));
  check(cub::DeviceScan::InclusiveSum(nullptr, inclusive, in, out, items));
  return std::max({sum, exclusive, inclusive});
}

}  // namespace

std::string cub_version() {
  return std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
         std::to_string(CUB_SUBMINOR_VERSION);
}

template <class T>
CubPatterns<T>::CubPatterns(Cuda const& space, T const* in, int items)
    : in_(in), items_(items), storage_(space, storage_for(in, items)) {
  check(cudaMallocHost(&pinned_, sizeof(T)));
}

template <class T>
CubPatterns<T>::~CubPatterns() {
  if (cudaError_t const result = cudaFreeHost(pinned_); result != cudaSuccess) {
    std::fprintf(stderr, "berth-bench: cudaFreeHost: %s\n", cudaGetErrorString(result));
  }
}

template <class T>
void CubPatterns<T>::sum(T* on_device) {
  std::size_t bytes = storage_.size();
  check(cub::DeviceReduce::Sum(storage_.data(), bytes, in_, on_device, items_,
                               storage_.space().stream()));
}

template <class T>
T CubPatterns<T>::sum_to_host() {
  sum(pinned_);
  storage_.space().fence();
  return *pinned_;
}

template <class T>
void CubPatterns<T>::scan(T* out, bool inclusive) {
  std::size_t bytes = storage_.size();
  auto* const stream = storage_.space().stream();
  check(inclusive
            ? cub::DeviceScan::InclusiveSum(storage_.data(), bytes, in_, out, items_, stream)
            : cub::DeviceScan::ExclusiveSum(storage_.data(), bytes, in_, out, items_, stream));
}

template class CubPatterns<int>;
template class CubPatterns<float>;
template class CubPatterns<double>;

}  // namespace berth::bench
