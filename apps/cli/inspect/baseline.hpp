// Reads the kernels of an earlier `berth inspect --json`.
#pragma once

#include <string>
#include <vector>

#include <berth/core/device/compiled_kernel.hpp>

namespace berth::apps::inspector {

/// Throws an Error that names the file, and the kernel and field at fault.
std::vector<CompiledKernel> read_baseline(std::string const& path);

}  // namespace berth::apps::inspector
