// The planner for a user's own kernel, whose grid and block it changes only as far as allowed.
#pragma once

#include <optional>

#include <berth/core/kernel_shape.hpp>
#include <berth/core/planner/planner.hpp>
#include <berth/core/support/function_ref.hpp>

namespace berth::detail {

/// The shapes that a kernel can be launched in.
struct KernelShapes {
  KernelShape usual;
  /// The shape for about so many threads a block, if the user has said how it depends on them.
  std::optional<FunctionRef<KernelShape(int)>> for_threads{};
};

/// All of a launch that its residency depends on.
struct BlockRequest {
  int threads = 0;
  int shared_bytes = 0;
  std::optional<int> occupancy_percent{};
  bool can_cap_grid = false;

  friend constexpr bool operator==(BlockRequest const&, BlockRequest const&) = default;
};

/// As `choose_residency`, but it has no blocks if none can launch. Unless it can cap the grid, it
/// settles for the nearest count of blocks that needs no cap.
Residency choose_user_residency(DeviceFacts const& device, KernelFacts const& kernel,
                                BlockRequest const& block);

/// `residency` stands for `choose_user_residency`, so that a launcher can cache it. Throws Error,
/// with the limit, if the kernel has no shape that can launch.
LaunchPlan plan_user_kernel(DeviceFacts const& device, KernelFacts const& kernel,
                            LaunchRequest const& request, KernelShapes const& shapes,
                            FunctionRef<Residency(BlockRequest const&)> residency);

}  // namespace berth::detail
