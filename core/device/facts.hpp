// What the planner knows about a GPU and about a compiled kernel.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace berth {

enum class GpuVendor : std::uint8_t { nvidia, amd };

/// The limits of one GPU. Sizes are in bytes. Counts are per multiprocessor unless they say so.
struct DeviceFacts {
  std::string_view name{};
  /// The compute capability times ten: 90 for an H100. For AMD, 0x90a stands for gfx90a.
  int architecture = 0;
  int multiprocessors = 0;  ///< In the whole device.
  int warp_size = 32;
  int max_warps = 0;
  int max_blocks = 0;
  int max_block_size = 1024;
  std::int64_t max_grid_size = 2'147'483'647;
  int registers = 65'536;
  int register_partitions = 4;     ///< A warp's registers all come from one partition.
  int register_granularity = 256;  ///< A warp gets registers in multiples of this.
  int max_registers_per_thread = 255;
  int shared_memory = 0;         ///< The largest carveout, or all of the LDS.
  int max_shared_per_block = 0;  ///< By opt-in.
  int reserved_shared = 0;       ///< What the driver adds to each block.
  int shared_granularity = 128;
  int l1_and_shared = 0;  ///< L1 gets what the carveout leaves of this.
  /// The smaller sizes that the carveout can take, ascending. `shared_memory` is always a step.
  std::array<int, 12> carveout_steps{};
  /// Whether the residency model has been checked on this architecture's hardware.
  bool measured = false;
  GpuVendor vendor = GpuVendor::nvidia;
  int scalar_registers = 0;  ///< Split over the partitions. 0 if they never keep a warp out.
  int barriers = 0;  ///< Each block of several warps takes one. 0 if there are always enough.
  std::int64_t max_grid_threads = 0;  ///< A limit on grid size times block size; 0 for none.

  friend constexpr bool operator==(DeviceFacts const&, DeviceFacts const&) = default;
};

/// What one compiled kernel needs.
struct KernelFacts {
  int registers = 32;        ///< Per thread. For AMD, vector and accumulation registers together.
  int static_shared = 0;     ///< Bytes per block.
  int max_block_size = 0;    ///< A limit that the compiler set; 0 for none.
  int scalar_registers = 0;  ///< Per warp, on AMD. 0 if not known.
  /// The NVIDIA architecture whose instructions it may use, such as 80. 0 for the device's own.
  int compiled_for = 0;
  /// Bytes per thread, which AMD calls scratch: spilled registers, and arrays that fit in none.
  int local_memory = 0;
  /// Vector registers per thread. Only AMD's binaries tell them, and no runtime does.
  std::optional<int> spilled_registers{};

  friend constexpr bool operator==(KernelFacts const&, KernelFacts const&) = default;
};

}  // namespace berth
