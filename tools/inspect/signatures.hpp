// Tells from a file's magic numbers whose GPU code it has, so that only that vendor's tools are
// needed. The tools read the containers themselves.
#pragma once

#include <string_view>
#include <vector>

namespace berth::detail {

/// Throws an Error if the file ends before its headers say. The vendors' tools would report no
/// code, or only a part of it.
void check_complete(std::string_view file);

/// Whether it is a cubin, or has a fat binary.
bool has_nvidia_code(std::string_view file);

bool is_amd_code_object(std::string_view file);

/// Whether it has an object file from -fgpu-rdc, whose GPU code is bitcode.
bool has_amd_bitcode(std::string_view file);

/// A linked HIP program has a bundle for each source file, of which clang-offload-bundler would
/// read only the first. Other bytes may follow one that is not compressed.
std::vector<std::string_view> offload_bundles(std::string_view file);

/// For a file in which no tool found a kernel.
char const* why_no_gpu_code(std::string_view file);

}  // namespace berth::detail
