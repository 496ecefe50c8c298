#include <array>
#include <chrono>
#include <cstring>
#include <memory>

#include <berth/backends/gpu/pattern_launch.hpp>

namespace berth::detail {
namespace {

/// The results that come to the host, by way of a mailbox.
class Mail {
 public:
  Mail(GpuRuntime& runtime, int device, std::span<Target> targets) : targets_(targets) {
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (targets[i].address == nullptr || targets[i].bytes == 0) continue;
      auto const home = runtime.device_holding(targets[i].address);
      if (home && *home != device) {
        fail("the result is on device ", *home, ", but the launch is on device ", device);
      }
      if (home) continue;
      on_host_.at(i) = targets[i].address;
      bytes_ += room_for(targets[i]);
    }
  }

  [[nodiscard]] bool expected() const { return bytes_ > Workspace::first_result; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  void redirect_to(std::byte* mailbox) const {
    std::byte* next = mailbox + Workspace::first_result;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      if (on_host_.at(i) == nullptr) continue;
      targets_[i].address = next;
      next += room_for(targets_[i]);
    }
  }

  void collect() const {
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

/// The stamp arrives some microseconds before the driver would report the kernel's end. A longer
/// wait is the driver's, which knows of faults, and of how the program wants its threads to wait.
void wait_for(GpuRuntime& runtime, Workspace const& workspace, Stream stream) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds patience(100);
  constexpr int looks_between_clock_reads = 1000;
  for (auto const start = Clock::now(); Clock::now() - start < patience;) {
    for (int i = 0; i < looks_between_clock_reads; ++i) {
      if (workspace.idle()) return;
    }
  }
  runtime.synchronize(stream);
}

}  // namespace

void launch_pattern(GpuRuntime& runtime, WorkspacePool& pool, int device, Stream stream,
                    LaunchPlan const& plan, Combining& combining, std::span<Target> targets,
                    FunctionRef<void()> launch) {
  Mail const mail(runtime, device, targets);
  auto const bytes = static_cast<std::size_t>(plan.temporary_bytes);
  if (bytes == 0 && !mail.expected()) {
    launch();
    return;
  }

  auto const id = runtime.identify(stream);
  if (!id && mail.expected()) {
    fail("a result in host memory cannot be captured in a graph; put it in device memory");
  }
  auto lease = pool.take(runtime,
                         {.bytes = bytes,
                          .clean = plan.request.pattern == Pattern::scan,
                          .mailbox_bytes = id ? mail.bytes() : 0},
                         id);
  if (bytes > 0) {
    auto const offset = static_cast<std::size_t>(partials_offset(plan.request));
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
  combining.host_waits = mail.expected();
  mail.redirect_to(lease->mailbox);
  launch();
  lease->stamp = combining.stamp;
  lease->stream = *id;
  if (mail.expected()) {
    wait_for(runtime, *lease, stream);
    mail.collect();
  }
}

}  // namespace berth::detail
