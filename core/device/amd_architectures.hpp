// What follows from the name of an AMD GPU's architecture. docs/occupancy.md gives the sources.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <berth/core/device/facts.hpp>

namespace berth::detail {

/// The digits of a name such as "gfx90a:sramecc+:xnack-", which are hexadecimal. 0 for any other.
constexpr int gfx_number(std::string_view name) {
  constexpr std::string_view prefix = "gfx";
  constexpr std::string_view digits = "0123456789abcdef";
  name = name.substr(0, name.find(':'));
  if (!name.starts_with(prefix) || name.size() > prefix.size() + 4) return 0;
  int number = 0;
  for (char const letter : name.substr(prefix.size())) {
    auto const digit = digits.find(letter);
    if (digit == std::string_view::npos) return 0;
    number = 16 * number + static_cast<int>(digit);
  }
  return number;
}

/// A multiprocessor is four SIMDs and their LDS: a compute unit, or on RDNA a work-group processor,
/// which is what HIP counts there and what clang compiles for.
struct AmdArchitecture {
  int lanes = 64;  ///< The width at which vector registers are counted here.
  int waves_per_simd = 8;
  int vector_registers = 512;  ///< Per lane of a SIMD.
  int vector_granule = 8;
  int most_vector_registers = 512;  ///< Per thread.
  int scalar_registers = 800;       ///< Per SIMD. On RDNA each wave has its own.
  int barriers = 16;
  int lds = 64 * 1024;
  int lds_granule = 512;
};

/// An unknown chip gets the oldest current design of its width, which newer ones have only
/// enlarged, and no limit that could refuse a kernel that was compiled for it.
constexpr AmdArchitecture amd_architecture(int number, int warp_size) {
  AmdArchitecture cdna;
  AmdArchitecture rdna{.lanes = 32,
                       .waves_per_simd = 16,
                       .vector_registers = 1024,
                       .vector_granule = 16,
                       .most_vector_registers = 256,
                       .scalar_registers = 0,
                       .barriers = 32,
                       .lds = 128 * 1024,
                       .lds_granule = 1024};
  switch (number) {
    case 0x90a: return cdna;
    case 0x950:
      cdna.lds = 160 * 1024;
      cdna.lds_granule = 1280;
      return cdna;
    case 0x1100:
    case 0x1101:
    case 0x1151:
    case 0x1200:
    case 0x1201:
      rdna.vector_registers = 1536;
      rdna.vector_granule = 24;
      return rdna;
    default: break;
  }
  switch (number / 16) {
    case 0x90:
      return {.waves_per_simd = 10,
              .vector_registers = 256,
              .vector_granule = 4,
              .most_vector_registers = 256};
    case 0x94: return cdna;
    case 0x101:
      rdna.waves_per_simd = 20;
      rdna.vector_granule = 8;
      rdna.lds_granule = 512;
      return rdna;
    case 0x103:
    case 0x110:
    case 0x115: return rdna;
    default:
      rdna.most_vector_registers = rdna.vector_registers;
      return warp_size == rdna.lanes ? rdna : cdna;
  }
}

/// Adds the facts that follow from the architecture, such as "gfx90a:sramecc+:xnack-". `device`
/// has the name, multiprocessors, warp size, and the limits on a block and a grid.
constexpr DeviceFacts with_amd_architecture(DeviceFacts device, std::string_view gfx_name) {
  constexpr int simds = 4;
  device.vendor = GpuVendor::amd;
  device.architecture = gfx_number(gfx_name);
  AmdArchitecture const design = amd_architecture(device.architecture, device.warp_size);
  device.max_warps = simds * design.waves_per_simd;
  device.max_blocks = device.max_warps;
  device.barriers = design.barriers;
  device.max_grid_threads = (std::int64_t{1} << 32) - 1;
  device.register_partitions = simds;
  device.registers = simds * design.lanes * design.vector_registers;
  device.register_granularity = design.lanes * design.vector_granule;
  device.max_registers_per_thread = design.most_vector_registers;
  device.scalar_registers = simds * design.scalar_registers;
  device.shared_granularity = design.lds_granule;
  device.shared_memory = std::max(design.lds, device.max_shared_per_block);
  device.reserved_shared = 0;
  device.l1_and_shared = 0;
  device.carveout_steps.fill(device.shared_memory);
  device.measured = false;
  return device;
}

}  // namespace berth::detail
