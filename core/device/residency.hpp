// The residency model: how many blocks of a kernel one multiprocessor holds at once.
// docs/occupancy.md states the rule and how it was measured.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include <berth/core/device/facts.hpp>
#include <berth/core/support/integers.hpp>

namespace berth {

/// The carveout of a launch that sets none and leaves the choice to the driver.
inline constexpr int default_carveout = -1;

/// The launch parameters that decide residency.
struct BlockShape {
  int block_size = 0;
  int dynamic_shared = 0;
  std::optional<int> carveout_percent{};  ///< Empty, or `default_carveout`, if none is set.
};

namespace detail {

inline constexpr int unlimited = std::numeric_limits<int>::max();

/// A warp gets scalar registers in multiples of this.
inline constexpr int scalar_granularity = 16;
inline constexpr int max_scalar_registers = 128;

/// Whether shared memory and L1 are one store, which a launch divides.
constexpr bool has_carveout(GpuVendor vendor) {
  return vendor == GpuVendor::nvidia;
}

constexpr void validate(DeviceFacts const& device, KernelFacts const& kernel) {
  if (std::min({device.multiprocessors, device.warp_size, device.max_warps, device.max_blocks,
                device.max_block_size, device.registers, device.register_partitions,
                device.register_granularity, device.shared_memory, device.shared_granularity}) <=
          0 ||
      device.max_grid_size <= 0) {
    fail("the device facts are incomplete: a limit is not positive; start from known_device()");
  }
  checked("the kernel's registers", kernel.registers, 0, device.max_registers_per_thread);
  checked("the kernel's static shared memory", kernel.static_shared, 0,
          device.max_shared_per_block);
  checked("the kernel's max_block_size", kernel.max_block_size, 0);
  checked("the kernel's scalar registers", kernel.scalar_registers, 0, max_scalar_registers);
}

constexpr int warps_in(DeviceFacts const& device, int block_size) {
  return divide_up(block_size, device.warp_size);
}

/// The warps that one multiprocessor has registers for.
constexpr int warps_by_registers(DeviceFacts const& device, KernelFacts const& kernel) {
  if (kernel.registers == 0) return unlimited;
  int const per_warp = round_up(device.warp_size * kernel.registers, device.register_granularity);
  return device.register_partitions * (device.registers / device.register_partitions / per_warp);
}

constexpr int warps_by_scalar_registers(DeviceFacts const& device, KernelFacts const& kernel) {
  if (device.scalar_registers <= 0 || kernel.scalar_registers == 0) return unlimited;
  int const per_partition = device.scalar_registers / device.register_partitions;
  return device.register_partitions *
         (per_partition / round_up(kernel.scalar_registers, scalar_granularity));
}

constexpr int warp_limit(DeviceFacts const& device, KernelFacts const& kernel) {
  return std::min({device.max_warps, warps_by_registers(device, kernel),
                   warps_by_scalar_registers(device, kernel)});
}

/// The blocks of so many warps that a multiprocessor can keep track of.
constexpr int block_slots(DeviceFacts const& device, int warps) {
  return warps > 1 && device.barriers > 0 ? std::min(device.barriers, device.max_blocks)
                                          : device.max_blocks;
}

/// The dynamic shared memory that a block can have.
constexpr int shared_room(DeviceFacts const& device, KernelFacts const& kernel) {
  return device.max_shared_per_block - kernel.static_shared;
}

constexpr int largest_block(DeviceFacts const& device, KernelFacts const& kernel) {
  return std::min({device.max_block_size, warp_limit(device, kernel) * device.warp_size,
                   kernel.max_block_size > 0 ? kernel.max_block_size : unlimited});
}

/// The resident blocks if shared memory were no object.
constexpr int block_limit(DeviceFacts const& device, KernelFacts const& kernel, int block_size) {
  int const warps = warps_in(device, block_size);
  return std::min(block_slots(device, warps), warp_limit(device, kernel) / warps);
}

/// A block's shared memory as allocated, without the driver's reserve.
constexpr int own_shared(DeviceFacts const& device, KernelFacts const& kernel, int dynamic_shared) {
  return round_up(kernel.static_shared + dynamic_shared, device.shared_granularity);
}

/// The smallest carveout that holds `bytes`, or the largest there is.
constexpr int carveout_holding(DeviceFacts const& device, std::int64_t bytes) {
  for (int const step : device.carveout_steps) {
    if (step >= bytes) return step;
  }
  return device.shared_memory;
}

constexpr int bytes_of_percent(DeviceFacts const& device, int percent) {
  if (percent == default_carveout) return device.shared_memory;
  return static_cast<int>(std::int64_t{device.shared_memory} * percent / 100);
}

/// The carveout that the driver was observed to choose. It counts the blocks that fit the
/// requested size without their reserve, then makes room for them with it.
constexpr int observed_carveout(DeviceFacts const& device, int limit, int own, int percent) {
  int const wanted = bytes_of_percent(device, percent);
  std::int64_t const blocks = own == 0 ? limit : std::clamp(wanted / own, 1, limit);
  return carveout_holding(device,
                          std::max<std::int64_t>(wanted, blocks * (own + device.reserved_shared)));
}

/// The carveout by NVIDIA's occupancy calculator: the requested size, or one block if larger.
constexpr int documented_carveout(DeviceFacts const& device, int own, int percent) {
  return carveout_holding(
      device, std::max(bytes_of_percent(device, percent), own + device.reserved_shared));
}

constexpr int blocks_in_carveout(DeviceFacts const& device, int carveout, int own) {
  int const per_block = own + device.reserved_shared;
  return per_block == 0 ? unlimited : carveout / per_block;
}

/// `resident_blocks` for arguments that are known to be valid.
constexpr int residency(DeviceFacts const& device, KernelFacts const& kernel, int block_size,
                        int dynamic_shared, int percent = default_carveout) {
  if (block_size > largest_block(device, kernel) || dynamic_shared > shared_room(device, kernel)) {
    return 0;
  }
  int const limit = block_limit(device, kernel, block_size);
  int const own = own_shared(device, kernel, dynamic_shared);
  return std::min(limit,
                  blocks_in_carveout(device, observed_carveout(device, limit, own, percent), own));
}

}  // namespace detail

/// The blocks that one multiprocessor holds at once; 0 if such a block cannot launch.
constexpr int resident_blocks(DeviceFacts const& device, KernelFacts const& kernel,
                              BlockShape const& shape) {
  detail::validate(device, kernel);
  int const percent = shape.carveout_percent.value_or(default_carveout);
  if (percent != default_carveout) detail::checked("the carveout in percent", percent, 0, 100);
  return detail::residency(device, kernel, detail::checked("the block size", shape.block_size, 1),
                           detail::checked("the dynamic shared memory", shape.dynamic_shared, 0),
                           percent);
}

}  // namespace berth
