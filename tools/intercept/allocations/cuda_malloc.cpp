// Puts an AllocationCache behind cudaMalloc and cudaFree, in a program or a shared library that is
// linked with --wrap for both. The linker then sends each call of NAME to __wrap_NAME, and gives
// the runtime's function the name __real_NAME.

#include <cuda_runtime_api.h>

#include <berth/backends/cuda/driver.hpp>
#include <berth/tools/intercept/allocations/cache.hpp>
#include <berth/tools/intercept/allocations/limit.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names

// Weak, so that a program which takes the whole library links without --wrap too.
extern "C" [[gnu::weak]] cudaError_t __real_cudaMalloc(void** address, std::size_t bytes);
extern "C" [[gnu::weak]] cudaError_t __real_cudaFree(void* address);

namespace berth::detail {
namespace {

class CudaHeap final : public DeviceHeap {
 public:
  int allocate(void** address, std::size_t bytes) override {
    return __real_cudaMalloc(address, bytes);
  }
  int deallocate(void* address) override { return __real_cudaFree(address); }
  void forget_error() override { static_cast<void>(cudaGetLastError()); }

  std::uint64_t context() override { return cuda_driver::current_context(); }
  std::optional<std::uint64_t> identify(void* address) override {
    return cuda_driver::allocation_at(address);
  }
};

/// Never destroyed, so that static objects can still free.
AllocationCache& cuda_allocations() {
  static auto& cache = *new AllocationCache(*new CudaHeap, &allocation_cache_limit);
  return cache;
}

}  // namespace
}  // namespace berth::detail

// Weak, so that a program's own wrappers win. Hidden, since each shared library may have its own
// copy of the runtime.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] cudaError_t __wrap_cudaMalloc(
    void** address, std::size_t bytes) {
  return static_cast<cudaError_t>(berth::detail::cuda_allocations().allocate(address, bytes));
}

extern "C" [[gnu::weak, gnu::visibility("hidden")]] cudaError_t __wrap_cudaFree(void* address) {
  return static_cast<cudaError_t>(berth::detail::cuda_allocations().deallocate(address));
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
