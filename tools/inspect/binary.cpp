#include <algorithm>
#include <filesystem>
#include <iterator>

#include <berth/core/error.hpp>
#include <berth/tools/inspect/amd.hpp>
#include <berth/tools/inspect/binary.hpp>
#include <berth/tools/inspect/compiled_kernels.hpp>
#include <berth/tools/inspect/mapped_file.hpp>
#include <berth/tools/inspect/names.hpp>
#include <berth/tools/inspect/nvidia.hpp>
#include <berth/tools/inspect/signatures.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth {
namespace detail {
namespace {

void append(BinaryContents& all, BinaryContents part) {
  std::ranges::move(part.kernels, std::back_inserter(all.kernels));
  std::ranges::move(part.notes, std::back_inserter(all.notes));
}

BinaryContents read_gpu_code(std::string const& path, std::optional<DeviceFacts> const& device) {
  MappedFile const file(path);
  std::string_view const bytes = file.bytes();
  check_complete(bytes);
  // No tool takes an absolute path for an option.
  std::string const absolute = std::filesystem::absolute(path);

  BinaryContents contents;
  auto const read_vendor = [&](GpuVendor vendor) {
    if (vendor == GpuVendor::amd) {
      append(contents, read_amd_code(absolute, bytes));
    } else if (has_nvidia_code(bytes)) {
      append(contents, read_nvidia_code(absolute, device));
    }
  };
  GpuVendor const first = device ? device->vendor : GpuVendor::nvidia;
  read_vendor(first);
  // If the device has no kernel, the other vendor's are read for the error to name.
  if (!device || contents.kernels.empty()) {
    read_vendor(first == GpuVendor::amd ? GpuVendor::nvidia : GpuVendor::amd);
  }
  if (contents.kernels.empty()) {
    fail(contents.notes.empty() ? why_no_gpu_code(bytes) : contents.notes.front());
  }
  return contents;
}

}  // namespace

BinaryContents read_binary(std::string const& path, std::optional<DeviceFacts> const& device) try {
  BinaryContents contents = read_gpu_code(path, device);
  for (CompiledKernel& each : contents.kernels) each.file = path;
  contents.kernels =
      device ? kernels_for(*device, contents.kernels) : without_copies(contents.kernels);
  append(contents, {.notes = name_kernels(contents.kernels)});
  return contents;
} catch (std::runtime_error const& error) {
  fail(printable(path), ": ", error.what());
}

}  // namespace detail

std::vector<CompiledKernel> compiled_kernels(std::string const& path) {
  return detail::read_binary(path).kernels;
}

}  // namespace berth
