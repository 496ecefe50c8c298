// A kernel that a user wrote, as the back ends pass it around.
#pragma once

#include <cstddef>
#include <span>

#include <berth/core/device/facts.hpp>
#include <berth/core/identity.hpp>

namespace berth::detail {

struct UserKernel {
  void const* function;
  /// Whether that is a CUfunction or a hipFunction_t, and not the address of a `__global__`
  /// function. Once its module is unloaded, another kernel may get the same handle.
  bool is_handle;
};

struct KernelArguments {
  void** values;  ///< A null pointer follows the last.
  std::span<std::size_t const> sizes;
};

/// What a space has found out about a user's kernel.
struct UserKernelInfo {
  KernelFacts facts;
  KernelType* type;
};

}  // namespace berth::detail
