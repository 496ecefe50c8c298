// The planner's second step: the carveout and padding that leave exactly so many blocks resident.
// A device without a carveout has one step, its whole shared memory, so only the padding is sought.
#pragma once

#include <algorithm>
#include <optional>

#include <berth/core/device/residency.hpp>

namespace berth::detail {

struct Carveout {
  int percent = default_carveout;
  int bytes = 0;
  int own = 0;  ///< A block's shared memory with its padding.
};

/// What the search must reach, for blocks that need `own` bytes and number `limit` at most.
struct CarveoutGoal {
  int blocks = 0;
  int limit = 0;
  int own = 0;
};

/// The lowest percent at which the driver picks the carveout `step` and the goal is met.
/// If `cautious`, the documented rule must pick that step too.
constexpr std::optional<Carveout> reach_in_step(DeviceFacts const& device, CarveoutGoal const& goal,
                                                int step, bool cautious) {
  int const grain = device.shared_granularity;
  int const room =
      std::min(step / goal.blocks - device.reserved_shared, device.max_shared_per_block);
  if (room < goal.own) return std::nullopt;

  // At the limit no further block has to be kept out. Below it, one more must not fit.
  int const too_small = step / (goal.blocks + 1) - device.reserved_shared;
  int const least =
      goal.blocks == goal.limit || too_small < goal.own ? goal.own : round_up(too_small + 1, grain);
  int const most = room / grain * grain;
  if (least > most) return std::nullopt;

  // The driver enlarges the carveout when blocks are small, so the most padding can succeed where
  // the least does not.
  for (int const own : {least, most}) {
    for (int percent = 0; percent <= 100 && bytes_of_percent(device, percent) <= step; ++percent) {
      if (observed_carveout(device, goal.limit, own, percent) == step &&
          (!cautious || documented_carveout(device, own, percent) == step)) {
        return Carveout{.percent = percent, .bytes = step, .own = own};
      }
    }
  }
  return std::nullopt;
}

/// The smallest carveout that meets the goal; none if the granularity of shared memory is too
/// coarse. Where the model was not measured, the result holds under NVIDIA's documented rule too.
constexpr std::optional<Carveout> smallest_carveout(DeviceFacts const& device,
                                                    CarveoutGoal const& goal) {
  for (int const step : device.carveout_steps) {
    if (auto const found = reach_in_step(device, goal, step, !device.measured)) return found;
  }
  return reach_in_step(device, goal, device.shared_memory, !device.measured);
}

}  // namespace berth::detail
