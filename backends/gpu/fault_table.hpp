// The index faults of one device, kept apart by stream.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include <berth/backends/gpu/index_fault.hpp>
#include <berth/backends/gpu/runtime.hpp>

namespace berth::detail {

/// Each stream that launches with an alarm gets a slot. Nothing tells when a stream is destroyed,
/// so once all slots are given out, the oldest without a fault changes hands. A fault carries its
/// stream's number, and so is still found after that. The table is part of ProcessState.
class FaultTable {
 public:
  static constexpr std::size_t slot_count = 1024;

  // The table's device must be current for these.

  /// `subject` must last until the process ends.
  IndexAlarm alarm(GpuRuntime& runtime, Stream stream, char const* subject);

  /// Throws Error for a fault of this stream, whose work must be complete, and forgets the fault.
  void throw_if_raised(GpuRuntime& runtime, Stream stream);

 private:
  std::size_t slot_of(std::uint64_t stream);

  std::mutex mutex_;
  IndexFault* slots_ = nullptr;
  std::atomic<std::size_t> used_ = 0;
  std::size_t oldest_ = 0;
  std::array<std::uint64_t, slot_count> owners_{};
};

}  // namespace berth::detail
