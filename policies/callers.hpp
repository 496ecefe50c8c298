// Every call from Berth to users' code goes through one of these callers, so that a GPU compiler
// can check it. Where a host-device function calls host-only code, nvcc drops the call from the
// kernel. It does not know whether a kernel reaches that function, so Berth has to tell it, by the
// choice of the caller. Clang does know, and gives an error by itself.
#pragma once

#include <string_view>
#include <type_traits>

#include <berth/core/properties/concepts.hpp>
#include <berth/core/support/portability.hpp>

namespace berth::detail {

/// For launches on the host, which take any code without a warning.
struct HostCaller {
#define BERTH_DETAIL_CALLER_CHECK BERTH_DETAIL_UNCHECKED
#define BERTH_DETAIL_CALLER_FUNCTION BERTH_INLINE_FUNCTION
#include <berth/policies/caller_members.hpp>
};

/// For launches on a GPU: host-only code is a compile error.
struct GpuCaller {
#if defined(__NVCC__) && BERTH_ON_DEVICE
#define BERTH_DETAIL_CALLER_CHECK
#define BERTH_DETAIL_CALLER_FUNCTION __device__ __forceinline__
#elif BERTH_ON_DEVICE && defined(__OPTIMIZE__)
// Clang may leave a large functor as a function that its kernels share. It would then get only the
// registers of the kernel that has fewest, and its spills would count for none of them.
// Without the optimiser, the unused function would stay, and Clang fails on its shared memory.
#define BERTH_DETAIL_CALLER_CHECK
#define BERTH_DETAIL_CALLER_FUNCTION __attribute__((flatten)) BERTH_INLINE_FUNCTION
#else
#define BERTH_DETAIL_CALLER_CHECK BERTH_DETAIL_UNCHECKED
#define BERTH_DETAIL_CALLER_FUNCTION BERTH_INLINE_FUNCTION
#endif
#include <berth/policies/caller_members.hpp>
};

template <class Space>
using CallerOn = std::conditional_t<GpuExecutionSpace<Space>, GpuCaller, HostCaller>;

/// For code that may run on either side: nvcc warns of host-only code.
struct WarningCaller {
#define BERTH_DETAIL_CALLER_CHECK
#define BERTH_DETAIL_CALLER_FUNCTION BERTH_INLINE_FUNCTION
#include <berth/policies/caller_members.hpp>
};

/// Whether nvcc's front end calls `T` a lambda. No trait of the language tells.
template <class T>
constexpr bool is_lambda_to_nvcc() {
  return std::string_view(__PRETTY_FUNCTION__).find("T = lambda [") != std::string_view::npos;
}

/// For calls from inside a functor, where the execution space is not known. A lambda needs no
/// check, since it is device code wherever the function around it is.
struct NestedCaller : WarningCaller {
  template <class Functor, class... Arguments>
  static BERTH_INLINE_FUNCTION void invoke(Functor const& functor, Arguments&&... arguments) {
    using Caller = std::conditional_t<is_lambda_to_nvcc<Functor>(), HostCaller, WarningCaller>;
    Caller::invoke(functor, static_cast<Arguments&&>(arguments)...);
  }
};

/// Calls a functor as Kokkos does: with the work tag first, if there is one.
template <class Caller, class Tag, class Functor, class... Arguments>
BERTH_INLINE_FUNCTION void call(Functor const& functor, Arguments&&... arguments) {
  if constexpr (std::is_void_v<Tag>) {
    Caller::invoke(functor, arguments...);
  } else {
    Caller::invoke(functor, Tag{}, arguments...);
  }
}

}  // namespace berth::detail
