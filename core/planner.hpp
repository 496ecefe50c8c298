// Turns a request into a plan for a GPU. Pure arithmetic: no GPU is needed, and no driver.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/core/block_choice.hpp>
#include <berth/core/carveout_search.hpp>
#include <berth/core/plan.hpp>

namespace berth {
namespace detail {

/// The part of a plan that does not depend on the number of items. It takes a search to find, so
/// launchers cache it.
struct Residence {
  int block_size = 0;
  int dynamic_shared = 0;
  int padding = 0;
  int carveout_percent = default_carveout;
  int carveout = 0;
  int blocks = 0;
  bool held_by_grid = false;  ///< No padding gives `blocks`, so the grid's size must.
  Limit limit = Limit::none;
  Verdict occupancy{};
  Verdict block{};
};

/// What keeps the kernel from having more than `block.most` resident blocks.
constexpr Limit hardware_limit(DeviceFacts const& device, KernelFacts const& kernel,
                               BlockOption const& block) {
  int const warps = warps_in(device, block.size);
  if (block.most == device.max_warps / warps) return Limit::warps;
  if (block.most == warps_by_registers(device, kernel) / warps) return Limit::registers;
  return block.most == device.max_blocks ? Limit::blocks : Limit::shared_memory;
}

constexpr Verdict clamped_by(Limit limit) {
  switch (limit) {
    case Limit::registers: return {Status::clamped, "the kernel's registers allow no more"};
    case Limit::shared_memory:
      return {Status::clamped, "the kernel's shared memory allows no more"};
    case Limit::blocks: return {Status::clamped, "a multiprocessor holds no more blocks"};
    default: return {Status::clamped, "no further block of this size fits a multiprocessor"};
  }
}

constexpr Verdict occupancy_verdict(LaunchRequest const& request, BlockOption const& block,
                                    int shortfall, Limit limit) {
  if (!request.occupancy_percent) return {Status::honoured, "as many blocks as fit are resident"};
  if (block.rounded == 0) return {Status::clamped, "at least one block must be resident"};
  bool const free_choice = request.block_size == 0 && request.team_size == 0;
  if (block.clamped() || (free_choice && shortfall > BlockChooser::tolerance)) {
    return clamped_by(limit);
  }
  return {Status::honoured, shortfall == 0 ? "met exactly" : "rounded to whole blocks"};
}

constexpr Residence choose_residence(DeviceFacts const& device, KernelFacts const& kernel,
                                     LaunchRequest const& request) {
  validate(device, kernel);
  validate(request);
  BlockChooser const chooser(device, kernel, request);
  BlockOption const block = chooser.choose();
  if (block.most == 0) fail("no block of this kernel fits a multiprocessor of ", device.name);

  Limit const limit = hardware_limit(device, kernel, block);
  int const own = own_shared(device, kernel, block.shared);
  Residence residence{
      .block_size = block.size,
      .dynamic_shared = block.shared,
      .carveout =
          carveout_holding(device, std::int64_t{block.most} * (own + device.reserved_shared)),
      .blocks = block.blocks(),
      .limit = block.blocks() < block.most ? Limit::hint : limit,
      .occupancy = occupancy_verdict(request, block, chooser.shortfall(block), limit),
      .block = chooser.block_size_verdict(block)};
  if (!request.occupancy_percent) return residence;

  auto const carveout = smallest_carveout(
      device,
      {.blocks = block.blocks(), .limit = block_limit(device, kernel, block.size), .own = own});
  if (!carveout) {
    residence.held_by_grid = block.blocks() < block.most;
    return residence;
  }
  if (carveout->own > own) residence.padding = carveout->own - kernel.static_shared - block.shared;
  residence.dynamic_shared += residence.padding;
  residence.carveout_percent = carveout->percent;
  residence.carveout = carveout->bytes;
  return residence;
}

/// These keep the items that a block or warp takes at a time within 32 bits.
inline constexpr int max_items_per_thread = 1 << 20;
inline constexpr int max_chunk = 1 << 30;

/// With one item a thread, a light kernel waits for blocks to be dispatched, not for memory. More
/// items cure that, as long as enough waves of blocks remain to even out the end of the launch.
constexpr int default_items_per_thread(LaunchPlan const& plan) {
  constexpr int light_registers = 32;
  if (plan.request.teams || plan.kernel.registers > light_registers) return 1;
  auto const wave = std::int64_t{plan.block_size} * plan.resident_blocks * plan.multiprocessors;
  if (plan.request.items >= 16 * wave) return 4;
  return plan.request.items >= 3 * wave ? 2 : 1;
}

/// The parts of a block that take items on their own, and how many items each runs side by side.
struct Takers {
  int count = 1;
  int lanes = 1;
};

constexpr Takers takers_in_block(DeviceFacts const& device, LaunchPlan const& plan) {
  if (plan.request.teams) return {};
  if (plan.request.schedule != ScheduleKind::dynamic) return {1, plan.block_size};
  // A last warp that is not whole takes no tickets, unless it is the only one.
  int const lanes = std::min(device.warp_size, plan.block_size);
  return {plan.block_size / lanes, lanes};
}

constexpr void size_grid(DeviceFacts const& device, bool held_by_grid, LaunchPlan& plan) {
  LaunchRequest const& request = plan.request;
  int const per_thread = request.items_per_thread > 0
                             ? std::min(request.items_per_thread, max_items_per_thread)
                             : default_items_per_thread(plan);
  auto const [takers, lanes] = takers_in_block(device, plan);
  int span = lanes * per_thread;
  if (request.schedule == ScheduleKind::dynamic) {
    if (request.chunk > 0) span = round_up(std::min(request.chunk, max_chunk), lanes);
    plan.chunk = span;
  } else {
    plan.items_per_thread = per_thread;
  }
  auto const per_block = std::int64_t{span} * takers;
  auto const wave = std::int64_t{plan.resident_blocks} * device.multiprocessors;
  plan.capped_grid = held_by_grid || plan.chunk > 0;
  plan.grid_size =
      std::min(divide_up(request.items, per_block), plan.capped_grid ? wave : device.max_grid_size);
  if (plan.grid_size < wave) plan.limit = Limit::too_few_items;
}

constexpr Verdict items_per_thread_verdict(LaunchRequest const& request) {
  if (request.schedule == ScheduleKind::dynamic && request.chunk > 0) {
    return {Status::ignored, "the dynamic schedule's chunk decides"};
  }
  if (request.items_per_thread > max_items_per_thread) {
    return {Status::clamped, "a thread takes at most 2^20 items at a time"};
  }
  return {Status::honoured, request.teams ? "a block takes that many teams at a time"
                                          : "a thread takes that many items at a time"};
}

constexpr Verdict schedule_verdict(LaunchRequest const& request) {
  if (request.schedule != ScheduleKind::dynamic) {
    return {Status::honoured, "each block has its share"};
  }
  if (request.chunk > max_chunk) return {Status::clamped, "a chunk has at most 2^30 items"};
  return {Status::honoured, request.teams ? "the blocks of a capped grid take tickets"
                                          : "the warps of a capped grid take tickets"};
}

constexpr Verdict bounds_verdict(DeviceFacts const& device, LaunchRequest const& request) {
  if (!bounds_apply(request)) return {Status::ignored, "the team is larger than the bounds"};
  int const warps = warps_in(device, request.max_block_size);
  if (request.min_blocks > std::min(device.max_blocks, device.max_warps / warps)) {
    return {Status::clamped, "a multiprocessor cannot hold that many blocks of that size"};
  }
  return {Status::honoured, "the kernel is compiled for them"};
}

/// Adds an outcome for each setting that the plan's request makes. `judge(setting)` gives it.
template <class Judge>
constexpr void report_settings(LaunchPlan& plan, Judge const& judge) {
  auto const report = [&](bool asked, Setting setting, std::string_view property) {
    if (!asked) return;
    Verdict const verdict = judge(setting);
    plan.outcomes.push_back({.property = property,
                             .status = verdict.status,
                             .setting = setting,
                             .reason = verdict.reason});
  };
  LaunchRequest const& request = plan.request;
  report(request.occupancy_percent || request.maximize_occupancy, Setting::occupancy,
         request.occupancy_percent ? "DesiredOccupancy" : "MaximizeOccupancy");
  report(request.block_size > 0, Setting::block_size, "BlockSize");
  report(request.items_per_thread > 0, Setting::items_per_thread, "ItemsPerThread");
  report(request.schedule != ScheduleKind::unspecified, Setting::schedule, "Schedule");
  report(request.thread_count > 0, Setting::thread_count, "ThreadCount");
  report(request.max_block_size > 0, Setting::launch_bounds, "LaunchBounds");
}

/// The cheap rest of planning, once `choose_residence` has validated the arguments.
constexpr LaunchPlan complete_plan(DeviceFacts const& device, KernelFacts const& kernel,
                                   LaunchRequest const& request, Residence const& residence) {
  LaunchPlan plan{.block_size = residence.block_size,
                  .dynamic_shared = residence.dynamic_shared,
                  .carveout_percent = residence.carveout_percent,
                  .resident_blocks = residence.blocks,
                  .resident_warps = residence.blocks * warps_in(device, residence.block_size),
                  .padding = residence.padding,
                  .carveout = residence.carveout,
                  .l1_left = std::max(device.l1_and_shared - residence.carveout, 0),
                  .limit = residence.limit,
                  .team_size = request.teams ? residence.block_size / request.vector_length : 0,
                  .device = device.name,
                  .multiprocessors = device.multiprocessors,
                  .max_warps = device.max_warps,
                  .kernel = kernel,
                  .request = request};
  size_grid(device, residence.held_by_grid, plan);
  report_settings(plan, [&](Setting setting) -> Verdict {
    switch (setting) {
      case Setting::occupancy: return residence.occupancy;
      case Setting::block_size: return residence.block;
      case Setting::items_per_thread: return items_per_thread_verdict(request);
      case Setting::schedule: return schedule_verdict(request);
      case Setting::launch_bounds: return bounds_verdict(device, request);
      default: return {Status::ignored, "it applies to host spaces only"};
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
                               detail::choose_residence(device, kernel, request));
}

}  // namespace berth
