// The planner's last step for a reduction of an array: how many threads get an array of their own,
// and how many more help to set and join those.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <berth/core/planner/grid.hpp>

namespace berth::detail {

/// Whether one join of two arrays takes as long as many calls of the functor.
constexpr bool joins_are_slow(LaunchRequest const& request) {
  return request.array_has_join && request.value_bytes > array_bytes_per_warp;
}

/// The most arrays that pay for themselves, for so many calls of the functor. Each one shortens the
/// threads' loops, but has to be set and joined.
constexpr std::int64_t arrays_worth_having(LaunchRequest const& request, std::int64_t calls) {
  std::int64_t const bytes = request.value_bytes;
  std::int64_t worth = calls;
  if (wants_occupancy(request) && !request.deterministic) {
    // The hint asks for the threads.
  } else if (joins_are_slow(request)) {
    // Each doubling adds a join by one thread, which does 16 bytes in the time of one call.
    worth = calls / (bytes / 16);
  } else {
    // The whole device sets and joins 2^20 bytes in the time of one call. The sum of the two times
    // is least at the square root, and the first few megabytes cost less than the launch.
    constexpr std::int64_t free_bytes = std::int64_t{8} << 20;
    auto const bits = [](std::int64_t n) {
      return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n)));
    };
    int const root = std::max(bits(calls) + 20 - bits(bytes), 0) / 2;
    worth = std::max(std::int64_t{1} << root, free_bytes / bytes);
  }
  return std::max<std::int64_t>(std::min({worth, calls, array_budget / bytes}), 1);
}

/// Sets the warps and lanes of a block that have an array, where there are `arrays` in all.
constexpr void choose_array_threads(DeviceFacts const& device, std::int64_t arrays,
                                    LaunchPlan& plan) {
  LaunchRequest const& request = plan.request;
  ArrayPlan& chosen = plan.arrays;
  int const lanes = std::min(device.warp_size, plan.block_size);
  chosen.warps = plan.block_size / lanes;
  chosen.lanes = std::min(array_lanes(device, request), lanes);
  if (chosen.in_shared && !joins_are_slow(request)) return;

  // A warp waits for its lanes' scattered accesses one by one, so few arrays go to many warps.
  auto const at_most = [](std::int64_t wanted, int most) {
    return static_cast<int>(std::clamp<std::int64_t>(wanted, 1, most));
  };
  if (!request.deterministic && !chosen.in_shared)
    chosen.lanes = at_most(arrays / 4 / device.multiprocessors, lanes);
  chosen.warps = at_most(arrays / chosen.lanes / device.multiprocessors, chosen.warps);
}

/// The items that each of so many threads takes at a time, unless a hint says otherwise.
constexpr int default_array_steps(LaunchRequest const& request, std::int64_t threads) {
  constexpr std::int64_t batch = 8;
  if (request.teams) return 1;
  std::int64_t each = divide_up(request.items, threads);
  if (request.schedule == ScheduleKind::dynamic) {
    each = std::min(each / 4, 8 * batch);
  } else if (wants_occupancy(request) || each >= 8 * batch) {
    each = std::min(request.items / threads, batch);
  }
  return static_cast<int>(std::max<std::int64_t>(each, 1));
}

/// Sets the schedule, and the blocks that run items. A deterministic tile is one warp's, or one
/// block's for teams, and no hint changes it or its number of arrays.
constexpr void share_items_among_arrays(DeviceFacts const& device, LaunchPlan& plan) {
  LaunchRequest const& request = plan.request;
  std::int64_t const worth =
      arrays_worth_having(request, request.items * (request.teams ? plan.block_size : 1));
  choose_array_threads(device, worth, plan);
  auto const [units, lanes] = work_units_in_block(device, plan);
  int const per_unit = request.teams ? plan.block_size : lanes;
  int const per_block = units * per_unit;

  if (request.deterministic) {
    auto const tiles = std::clamp<std::int64_t>(worth / per_unit, 1, most_fixed_tiles);
    plan.tile = std::min<std::int64_t>(
        round_up<std::int64_t>(std::max<std::int64_t>(divide_up(request.items, tiles), 1), lanes),
        max_chunk);
    plan.arrays.blocks = distribute_items(device, static_cast<int>(plan.tile / lanes), false, plan);
  } else {
    // Teams often differ in their work, and further waves even that out.
    bool const waves = request.teams && request.schedule != ScheduleKind::dynamic;
    std::int64_t most = (waves ? 8 : 1) * wave(plan);
    if (!plan.arrays.in_shared || joins_are_slow(request)) {
      most = std::clamp<std::int64_t>(worth / per_block, 1, most);
    }
    int const steps = default_array_steps(request, most * per_block);
    plan.arrays.blocks = std::min(distribute_items(device, steps, true, plan), most);
  }

  std::int64_t const chunk =
      plan.chunk > 0 ? plan.chunk : std::int64_t{plan.items_per_thread} * lanes;
  auto const busy_units = std::min(plan.arrays.blocks * units, divide_up(request.items, chunk));
  if (plan.arrays.in_shared) {
    plan.partials = request.deterministic ? busy_units : plan.arrays.blocks;
  } else {
    plan.partials = busy_units * per_unit;
    if (worth < std::min(wave(plan) * plan.block_size, request.items * (per_unit / lanes))) {
      plan.limit = Limit::temporary_memory;
    }
  }
}

constexpr void size_array_reduction(DeviceFacts const& device, LaunchPlan& plan) {
  LaunchRequest const& request = plan.request;
  // Without items the result is what `init` gives, to one array in temporary memory.
  plan.arrays.in_shared = request.items > 0 && arrays_in_shared(device, plan.kernel, request);
  share_items_among_arrays(device, plan);
  plan.partials = std::max<std::int64_t>(plan.partials, 1);

  constexpr std::int64_t bytes_per_helper = 64;
  auto const bytes = plan.partials * request.value_bytes;
  auto const helpers = divide_up(bytes, bytes_per_helper * plan.block_size);
  plan.capped_grid = true;
  plan.grid_size =
      blocks_within_level1(std::min(std::max(plan.arrays.blocks, helpers), wave(plan)), plan);
  plan.temporary_bytes = partials_offset(request) + bytes;
}

}  // namespace berth::detail
