// Launches a reduction or a scan: lends it a workspace, and brings its results to the host.
#pragma once

#include <span>

#include <berth/backends/gpu/combining.hpp>
#include <berth/backends/gpu/runtime.hpp>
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

}  // namespace berth::detail
