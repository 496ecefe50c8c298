#include "cli/inspect/rating.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include <berth/core/device/known_devices.hpp>
#include <berth/core/planner/planner.hpp>

namespace berth::apps::inspector {
namespace {

int warps_resident(DeviceFacts const& device, detail::BlockOption const& block) {
  return block.most * detail::warps_in(device, block.size);
}

/// The smallest of the block sizes that keep the most warps resident.
detail::BlockOption best_block(DeviceFacts const& device, KernelFacts const& kernel,
                               Options const& options) {
  auto const option = [&](int size) {
    return detail::BlockOption{
        .size = size,
        .shared = options.dynamic_shared,
        .most = detail::residency(device, kernel, size, options.dynamic_shared)};
  };
  if (options.block_size > 0) return option(options.block_size);
  int const largest = std::max(detail::largest_block(device, kernel), 1);
  detail::BlockOption best = option(std::min(device.warp_size, largest));
  for (int warps = 2; warps <= detail::warps_in(device, largest); ++warps) {
    auto const block = option(std::min(warps * device.warp_size, largest));
    if (warps_resident(device, block) > warps_resident(device, best)) best = block;
  }
  return best;
}

std::string_view limit_of(DeviceFacts const& device, KernelFacts const& kernel,
                          detail::BlockOption const& block) {
  if (kernel.max_block_size > 0 && block.size > kernel.max_block_size) return "launch bounds";
  return to_string(detail::hardware_limit(device, kernel, block));
}

HighestOccupancy highest_occupancy(DeviceFacts const& device, KernelFacts const& kernel,
                                   Options const& options) {
  detail::validate(device, kernel);
  auto const percent_with = [&](int registers) {
    KernelFacts changed = kernel;
    changed.registers = registers;
    return 100.0 * warps_resident(device, best_block(device, changed, options)) / device.max_warps;
  };
  auto const block = best_block(device, kernel, options);
  HighestOccupancy highest{.device = device.name,
                           .percent = percent_with(kernel.registers),
                           .block_size = block.size,
                           .limit = limit_of(device, kernel, block)};
  if (percent_with(1) > highest.percent) {
    int registers = kernel.registers - 1;
    while (percent_with(registers) <= highest.percent) --registers;
    highest.next_step = RegisterStep{kernel.registers - registers, percent_with(registers)};
  }
  return highest;
}

std::optional<DeviceFacts> known_device_of(CompiledKernel const& kernel) {
  for (DeviceFacts const& device : known_devices()) {
    if (device.vendor == kernel.vendor && device.architecture == kernel.architecture) return device;
  }
  return std::nullopt;
}

}  // namespace

RatedKernel rate(CompiledKernel kernel, Options const& options) {
  RatedKernel rated{std::move(kernel)};
  if (auto const device = options.device ? options.device : known_device_of(rated.kernel)) {
    rated.occupancy = highest_occupancy(*device, rated.kernel.facts, options);
  }
  return rated;
}

Spills spills_of(CompiledKernel const& kernel) {
  if (auto const spilled = kernel.facts.spilled_registers) return {*spilled, "spilled registers"};
  return {kernel.facts.local_memory, "bytes of local memory"};
}

std::string title_of(CompiledKernel const& kernel) {
  return kernel.form.empty() ? kernel.name : kernel.name + " [" + kernel.form + "]";
}

std::string as_percent(double percent) {
  return fmt::format("{:g}%", std::floor(100 * percent) / 100);
}

}  // namespace berth::apps::inspector
