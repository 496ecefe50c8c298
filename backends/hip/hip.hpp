#pragma once

#include <string_view>

#include <berth/backends/gpu/space.hpp>
#include <berth/backends/launch/backend.hpp>
#include <berth/config.hpp>
#include <berth/core/support/portability.hpp>

// What a hipFunction_t and a hipStream_t point to.
#if BERTH_HIP_ON_NVIDIA
struct CUfunc_st;
struct CUstream_st;
#else
struct ihipModuleSymbol_t;
struct ihipStream_t;
#endif

namespace berth {
namespace detail {

#if BERTH_HIP_ON_NVIDIA
using HipFunction = CUfunc_st*;
using HipStream = CUstream_st*;
#else
using HipFunction = ihipModuleSymbol_t*;
using HipStream = ihipStream_t*;
#endif

}  // namespace detail

/// Runs launches on a GPU through HIP, in the order of one stream. Any file can make the space and
/// its Buffers; only one compiled as HIP can launch on it.
class Hip : public detail::GpuSpace<Hip, detail::HipStream> {
 public:
  using GpuSpace::GpuSpace;
  using function_type = detail::HipFunction;  ///< A hipFunction_t.

  static constexpr std::string_view name() { return "Hip"; }

  // For back ends; the type is not public. Each shared object has its own, as with Cuda.
  [[gnu::visibility("hidden")]] static detail::GpuLauncher& launcher();
};

template <>
struct detail::Memory<Hip> : GpuMemory<Hip> {};

}  // namespace berth

#if BERTH_HIP_ON_NVIDIA ? defined(__CUDACC__) : defined(__HIP__)

#include <berth/backends/gpu/dispatch.hpp>

template <>
struct berth::detail::Backend<berth::Hip> : GpuBackend<Hip> {};

#endif
