// GPUs that can be planned for without being present.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <berth/core/device/amd_architectures.hpp>
#include <berth/core/device/facts.hpp>
#include <berth/core/error.hpp>

namespace berth {
namespace detail {

inline constexpr int kib = 1024;

/// Adds the facts that no runtime call reports; they follow from the architecture.
constexpr DeviceFacts with_nvidia_architecture(DeviceFacts device) {
  bool const before_ampere = device.architecture < 80;
  int const smallest_step = device.architecture == 75 ? 32 * kib : 0;
  device.shared_granularity = before_ampere ? 256 : 128;
  device.l1_and_shared = device.shared_memory + (before_ampere ? 32 : 28) * kib;
  device.carveout_steps.fill(device.shared_memory);
  std::size_t count = 0;
  for (int const step : {0, 8, 16, 32, 64, 100, 132, 164, 196, 228}) {
    if (step * kib >= smallest_step && step * kib < device.shared_memory) {
      device.carveout_steps[count++] = step * kib;
    }
  }
  device.measured = device.architecture == 90;
  return device;
}

constexpr DeviceFacts nvidia_device(std::string_view name, int architecture, int multiprocessors,
                                    int max_warps, int max_blocks, int shared_kib) {
  int const reserved = architecture < 80 ? 0 : kib;
  return with_nvidia_architecture({.name = name,
                                   .architecture = architecture,
                                   .multiprocessors = multiprocessors,
                                   .max_warps = max_warps,
                                   .max_blocks = max_blocks,
                                   .shared_memory = shared_kib * kib,
                                   .max_shared_per_block = shared_kib * kib - reserved,
                                   .reserved_shared = reserved});
}

constexpr DeviceFacts amd_device(std::string_view name, std::string_view gfx_name,
                                 int multiprocessors, int warp_size) {
  return with_amd_architecture({.name = name,
                                .multiprocessors = multiprocessors,
                                .warp_size = warp_size,
                                .max_shared_per_block = 64 * kib},
                               gfx_name);
}

/// The architecture as compilers name it: "sm_90" or "gfx90a".
inline std::string architecture_name(DeviceFacts const& device) {
  if (device.vendor == GpuVendor::nvidia) return "sm_" + as_text(device.architecture);
  if (device.architecture <= 0) return "unknown";
  std::string digits;
  for (int rest = device.architecture; rest > 0; rest /= 16) {
    digits.insert(digits.begin(), "0123456789abcdef"[rest % 16]);
  }
  return "gfx" + digits;
}

// The SXM parts, where there is a choice. An MI250X shows as two devices, and this is one of them.
inline constexpr std::array known_device_table{
    // name, architecture, multiprocessors, warps, blocks, KiB of shared memory
    nvidia_device("v100", 70, 80, 64, 32, 96), nvidia_device("a100", 80, 108, 64, 32, 164),
    nvidia_device("l40s", 89, 142, 48, 24, 100), nvidia_device("h100", 90, 132, 64, 32, 228),
    nvidia_device("h200", 90, 132, 64, 32, 228), nvidia_device("b200", 100, 148, 64, 32, 228),
    // name, architecture, multiprocessors, lanes
    amd_device("mi250x", "gfx90a", 110, 64), amd_device("mi300x", "gfx942", 304, 64),
    amd_device("rx7900xtx", "gfx1100", 48, 32)};

[[noreturn]] inline void fail_unknown_device(std::string_view name) {
  std::string names;
  for (auto const& device : known_device_table) {
    names.append(names.empty() ? "" : ", ").append(device.name);
  }
  fail("unknown device '", name, "'; the known devices are ", names);
}

}  // namespace detail

/// Every device that `known_device` knows.
constexpr std::span<DeviceFacts const> known_devices() {
  return detail::known_device_table;
}

/// The facts of a GPU by name, such as "h200", in either case. Throws Error for an unknown name.
constexpr DeviceFacts known_device(std::string_view name) {
  auto const same_letter = [](char given, char lower) {
    return (given >= 'A' && given <= 'Z' ? given - 'A' + 'a' : given) == lower;
  };
  for (auto const& device : known_devices()) {
    if (std::ranges::equal(name, device.name, same_letter)) {
      return device;
    }
  }
  detail::fail_unknown_device(name);
}

}  // namespace berth
