// The few calls that the kernels make to a vendor's runtime themselves.
#pragma once

#include <string_view>

#include <berth/berth.hpp>

namespace berth::detail {

/// Throws Error if the space's kernels cannot reach `address`, as far as that can be told.
template <class Space>
  requires(!GpuExecutionSpace<Space>)
void check_reachable(Space const& /*space*/, std::string_view /*what*/, void const* /*address*/) {}

#if BERTH_HAS_CUDA && defined(__CUDACC__)

inline void check_call(std::string_view what, cudaError_t result) {
  if (result != cudaSuccess) fail(what, " failed: ", cudaGetErrorString(result));
}

/// Makes a call that returns a cudaError_t, with the space's device current.
template <class Call>
void call_on_device(Cuda const& space, std::string_view what, Call const& call) {
  int before = 0;
  check_call(what, cudaGetDevice(&before));
  check_call(what, cudaSetDevice(space.device()));
  cudaError_t const result = call();
  check_call(what, cudaSetDevice(before));
  check_call(what, result);
}

template <std::same_as<Cuda> Space>
void check_reachable(Space const& space, std::string_view what, void const* address) {
  cudaPointerAttributes attributes{};
  check_call("looking up an address", cudaPointerGetAttributes(&attributes, address));
  if (attributes.type != cudaMemoryTypeUnregistered) return;
  int reaches_all = 0;
  check_call("asking the device",
             cudaDeviceGetAttribute(&reaches_all, cudaDevAttrPageableMemoryAccess, space.device()));
  if (reaches_all == 0) fail("the GPU cannot reach ", what, " in host memory; use a Buffer");
}

#endif

}  // namespace berth::detail
