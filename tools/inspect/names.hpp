// Gives compiled kernels their readable names.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <berth/core/device/compiled_kernel.hpp>

namespace berth::detail {

/// Sets `name` and `form` from `symbol`. Returns notes for the reader, if some names stay mangled.
std::vector<std::string> name_kernels(std::span<CompiledKernel> kernels);

}  // namespace berth::detail
