// The planner's last step: how the items of a loop, a reduction or a scan are distributed over a
// grid.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/core/plan.hpp>
#include <berth/core/planner/outcomes.hpp>
#include <berth/core/planner/pattern_memory.hpp>

namespace berth::detail {

/// These keep the items that a block or warp takes at a time within 32 bits.
inline constexpr int max_items_per_thread = 1 << 20;
inline constexpr int max_chunk = 1 << 30;

/// Of a deterministic reduction.
inline constexpr int most_fixed_tiles = 8192;

/// The parts of a block that take items on their own, and how many items each runs side by side.
struct WorkUnits {
  int count = 1;
  int lanes = 1;
};

constexpr WorkUnits work_units_in_block(DeviceFacts const& device, LaunchPlan const& plan) {
  LaunchRequest const& request = plan.request;
  if (request.teams) return {};
  if (request.pattern == Pattern::reduce && request.array)
    return {plan.arrays.warps, plan.arrays.lanes};
  if (request.pattern == Pattern::loop && request.schedule != ScheduleKind::dynamic) {
    return {1, plan.block_size};
  }
  // A last warp that is not whole takes no items, unless it is the only one.
  int const lanes = std::min(device.warp_size, plan.block_size);
  return {plan.block_size / lanes, lanes};
}

/// The blocks that the whole device holds at a time.
constexpr std::int64_t wave(LaunchPlan const& plan) {
  return std::int64_t{plan.resident_blocks} * plan.multiprocessors;
}

/// Whether the functor seems to do so little that memory and overheads decide its speed.
constexpr bool is_light(LaunchPlan const& plan) {
  int const most_registers = plan.request.pattern == Pattern::scan ? 48 : 32;
  return !plan.request.teams && plan.kernel.registers <= most_registers;
}

/// With one item a thread, a light kernel waits for blocks to be dispatched, not for memory. More
/// items cure that, as long as enough waves of blocks remain to even out the end of the launch.
constexpr int default_loop_steps(LaunchPlan const& plan) {
  if (has_level1(plan.request)) {
    // Such teams take tickets, which the one counter hands out more slowly than short teams end.
    return static_cast<int>(std::clamp<std::int64_t>(plan.request.items / (24 * wave(plan)), 1, 8));
  }
  if (!is_light(plan)) return 1;
  auto const threads = plan.block_size * wave(plan);
  if (plan.request.items >= 16 * threads) return 4;
  return plan.request.items >= 3 * threads ? 2 : 1;
}

/// The items of each thread if `blocks` share them, up to `most`. A light kernel gets whole
/// batches, which take no longer than two single items do.
constexpr int steps_that_spread(LaunchPlan const& plan, std::int64_t blocks, int batch, int most) {
  if (wants_occupancy(plan.request)) {
    // Rounded down, so that every resident block has work.
    auto const each = plan.request.items / (std::max(blocks, wave(plan)) * plan.block_size);
    return static_cast<int>(each < batch ? std::max<std::int64_t>(each, 1)
                                         : std::min<std::int64_t>(each / batch * batch, most));
  }
  auto each = std::max<std::int64_t>(divide_up(plan.request.items, blocks * plan.block_size), 1);
  if (is_light(plan) && each > 2) each = round_up<std::int64_t>(each, batch);
  return static_cast<int>(std::min<std::int64_t>(each, most));
}

/// Sets the schedule, with `steps` items a thread unless a hint says otherwise. Returns the blocks
/// that would take all items at once.
constexpr std::int64_t distribute_items(DeviceFacts const& device, int steps, bool heed_hints,
                                        LaunchPlan& plan) {
  LaunchRequest const& request = plan.request;
  if (heed_hints && request.items_per_thread > 0) {
    steps = std::min(request.items_per_thread, max_items_per_thread);
  }
  auto const [units, lanes] = work_units_in_block(device, plan);
  int span = lanes * steps;
  if (takes_tickets(device, plan.kernel, request)) {
    if (heed_hints && request.chunk > 0) span = round_up(std::min(request.chunk, max_chunk), lanes);
    plan.chunk = span;
  } else {
    plan.items_per_thread = steps;
  }
  return divide_up(request.items, std::int64_t{span} * units);
}

constexpr std::int64_t largest_grid(DeviceFacts const& device, int block_size) {
  if (device.max_grid_threads <= 0) return device.max_grid_size;
  return std::min(device.max_grid_size, device.max_grid_threads / block_size);
}

/// Of a plan for a kernel that runs one item a thread: whether its twin with a loop must take over,
/// or would be faster. Several items a thread pay only in a long stream of tiny ones. Elsewhere
/// they leave the last wave uneven, or push each other's data out of the cache.
constexpr bool wants_item_loop(LaunchPlan const& plan) {
  constexpr int tiny_registers = 16;
  if (plan.grid_size * plan.block_size < plan.request.items) return true;
  return plan.request.items_per_thread == 0 && plan.kernel.registers <= tiny_registers &&
         plan.grid_size >= 32 * wave(plan);
}

/// Of the `blocks` that a launch would have, those that its scratch memory of level 1 allows.
constexpr std::int64_t blocks_within_level1(std::int64_t blocks, LaunchPlan& plan) {
  if (!has_level1(plan.request)) return blocks;
  plan.capped_grid = true;
  blocks = std::min(blocks, wave(plan));
  auto const slice = level1_slice(plan.request, std::max(plan.team_size, 1));
  auto const most = std::max<std::int64_t>(level1_budget / slice, 1);
  if (most < blocks) plan.limit = Limit::temporary_memory;
  return std::min(blocks, most);
}

constexpr void size_loop(DeviceFacts const& device, bool has_item_loop, LaunchPlan& plan) {
  int const steps = has_item_loop ? default_loop_steps(plan) : 1;
  auto const blocks = blocks_within_level1(distribute_items(device, steps, true, plan), plan);
  plan.capped_grid = plan.capped_grid || plan.chunk > 0;
  plan.grid_size =
      std::min(blocks, plan.capped_grid ? wave(plan) : largest_grid(device, plan.block_size));
}

/// The items that a deterministic reduction combines into one partial result: a multiple of `unit`
/// that depends on nothing but the work, and leaves at most `most` of them.
constexpr std::int64_t fixed_tile(LaunchRequest const& request, int most, int unit) {
  auto const tiles =
      std::clamp<std::int64_t>(array_budget / std::max(request.value_bytes, 1), 1, most);
  return round_up<std::int64_t>(std::max<std::int64_t>(divide_up(request.items, tiles), 1), unit);
}

/// The most items a thread, up to `steps`, that leave no multiprocessor a tenth more than its
/// share.
constexpr int balanced_steps(LaunchPlan const& plan, int steps, int batch) {
  auto const row = std::int64_t{plan.block_size} * plan.multiprocessors;
  for (int const each : {steps, std::min(steps, batch)}) {
    auto const busiest = divide_up(plan.request.items, row * each) * each;
    auto const share = divide_up(plan.request.items, row);
    if (busiest - share <= share / 10) return each;
  }
  return 1;
}

/// The items a thread of a reduction that is not deterministic, unless a hint says otherwise.
constexpr int default_reduction_steps(LaunchPlan const& plan, int batch) {
  LaunchRequest const& request = plan.request;
  if (request.teams) return 1;
  if (!request.foreign && is_light(plan) &&
      request.items <= std::int64_t{batch} * plan.block_size) {
    return batch;  // One block is done before several could meet in memory.
  }
  if (request.schedule == ScheduleKind::dynamic) {
    // Several tickets a warp. The one counter hands them out far more slowly than memory delivers
    // a light kernel's batch.
    return steps_that_spread(plan, 4 * wave(plan), batch, is_light(plan) ? 16 * batch : batch);
  }
  // A warp takes its whole share at once, unless that is so many batches that they come out even.
  int const many = 8 * batch;
  int steps = steps_that_spread(plan, wave(plan), batch, many);
  if (steps == many || wants_occupancy(request)) steps = std::min(steps, batch);
  return request.foreign && !wants_occupancy(request) ? balanced_steps(plan, steps, batch) : steps;
}

constexpr void size_reduction(DeviceFacts const& device, LaunchPlan& plan) {
  LaunchRequest const& request = plan.request;
  constexpr int batch = 8;
  int steps = default_reduction_steps(plan, batch);
  if (request.deterministic) {
    int const lanes = work_units_in_block(device, plan).lanes;
    plan.tile = std::min<std::int64_t>(
        fixed_tile(request, most_fixed_tiles, request.teams ? 1 : batch * lanes), max_chunk);
    steps = static_cast<int>(plan.tile / lanes);
  }
  auto const blocks =
      blocks_within_level1(distribute_items(device, steps, !request.deterministic, plan), plan);

  // Teams often differ in their work, and further waves even that out.
  plan.capped_grid = plan.capped_grid || plan.chunk > 0 || !request.teams;
  auto const most = plan.capped_grid ? wave(plan) : 8 * wave(plan);
  plan.grid_size = std::clamp<std::int64_t>(blocks, 1, most);  // One writes the identity.

  if (request.deterministic) {
    plan.partials = divide_up(request.items, plan.tile);
  } else if (plan.grid_size > 1) {
    plan.partials = plan.grid_size;
  }
  auto const bytes = plan.partials * request.value_bytes;
  if (bytes > 0 || plan.chunk > 0) plan.temporary_bytes = partials_offset(request) + bytes;
}

constexpr void size_scan(DeviceFacts const& device, LaunchPlan& plan) {
  LaunchRequest const& request = plan.request;
  auto const [warps, lanes] = work_units_in_block(device, plan);
  ScanRows const room = scan_rows(device, plan.kernel, request);
  plan.items_per_thread = room.steps;
  if (!request.deterministic && request.items_per_thread == 0) {
    // Each tile has its price, so a light kernel makes do with one for each multiprocessor.
    plan.items_per_thread = steps_that_spread(
        plan, is_light(plan) ? plan.multiprocessors : wave(plan),
        static_cast<int>(ScanLayout{request.value_bytes}.batch()), plan.items_per_thread);
  }
  int const rows = request.deterministic ? room.fixed : warps;
  // Tiles are numbered in 31 bits. Only a block of a few threads can have too many, and that has
  // shared memory for the items of 32 lanes.
  constexpr std::int64_t most_tiles = std::int64_t{1} << 31;
  checked<std::int64_t>("the number of items in a scan on a GPU", request.items, 0,
                        16 * most_tiles);
  auto const least = static_cast<int>(divide_up(request.items, most_tiles * rows * lanes));
  plan.items_per_thread = std::max(plan.items_per_thread, least);
  plan.chunk = rows * lanes * plan.items_per_thread;
  plan.tile = plan.chunk;
  plan.partials = divide_up(request.items, plan.tile);
  plan.capped_grid = true;
  plan.grid_size = std::clamp<std::int64_t>(plan.partials, 1, wave(plan));
  if (plan.partials > 1) {
    plan.temporary_bytes = counter_bytes + scan_tree_bytes(request, plan.partials);
  }
}

constexpr SettingOutcome gpu_outcome(About<Setting::items_per_thread> /*group*/,
                                     DeviceFacts const& device, LaunchPlan const& plan) {
  LaunchRequest const& request = plan.request;
  if (tile_is_fixed(request)) return {Status::ignored, "Deterministic fixes the tile"};
  if (request.pattern == Pattern::scan) {
    int const steps = scan_rows(device, plan.kernel, request).steps;
    if (request.items_per_thread > steps) {
      return {Status::clamped, steps < ScanLayout{request.value_bytes}.most_steps()
                                   ? "shared memory holds no more items"
                                   : "a scan holds at most 256 bytes or 64 items a thread"};
    }
  } else if (takes_tickets(device, plan.kernel, request) && request.chunk > 0) {
    return {Status::ignored, "the dynamic schedule's chunk decides"};
  }
  if (request.pattern != Pattern::scan && request.items_per_thread > max_items_per_thread) {
    return {Status::clamped, "a thread takes at most 2^20 items at a time"};
  }
  return {Status::honoured, request.teams ? "a block takes that many teams at a time"
                                          : "a thread takes that many items at a time"};
}

constexpr SettingOutcome gpu_outcome(About<Setting::dynamic> /*group*/, DeviceFacts const& device,
                                     LaunchPlan const& plan) {
  LaunchRequest const& request = plan.request;
  if (request.schedule == ScheduleKind::unspecified) return chunk_without_schedule;
  bool const dynamic = request.schedule == ScheduleKind::dynamic;
  if (request.pattern == Pattern::scan) {
    if (!dynamic) return {Status::ignored, "a scan takes tickets, so that it cannot deadlock"};
    if (request.chunk > 0) return {Status::clamped, "a scan's chunk is its tile"};
    return {Status::honoured, "the blocks of a capped grid take tickets"};
  }
  if (!dynamic) return {Status::honoured, "each block has its share"};
  if (!takes_tickets(device, plan.kernel, request)) {
    return {Status::ignored, "the kernel leaves no shared memory for a team's ticket"};
  }
  if (request.chunk > 0 && tile_is_fixed(request)) {
    return {Status::clamped, "Deterministic fixes the chunk"};
  }
  if (request.chunk > max_chunk) return {Status::clamped, "a chunk has at most 2^30 items"};
  return {Status::honoured, request.teams ? "the blocks of a capped grid take tickets"
                                          : "the warps of a capped grid take tickets"};
}

}  // namespace berth::detail
