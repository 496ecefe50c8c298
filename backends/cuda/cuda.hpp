#pragma once

#include <cstddef>
#include <string_view>

#include <berth/backends/gpu/space.hpp>
#include <berth/backends/launch/backend.hpp>
#include <berth/core/support/portability.hpp>

struct CUfunc_st;    // What a CUfunction points to.
struct CUstream_st;  // What a cudaStream_t points to.

namespace berth {

/// Runs launches on an NVIDIA GPU, in the order of one stream. Any file can make the space and its
/// Buffers; only one compiled as CUDA can launch on it.
class Cuda : public detail::GpuSpace<Cuda, CUstream_st*> {
 public:
  using GpuSpace::GpuSpace;
  using function_type = CUfunc_st*;  ///< A CUfunction.

  static constexpr std::string_view name() { return "Cuda"; }

  // For back ends; the type is not public. Each shared object has its own, as it has its own copy
  // of the CUDA runtime, which knows only that object's kernels.
  [[gnu::visibility("hidden")]] static detail::GpuLauncher& launcher();
};

template <>
struct detail::Memory<Cuda> : GpuMemory<Cuda> {};

namespace detail {

/// HIP uses it too, for what its API lacks on NVIDIA's GPUs.
[[gnu::visibility("hidden")]] GpuRuntime& cuda_runtime();

/// Whether the toolkit, the driver or a profiler cannot take a carveout with a launch. Then every
/// launch sets it on the kernel first.
[[gnu::visibility("hidden")]] bool cuda_sets_carveout_on_kernel();

}  // namespace detail
}  // namespace berth

#if defined(__CUDACC__)

#include <berth/backends/gpu/dispatch.hpp>

template <>
struct berth::detail::Backend<berth::Cuda> : GpuBackend<Cuda> {};

#endif
