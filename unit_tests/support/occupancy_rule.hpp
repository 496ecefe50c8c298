// The occupancy rule, written out apart from the planner.
#pragma once

#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include <berth/core/planner/planner.hpp>

namespace berth::test {

inline int warps_of(DeviceFacts const& device, int block_size) {
  return (block_size + device.warp_size - 1) / device.warp_size;
}

inline int most_blocks(DeviceFacts const& device, LaunchPlan const& plan, int block_size) {
  LaunchRequest const& request = plan.request;
  int const scratch =
      request.dynamic_shared + request.shared_per_member * (block_size / request.vector_length);
  return resident_blocks(device, plan.kernel,
                         {.block_size = block_size, .dynamic_shared = scratch});
}

inline ::testing::AssertionResult follows_the_rule(DeviceFacts const& device,
                                                   LaunchPlan const& plan) {
  double const asked = plan.request.occupancy_percent.value_or(100) * device.max_warps / 100.0;
  int const most = most_blocks(device, plan, plan.block_size);
  auto const nearest =
      static_cast<int>(std::floor(asked / warps_of(device, plan.block_size) + 0.5));
  if (most < 1 || plan.resident_blocks != std::clamp(nearest, 1, most)) {
    return ::testing::AssertionFailure()
           << nearest << " blocks are nearest, of at most " << most << ", in " << plan;
  }
  if (plan.request.block_size > 0 || plan.request.team_size > 0) {
    return ::testing::AssertionSuccess();
  }

  double maximum = 0;
  for (int size = device.warp_size; size <= 1024; size += device.warp_size) {
    maximum = std::max(maximum, 1.0 * most_blocks(device, plan, size) * warps_of(device, size));
  }
  if (std::abs(plan.resident_warps - std::min(asked, maximum)) > 2) {
    return ::testing::AssertionFailure()
           << asked << " warps were asked for, of at most " << maximum << ", in " << plan;
  }
  return ::testing::AssertionSuccess();
}

}  // namespace berth::test
