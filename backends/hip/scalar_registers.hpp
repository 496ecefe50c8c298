// HIP does not report a kernel's scalar registers, but its occupancy calculator counts them.
#pragma once

#include <berth/core/device/residency.hpp>

namespace berth::detail {

/// Adds the most scalar registers that let `blocks` blocks of one warp be resident, if nothing else
/// that is known of the kernel explains why there are no more.
constexpr KernelFacts with_scalar_registers(DeviceFacts const& device, KernelFacts kernel,
                                            int blocks) {
  // The calculator counts no more, even on gfx908 and older, whose SIMDs hold ten. So a count that
  // reaches this says nothing about registers.
  constexpr int most_waves_per_simd = 8;
  if (device.scalar_registers == 0 || blocks <= 0 ||
      blocks >= most_waves_per_simd * device.register_partitions) {
    return kernel;
  }
  KernelFacts trial = kernel;
  trial.scalar_registers =
      device.scalar_registers / blocks / scalar_granularity * scalar_granularity;
  bool const explains = trial.scalar_registers <= max_scalar_registers &&
                        warps_by_scalar_registers(device, trial) == blocks;
  return explains && blocks < resident_blocks(device, kernel, {device.warp_size}) ? trial : kernel;
}

}  // namespace berth::detail
