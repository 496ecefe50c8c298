// Launches a kernel that needs a workspace: lends it one, and brings its results to the host.
#pragma once

#include <span>

#include <berth/backends/gpu/combining.hpp>
#include <berth/backends/gpu/runtime.hpp>
#include <berth/backends/gpu/work_distribution.hpp>
#include <berth/backends/gpu/workspace_pool.hpp>
#include <berth/backends/patterns/reduce/target.hpp>
#include <berth/core/plan.hpp>
#include <berth/core/support/function_ref.hpp>

namespace berth::detail {

/// Fills in `combining`, redirects the `targets` that are in host memory to pinned memory, and
/// calls `launch`. If there are such targets, it then waits and copies them out. `device` must be
/// current.
void launch_pattern(GpuRuntime& runtime, WorkspacePool& pool, int device, Stream stream,
                    LaunchPlan const& plan, Combining& combining, std::span<Target> targets,
                    FunctionRef<void()> launch);

/// The same for teams with scratch memory of level 1: fills in `level1`, and calls `launch`.
void launch_with_level1(GpuRuntime& runtime, WorkspacePool& pool, int device, Stream stream,
                        LaunchPlan const& plan, Level1Memory& level1, FunctionRef<void()> launch);

}  // namespace berth::detail
