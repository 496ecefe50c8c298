#include <array>
#include <chrono>
#include <cstring>
#include <memory>

#include <berth/backends/gpu/pattern_launch.hpp>
#include <berth/backends/gpu/team_workspace.hpp>

namespace berth::detail {
namespace {

/// The results whose destination is host memory. The kernel writes them to the workspace's pinned
/// memory, and the host copies them from there.
class HostResults {
 public:
  HostResults(GpuRuntime& runtime, int device, std::span<Target> targets) : targets_(targets) {
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (targets[i].address == nullptr || targets[i].bytes == 0 || targets[i].in_place) continue;
      auto const owner = runtime.device_holding(targets[i].address);
      if (owner && *owner != device) {
        fail("the result is on device ", *owner, ", but the launch is on device ", device);
      }
      if (owner) continue;
      on_host_.at(i) = targets[i].address;
      bytes_ += room_for(targets[i]);
    }
  }

  [[nodiscard]] bool any() const { return bytes_ > Workspace::first_result; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  void redirect_to(std::byte* pinned) const {
    std::byte* next = pinned + Workspace::first_result;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      if (on_host_.at(i) == nullptr) continue;
      targets_[i].address = next;
      next += room_for(targets_[i]);
    }
  }

  void copy_out() const {
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      if (void* const to = on_host_.at(i)) std::memcpy(to, targets_[i].address, targets_[i].bytes);
    }
  }

 private:
  static std::size_t room_for(Target const& target) {
    return round_up(target.bytes, std::size_t{max_value_alignment});
  }

  std::span<Target> targets_;
  std::array<void*, max_results> on_host_{};
  std::size_t bytes_ = Workspace::first_result;
};

/// Polls the completion flag first, since that is set some microseconds before the driver would
/// report the kernel's end. A longer wait is left to the driver, which reports faults and follows
/// the program's choice of spinning or blocking.
void wait_for(GpuRuntime& runtime, Workspace const& workspace, Stream stream) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds polling_time(100);
  constexpr int polls_between_clock_reads = 1000;
  for (auto const start = Clock::now(); Clock::now() - start < polling_time;) {
    for (int i = 0; i < polls_between_clock_reads; ++i) {
      if (workspace.idle()) return;
    }
  }
  runtime.synchronize(stream);
}

/// The device memory that a launch borrows.
struct Temporary {
  std::int64_t bytes;
  int offset;  ///< Of what follows the counters.
  Zeroed zeroed;
};

void launch_with_workspace(GpuRuntime& runtime, WorkspacePool& pool, int device, Stream stream,
                           Temporary const& temporary, Combining& combining,
                           std::span<Target> targets, FunctionRef<void()> launch) {
  HostResults const results(runtime, device, targets);
  auto const bytes = static_cast<std::size_t>(temporary.bytes);
  if (bytes == 0 && !results.any()) {
    launch();
    return;
  }

  auto const id = runtime.identify(stream);
  if (!id && results.any()) {
    fail("a result in host memory cannot be captured in a graph; put it in device memory");
  }
  auto lease = pool.take(
      runtime,
      {.bytes = bytes, .zeroed = temporary.zeroed, .pinned_bytes = id ? results.bytes() : 0}, id);
  if (bytes > 0) {
    auto const offset = static_cast<std::size_t>(temporary.offset);
    combining.counters = reinterpret_cast<Counters*>(lease->memory);
    combining.memory = lease->memory + offset;
    combining.bytes = bytes - offset;
  }
  if (!id) {
    runtime.on_graph_destroyed(stream, [kept = std::make_shared<WorkspacePool::Lease>(
                                            std::move(lease))]() mutable { kept.reset(); });
    launch();
    return;
  }

  combining.done = lease->done();
  combining.stamp = lease->stamp + 1;
  combining.host_waits = results.any();
  results.redirect_to(lease->pinned);
  launch();
  lease->stamp = combining.stamp;
  lease->stream = *id;
  if (results.any()) {
    wait_for(runtime, *lease, stream);
    results.copy_out();
  }
}

}  // namespace

void launch_pattern(GpuRuntime& runtime, WorkspacePool& pool, int device, Stream stream,
                    LaunchPlan const& plan, Combining& combining, std::span<Target> targets,
                    FunctionRef<void()> launch) {
  Temporary const temporary{plan.temporary_bytes, partials_offset(plan.request),
                            plan.request.pattern == Pattern::scan ? Zeroed::all : Zeroed::counters};
  launch_with_workspace(runtime, pool, device, stream, temporary, combining, targets, launch);
}

void launch_with_level1(GpuRuntime& runtime, WorkspacePool& pool, int device, Stream stream,
                        LaunchPlan const& plan, Level1Memory& level1, FunctionRef<void()> launch) {
  auto const slices = plan.grid_size * level1_slice(plan.request, plan.team_size);
  Combining lent;
  launch_with_workspace(runtime, pool, device, stream,
                        {level1_alignment + slices, level1_alignment, Zeroed::counters}, lent, {},
                        [&] {
                          level1 = Level1Memory{lent.memory, lent.done, lent.stamp};
                          launch();
                        });
}

void launch_with_team_workspace(GpuLauncher const& launcher, Queue queue, std::int64_t bytes,
                                Combining& lent, FunctionRef<void()> launch) {
  Temporary const temporary{team_memory_offset + bytes, team_memory_offset, Zeroed::team_counters};
  launcher.with_runtime(queue.device, [&](GpuRuntime& runtime) {
    launch_with_workspace(runtime, launcher.workspaces(queue.device), queue.device, queue.stream,
                          temporary, lent, {}, launch);
  });
}

}  // namespace berth::detail
