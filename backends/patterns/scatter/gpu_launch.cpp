#include <algorithm>
#include <bit>
#include <memory>

#include <berth/backends/gpu/workspace_pool.hpp>
#include <berth/backends/patterns/scatter/gpu_launch.hpp>
#include <berth/backends/patterns/scatter/planner.hpp>
#include <berth/core/planner/grid.hpp>

namespace berth::detail {
namespace {

void launch_step(GpuScatter const& work, LaunchPlan const& plan, Way way) {
  work.route.way = way;
  work.kernel.launcher->launch(work.queue, work.kernel, plan, work.functor, work.loop);
}

/// The plan of a step that runs no item.
LaunchPlan with_blocks(LaunchPlan plan, std::int64_t blocks) {
  plan.grid_size = blocks;
  plan.chunk = 0;
  return plan;
}

/// The copy takes the last `bytes` of a block's own shared memory.
void place_copy(LaunchPlan const& plan, std::int64_t bytes, int replicas, ScatterRoute& route) {
  route.replica_bytes = static_cast<unsigned>(plan.scatter.replica_bytes);
  route.element_bytes = static_cast<unsigned>(plan.scatter.replica_bytes * replicas);
  route.replica_bits = static_cast<unsigned>(std::countr_zero(static_cast<unsigned>(replicas)));
  route.copy_offset = static_cast<unsigned>(plan.dynamic_shared - plan.padding - bytes) / 16 * 16;
}

/// One of the two passes over the items.
void launch_exact_pass(GpuScatter const& work, LaunchPlan const& plan, Way way) {
  if (plan.scatter.copies > 0) {
    ScatterRoute& route = work.route;
    std::int64_t const bytes =
        std::int64_t{plan.scatter.held_sums} * plan.scatter.replicas * held_sum_bytes;
    // Scales are seldom written, so they need no replicas, and more of them fit.
    bool const scales = way == Way::find_scales;
    place_copy(plan, bytes, scales ? 1 : plan.scatter.replicas, route);
    route.held_sums = static_cast<unsigned>(
        std::min(scales ? bytes / std::int64_t{sizeof(int)} : plan.scatter.held_sums,
                 static_cast<std::int64_t>(route.window_size) * plan.request.scatter.members));
  }
  launch_step(work, plan, way);
}

void launch_exact_steps(GpuScatter const& work, LaunchPlan const& plan, std::byte* memory) {
  ScatterRoute& route = work.route;
  auto const window = divide_up(route.size, static_cast<std::uint64_t>(plan.scatter.parts));
  route.digits = reinterpret_cast<std::int64_t*>(memory);
  route.scales = reinterpret_cast<int*>(
      route.digits +
      window * static_cast<std::uint64_t>(plan.request.scatter.members) * sum_digits);
  for (route.window = 0; route.window < route.size; route.window += window) {
    route.window_size = std::min(window, route.size - route.window);
    work.kernel.launcher->zero(work.queue, memory, static_cast<std::size_t>(plan.temporary_bytes));
    launch_exact_pass(work, plan, Way::find_scales);
    route.repeated = true;
    launch_exact_pass(work, plan, Way::add_digits);
    auto const blocks = divide_up<std::int64_t>(static_cast<std::int64_t>(window), plan.block_size);
    launch_step(work, with_blocks(plan, std::min(blocks, wave(plan))), Way::round_sums);
  }
}

void launch_exact(GpuScatter const& work, LaunchPlan const& plan, GpuRuntime& runtime) {
  auto const stream = runtime.identify(work.queue.stream);
  // The pool wants its counters left at zero.
  auto lease = std::make_shared<WorkspacePool::Lease>(
      work.kernel.launcher->workspaces(work.queue.device)
          .take(runtime,
                {.bytes = static_cast<std::size_t>(counter_bytes + plan.temporary_bytes),
                 .pinned_bytes = stream ? Workspace::first_result : 0},
                stream));
  Workspace& workspace = **lease;
  if (stream) {
    workspace.stream = *stream;
    work.route.done = workspace.done();
    work.route.stamp = ++workspace.stamp;
  } else {
    runtime.on_graph_destroyed(work.queue.stream, [lease]() mutable { lease.reset(); });
  }
  launch_exact_steps(work, plan, workspace.memory + counter_bytes);
  if (stream) launch_step(work, with_blocks(plan, 1), Way::signal_done);
}

void place_copies(LaunchPlan const& plan, ScatterRoute& route) {
  auto const part_size = divide_up(plan.request.scatter.size, plan.scatter.parts);
  auto const bytes = part_size * plan.scatter.replicas * plan.scatter.replica_bytes;
  route.parts = static_cast<unsigned>(plan.scatter.parts);
  route.part_size = static_cast<unsigned>(part_size);
  place_copy(plan, bytes, plan.scatter.replicas, route);
}

}  // namespace

ScatterRoute route_on_gpu(GpuLauncher const& launcher, Queue queue, std::string_view name,
                          void* target, std::uint64_t size) {
  ScatterRoute route{.target = target, .size = size};
  try {
    route.alarm = launcher.alarm(queue, name, target_index);
    launcher.with_runtime(queue.device, [&](GpuRuntime& runtime) {
      if (route.size > 0 && !runtime.reaches(target)) {
        fail("the GPU cannot reach the target in host memory; use a Buffer");
      }
    });
  } catch (Error const& error) {
    fail_in_launch(name, error);
  }
  return route;
}

void scatter_on_gpu(GpuScatter const& work, LaunchPlan plan, void* target) {
  if (plan.grid_size == 0) return;
  ScatterRoute& route = work.route;
  route = route_on_gpu(*work.kernel.launcher, work.queue, work.label, target,
                       static_cast<std::uint64_t>(plan.request.scatter.size));
  // An error gets the name below.
  plan.label = plan.named.text = {};
  if (plan.chunk == 0) plan.request.schedule = ScheduleKind::fixed;  // Parts overrule it.
  try {
    work.kernel.launcher->with_runtime(work.queue.device, [&](GpuRuntime& runtime) {
      if (plan.temporary_bytes > 0) {
        launch_exact(work, plan, runtime);
      } else if (plan.scatter.copies > 0) {
        place_copies(plan, route);
        launch_step(work, plan, Way::elsewhere);
      } else {
        launch_step(work, plan, Way::atomic);
      }
    });
  } catch (Error const& error) {
    fail_in_launch(work.label, error);
  }
}

}  // namespace berth::detail
