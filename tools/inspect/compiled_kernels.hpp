// The kernels that a compiler left in a file.
#pragma once

#include <string>
#include <vector>

#include <berth/core/device/compiled_kernel.hpp>

namespace berth {

/// Reads an executable, a library, an object file or a GPU's code object, and returns each kernel
/// once for each architecture. It runs cuobjdump for NVIDIA's code and LLVM's tools for AMD's; see
/// docs/inspect.md. Throws Error if a tool is missing, or the file has no machine code of a kernel.
std::vector<CompiledKernel> compiled_kernels(std::string const& path);

}  // namespace berth
