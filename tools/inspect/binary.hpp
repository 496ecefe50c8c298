// Reads a file's kernels for both vendors, with what a reader of the facts should know.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <berth/core/device/compiled_kernel.hpp>

namespace berth::detail {

struct BinaryContents {
  std::vector<CompiledKernel> kernels{};
  /// Each tells of code that is missing from `kernels`, or whose facts are not final.
  std::vector<std::string> notes{};
};

/// With a device, it gives only the kernels that the device would run, and may save the time of
/// reading the others. The message of an Error begins with the path.
BinaryContents read_binary(std::string const& path, std::optional<DeviceFacts> const& device = {});

}  // namespace berth::detail
