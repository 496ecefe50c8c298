// Turns a request into a plan for a GPU. Pure arithmetic: no GPU is needed, and no driver.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/core/plan.hpp>
#include <berth/core/planner/array_grid.hpp>
#include <berth/core/planner/block_choice.hpp>
#include <berth/core/planner/carveout_search.hpp>
#include <berth/core/planner/grid.hpp>
#include <berth/core/planner/outcomes.hpp>
#include <berth/core/planner/overlap.hpp>

namespace berth {
namespace detail {

/// The part of a plan that depends on the number of items only by `class_of_items`. It takes
/// a search to find, so launchers cache it.
struct Residency {
  int block_size = 0;
  int dynamic_shared = 0;
  int padding = 0;
  int carveout_percent = default_carveout;
  int carveout = 0;
  int blocks = 0;
  bool held_by_grid = false;  ///< No padding gives `blocks`, so the grid's size must.
  Limit limit = Limit::none;
  SettingOutcome occupancy{};
  SettingOutcome block{};
};

/// What keeps the kernel from having more than `block.most` resident blocks.
constexpr Limit hardware_limit(DeviceFacts const& device, KernelFacts const& kernel,
                               BlockOption const& block) {
  int const warps = warps_in(device, block.size);
  if (block.most == device.max_warps / warps) return Limit::warps;
  if (block.most == warps_by_registers(device, kernel) / warps) return Limit::registers;
  if (block.most == warps_by_scalar_registers(device, kernel) / warps) {
    return Limit::scalar_registers;
  }
  return block.most == block_slots(device, warps) ? Limit::blocks : Limit::shared_memory;
}

constexpr SettingOutcome clamped_by(Limit limit) {
  switch (limit) {
    case Limit::registers: return {Status::clamped, "the kernel's registers allow no more"};
    case Limit::scalar_registers:
      return {Status::clamped, "the kernel's scalar registers allow no more"};
    case Limit::shared_memory:
      return {Status::clamped, "the kernel's shared memory allows no more"};
    case Limit::temporary_memory: return {Status::clamped, "the arrays' memory allows no more"};
    case Limit::blocks: return {Status::clamped, "a multiprocessor holds no more blocks"};
    default: return {Status::clamped, "no further block of this size fits a multiprocessor"};
  }
}

constexpr SettingOutcome occupancy_outcome(LaunchRequest const& request, BlockOption const& block,
                                           int shortfall, Limit limit) {
  if (!request.occupancy_percent) return {Status::honoured, "as many blocks as fit are resident"};
  if (block.rounded == 0) return {Status::clamped, "at least one block must be resident"};
  bool const free_choice = request.block_size == 0 && request.team_size == 0;
  if (block.clamped() || (free_choice && shortfall > BlockChooser::tolerance)) {
    return clamped_by(limit);
  }
  return {Status::honoured, shortfall == 0 ? "met exactly" : "rounded to whole blocks"};
}

/// Adds the padding and the carveout that leave exactly `chosen.blocks` resident, if any do.
constexpr bool hold_by_padding(DeviceFacts const& device, KernelFacts const& kernel,
                               Residency& chosen) {
  int const own = own_shared(device, kernel, chosen.dynamic_shared);
  auto const carveout =
      smallest_carveout(device, {.blocks = chosen.blocks,
                                 .limit = block_limit(device, kernel, chosen.block_size),
                                 .own = own});
  if (!carveout) return false;
  if (carveout->own > own) {
    chosen.padding = carveout->own - kernel.static_shared - chosen.dynamic_shared;
  }
  chosen.dynamic_shared += chosen.padding;
  if (has_carveout(device.vendor)) chosen.carveout_percent = carveout->percent;
  chosen.carveout = carveout->bytes;
  return true;
}

constexpr Residency choose_residency(DeviceFacts const& device, KernelFacts const& kernel,
                                     LaunchRequest const& request) {
  validate(device, kernel);
  validate(request);
  BlockChooser const chooser(device, kernel, request);
  BlockOption const block = chooser.choose();
  if (block.most == 0) fail("no block of this kernel fits a multiprocessor of ", device.name);

  Limit const limit = hardware_limit(device, kernel, block);
  int const own = own_shared(device, kernel, block.shared);
  Residency chosen{.block_size = block.size,
                   .dynamic_shared = block.shared,
                   .carveout = carveout_holding(
                       device, std::int64_t{block.most} * (own + device.reserved_shared)),
                   .blocks = block.blocks(),
                   .limit = block.blocks() < block.most ? Limit::hint : limit,
                   .occupancy = occupancy_outcome(request, block, chooser.shortfall(block), limit),
                   .block = chooser.block_size_outcome(block)};
  if (request.occupancy_percent && !hold_by_padding(device, kernel, chosen)) {
    chosen.held_by_grid = block.blocks() < block.most;
  }
  return chosen;
}

/// Sets all of a new plan but its grid and its outcomes. It goes field by field: with designated
/// initializers, GCC clears the plan twice on every launch.
constexpr void fill_plan(DeviceFacts const& device, KernelFacts const& kernel,
                         LaunchRequest const& request, Residency const& chosen, LaunchPlan& plan) {
  plan.block_size = chosen.block_size;
  plan.dynamic_shared = chosen.dynamic_shared;
  plan.carveout_percent = chosen.carveout_percent;
  plan.resident_blocks = chosen.blocks;
  plan.resident_warps = chosen.blocks * warps_in(device, chosen.block_size);
  plan.padding = chosen.padding;
  plan.carveout = has_carveout(device.vendor) ? chosen.carveout : 0;
  plan.l1_left = std::max(device.l1_and_shared - chosen.carveout, 0);
  plan.limit = chosen.limit;
  plan.capped_grid = chosen.held_by_grid;
  plan.team_size = request.teams ? chosen.block_size / request.vector_length : 0;
  plan.device = device.name;
  plan.multiprocessors = device.multiprocessors;
  plan.max_warps = device.max_warps;
  plan.kernel = kernel;
  plan.request = request;
  plan.vendor = device.vendor;
}

/// `plan.capped_grid` says beforehand whether the occupancy needs the grid capped.
constexpr void size_grid(DeviceFacts const& device, bool has_item_loop, LaunchPlan& plan) {
  switch (plan.request.pattern) {
    case Pattern::loop: size_loop(device, has_item_loop, plan); break;
    case Pattern::reduce:
      plan.request.array ? size_array_reduction(device, plan) : size_reduction(device, plan);
      break;
    case Pattern::scan: size_scan(device, plan); break;
  }
  if (plan.grid_size < wave(plan) && plan.limit != Limit::temporary_memory) {
    plan.limit = Limit::too_few_items;
  }
}

/// The cheap rest of planning, once `choose_residency` has validated the arguments.
constexpr LaunchPlan complete_plan(DeviceFacts const& device, KernelFacts const& kernel,
                                   LaunchRequest const& request, Residency const& chosen,
                                   bool has_item_loop = true) {
  LaunchPlan plan;
  fill_plan(device, kernel, request, chosen, plan);
  size_grid(device, has_item_loop, plan);
  plan.overlap = request.overlap.value_or(true) && overlap_obstacle(device, plan).empty();
  report_settings<PlannedBy::gpu>(plan, [&]<Setting group>(About<group> about) {
    if constexpr (group == Setting::occupancy) {
      if (plan.limit != Limit::temporary_memory) return chosen.occupancy;
      return request.array ? clamped_by(plan.limit)
                           : SettingOutcome{Status::clamped, "the level-1 scratch allows no more"};
    } else if constexpr (group == Setting::block_size) {
      return chosen.block;
    } else if constexpr (group == Setting::deterministic) {
      return determinism_outcome(request);
    } else {
      return gpu_outcome(about, device, plan);  // Each stands beside the code that acts on it.
    }
  });
  return plan;
}

}  // namespace detail

/// Plans one launch of `kernel` on `device`. A hint that cannot be met is clamped or ignored, and
/// its outcome says why. Throws Error for a value out of range, or for a team or scratch memory
/// that cannot launch.
constexpr LaunchPlan plan_launch(DeviceFacts const& device, KernelFacts const& kernel,
                                 LaunchRequest const& request) {
  return detail::complete_plan(device, kernel, request,
                               detail::choose_residency(device, kernel, request));
}

}  // namespace berth
