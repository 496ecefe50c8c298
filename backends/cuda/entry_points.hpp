// Finds the functions of NVIDIA's driver through the runtime. For this folder's source files.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

#define BERTH_DETAIL_API(Name) cuda##Name
#define BERTH_DETAIL_API_HAS_USER_OBJECTS 1

#include <berth/backends/gpu/common_runtime.hpp>

// Each shared library has its own copy of a static runtime, and must not call into another's.
#pragma GCC visibility push(hidden)

namespace berth::detail::cuda_driver {

/// The driver's function `name`, in the form that it had in this version of CUDA.
template <class Pointer>
Pointer entry_point(char const* name, [[maybe_unused]] unsigned version = 12000) {
  void* address = nullptr;
  cudaDriverEntryPointQueryResult found{};
#if CUDART_VERSION >= 12050
  auto const result =
      cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableLegacyStream, &found);
#else
  auto const result = cudaGetDriverEntryPoint(name, &address, cudaEnableLegacyStream, &found);
#endif
  cuda_api::check(result, "looking up ", name);
  if (found != cudaDriverEntryPointSuccess) fail("the NVIDIA driver has no ", name);
  return reinterpret_cast<Pointer>(address);
}

/// The same, but null if the driver lacks it, or if the runtime finds no driver or has shut down.
template <class Pointer>
Pointer entry_point_if_any(char const* name, unsigned version = 12000) {
  try {
    return entry_point<Pointer>(name, version);
  } catch (Error const&) {
    return nullptr;
  }
}

/// Throws Error if the call of the driver's function `name` has failed.
inline void check(CUresult result, char const* name) {
  if (result == CUDA_SUCCESS) return;
  char const* text = nullptr;
  if (entry_point<PFN_cuGetErrorName_v6000>("cuGetErrorName")(result, &text) != CUDA_SUCCESS) {
    text = "an unknown error";
  }
  fail(name, " failed: ", text);
}

/// A function of the driver that throws Error if it fails.
template <class Pointer>
class Checked {
 public:
  explicit Checked(char const* name) : name_(name), function_(entry_point<Pointer>(name)) {}

  void operator()(auto... arguments) const { check(function_(arguments...), name_); }

 private:
  char const* name_;
  Pointer function_;
};

}  // namespace berth::detail::cuda_driver

#pragma GCC visibility pop
