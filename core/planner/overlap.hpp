// Whether a launch may overlap the end of the kernel before it, which CUDA calls a programmatic
// dependent launch. Berth's kernels begin by waiting for that kernel, so the order stays as it was.
#pragma once

#include <string_view>

#include <berth/core/plan.hpp>
#include <berth/core/planner/outcomes.hpp>

namespace berth::detail {

/// Why the launch cannot overlap; empty if it can.
constexpr std::string_view overlap_obstacle(DeviceFacts const& device, LaunchPlan const& plan) {
  constexpr int first_architecture = 90;
  if (device.vendor != GpuVendor::nvidia || device.architecture < first_architecture) {
    return "it needs an NVIDIA GPU from sm_90 on";
  }
  if (plan.kernel.compiled_for != 0 && plan.kernel.compiled_for < first_architecture) {
    return "the kernel is compiled for an architecture before sm_90, and cannot wait";
  }
  if (plan.request.occupancy_percent) return "another kernel's blocks would change the occupancy";
  return {};
}

constexpr SettingOutcome gpu_outcome(About<Setting::overlap> /*group*/, DeviceFacts const& device,
                                     LaunchPlan const& plan) {
  if (plan.overlap) return {Status::honoured, "it starts while the previous kernel ends"};
  if (plan.request.overlap == true) return {Status::ignored, overlap_obstacle(device, plan)};
  return {Status::honoured, "it starts after the previous kernel has ended"};
}

}  // namespace berth::detail
