// What the planner knows about a GPU and about a compiled kernel.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace berth {

/// The limits of one GPU. Sizes are in bytes. Counts are per multiprocessor unless they say so.
struct DeviceFacts {
  std::string_view name{};
  int architecture = 0;     ///< The compute capability times ten: 90 for an H100.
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
  int shared_memory = 0;         ///< The largest carveout.
  int max_shared_per_block = 0;  ///< By opt-in.
  int reserved_shared = 0;       ///< What the driver adds to each block.
  int shared_granularity = 128;
  int l1_and_shared = 0;  ///< L1 gets what the carveout leaves of this.
  /// The smaller sizes that the carveout can take, ascending. `shared_memory` is always a step.
  std::array<int, 12> carveout_steps{};
  /// Whether the residency model has been checked on this architecture's hardware.
  bool measured = false;

  friend constexpr bool operator==(DeviceFacts const&, DeviceFacts const&) = default;
};

/// What one compiled kernel needs.
struct KernelFacts {
  int registers = 32;      ///< Per thread.
  int static_shared = 0;   ///< Bytes per block.
  int max_block_size = 0;  ///< A limit that the compiler set; 0 for none.

  friend constexpr bool operator==(KernelFacts const&, KernelFacts const&) = default;
};

}  // namespace berth
