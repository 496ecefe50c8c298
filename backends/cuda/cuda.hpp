#pragma once

#include <cstddef>
#include <string_view>

#include <berth/backends/backend.hpp>
#include <berth/backends/gpu/space.hpp>
#include <berth/core/portability.hpp>

struct CUstream_st;  // What a cudaStream_t points to.

namespace berth {

/// Runs launches on an NVIDIA GPU, in the order of one stream. Any file can make the space and its
/// Buffers; only one compiled as CUDA can launch on it.
class Cuda : public detail::GpuSpace<Cuda, CUstream_st*> {
 public:
  using GpuSpace::GpuSpace;

  static constexpr std::string_view name() { return "Cuda"; }

  // For back ends; the type is not public. Each shared object has its own, as it has its own copy
  // of the CUDA runtime, which knows only that object's kernels.
  [[gnu::visibility("hidden")]] static detail::GpuLauncher& launcher();
};

template <>
struct detail::Memory<Cuda> : GpuMemory<Cuda> {};

}  // namespace berth

#if defined(__CUDACC__)

#include <berth/backends/gpu/dispatch.hpp>

namespace berth::detail {

struct CudaVendor {
  static constexpr std::size_t max_parameter_bytes = 32'764;
  /// The rest is for Berth's own parameters.
  static constexpr std::size_t max_functor_bytes = 32'000;

  static __device__ unsigned multiprocessor() {
    unsigned id = 0;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
    return id;
  }

  static __device__ void pause() { __nanosleep(500); }
};

template <>
struct Backend<Cuda> : GpuBackend<Cuda, CudaVendor> {};

}  // namespace berth::detail

#endif
