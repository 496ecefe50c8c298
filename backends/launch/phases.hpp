// Marks the phases of a launch for the observer hook. Without a profiler, each tests one pointer.
#pragma once

#include <cstdint>

#include <berth/core/hooks.hpp>

namespace berth::detail {

/// Reports its own lifetime as a phase.
class ObservedPhase {
 public:
  explicit ObservedPhase(PhaseStart const& start, bool wanted = true)
      : observer_(wanted ? hooks.observer(ObserverSlot::profiler) : nullptr),
        event_(observer_ != nullptr ? observer_->begin_phase(start) : nullptr),
        phase_(start.phase) {}
  ObservedPhase(ObservedPhase const&) = delete;
  ObservedPhase& operator=(ObservedPhase const&) = delete;
  ~ObservedPhase() {
    if (event_ != nullptr) observer_->end_phase(phase_, event_);
  }

  /// Null if the phase is not measured.
  [[nodiscard]] void* event() const { return event_; }

 private:
  LaunchObserver* observer_;
  void* event_;
  Phase phase_;
};

/// On the thread that launches: its lifetime is merge cost of the current launch on the host.
class Merging {
  ObservedPhase phase_{{Phase::merge}};
};

/// On a thread that runs a piece of a launch: its lifetime is waiting, not work.
struct Waiting : ObservedPhase {
  Waiting() : ObservedPhase({Phase::wait}) {}
};

/// On the thread that launches, around a parallel region of at most `threads` threads.
struct Forked : ObservedPhase {
  explicit Forked(int threads) : ObservedPhase({Phase::fork, threads}) {}
};

/// For the `worker`th of those who share `items`, in chunks unless `chunk` is 0.
constexpr WorkShare work_share(int worker, std::int64_t items, int chunk) {
  if (chunk > 0) return WorkShare::tickets;
  return worker < items ? WorkShare::fixed : WorkShare::nothing;
}

/// On each thread of a parallel region, around all its work. `fork` is the event of the Forked.
struct Working : ObservedPhase {
  Working(void* fork, int thread, WorkShare share)
      : ObservedPhase({Phase::work, 0, fork, thread, share}, fork != nullptr) {}
};

/// Around the call that queues a launch's kernel, so that its time holds neither planning nor a
/// wait.
struct QueuedKernel : ObservedPhase {
  QueuedKernel() : ObservedPhase({Phase::queue_kernel}) {}
};

}  // namespace berth::detail
