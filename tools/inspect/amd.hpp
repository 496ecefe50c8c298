// Reads AMD's kernels with clang-offload-bundler and llvm-readelf.
#pragma once

#include <string>
#include <string_view>

#include <berth/tools/inspect/binary.hpp>

namespace berth::detail {

/// Fills in symbols, architectures and facts. `bytes` are those of the file at `path`. It needs no
/// tool if they hold no code for AMD.
BinaryContents read_amd_code(std::string const& path, std::string_view bytes);

}  // namespace berth::detail
