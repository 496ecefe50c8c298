// Reads NVIDIA's kernels with cuobjdump.
#pragma once

#include <optional>
#include <string>

#include <berth/tools/inspect/binary.hpp>

namespace berth::detail {

/// Fills in symbols, architectures and facts. Kernels that `device` cannot run may be left out,
/// unless it can run none; then they may lack their launch bounds.
BinaryContents read_nvidia_code(std::string const& path, std::optional<DeviceFacts> const& device);

}  // namespace berth::detail
