// What all copies of Berth in one process have in common. Berth is a static library, so the
// program and each shared library have a copy of their own, with its own variables.
#pragma once

#include <array>
#include <mutex>
#include <span>

#include <berth/backends/gpu/fault_table.hpp>
#include <berth/core/device/facts.hpp>

namespace berth::detail {

/// The copies may come from different releases and compilers. So this holds no container of the
/// standard library but arrays, and any change to its layout needs a new version in the .cpp file.
struct ProcessState {
  static constexpr std::size_t most_devices = 32;

  /// By the device's number.
  std::span<FaultTable> faults_of(GpuVendor vendor) {
    return vendor == GpuVendor::amd ? amd_faults : nvidia_faults;
  }

  /// To be held from setting an attribute on a kernel until the kernel is launched.
  std::mutex& attributes_of(void const* kernel) {
    return kernel_locks.at(reinterpret_cast<std::uintptr_t>(kernel) % kernel_locks.size());
  }

  std::array<FaultTable, most_devices> nvidia_faults{};
  std::array<FaultTable, most_devices> amd_faults{};
  std::array<std::mutex, 31> kernel_locks{};
};

/// The same object for all copies, however they were linked or loaded. The first call keeps the
/// caller's library loaded for good, since the state and the GPU's runtime will point into it.
[[gnu::visibility("hidden")]] ProcessState& process_state();

}  // namespace berth::detail
