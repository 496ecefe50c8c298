// Reports Berth's launches to Kokkos Tools.
#pragma once

#include <cstdint>
#include <string>

#include <berth/backends/kokkos/internals/locks.hpp>
#include <berth/core/hooks.hpp>

namespace berth::detail::kokkos {

/// Returns the number by which the tools know the launch.
inline std::uint64_t begin_event(Pattern pattern, std::string const& name, std::uint32_t device) {
  std::uint64_t event = 0;
  switch (pattern) {
    case Pattern::loop: Kokkos::Tools::beginParallelFor(name, device, &event); break;
    case Pattern::reduce: Kokkos::Tools::beginParallelReduce(name, device, &event); break;
    case Pattern::scan: Kokkos::Tools::beginParallelScan(name, device, &event); break;
  }
  return event;
}

inline void end_event(Pattern pattern, std::uint64_t event) {
  switch (pattern) {
    case Pattern::loop: Kokkos::Tools::endParallelFor(event); break;
    case Pattern::reduce: Kokkos::Tools::endParallelReduce(event); break;
    case Pattern::scan: Kokkos::Tools::endParallelScan(event); break;
  }
}

/// The tools see its lifetime as a launch.
class ToolEvent {
 public:
  ToolEvent(Pattern pattern, std::string const& name, std::uint32_t device)
      : pattern_(pattern), event_(begin_event(pattern, name, device)) {}
  ToolEvent(ToolEvent const&) = delete;
  ToolEvent& operator=(ToolEvent const&) = delete;
  ~ToolEvent() { end_event(pattern_, event_); }

 private:
  Pattern pattern_;
  std::uint64_t event_;
};

/// A fence that the tools see. A null name stands for no fence.
template <class Instance>
void named_fence(Instance const& instance, char const* name) {
  if (name == nullptr) return;
  if constexpr (requires { instance.fence(name); }) {
    instance.fence(name);
  } else {
    instance.fence();
  }
}

/// While one lives, this thread is within a launch. Tools expect no launch within another.
class WithinLaunch {
 public:
  WithinLaunch() { ++depth_; }
  WithinLaunch(WithinLaunch const&) = delete;
  WithinLaunch& operator=(WithinLaunch const&) = delete;
  ~WithinLaunch() { --depth_; }

 private:
  friend class ToolsObserver;
  static inline constinit thread_local int depth_ = 0;
};

/// While it lives, all launches can use Kokkos's locks, and Kokkos Tools hear of them.
class ToolsObserver final : public LaunchObserver {
 public:
  ToolsObserver() { hooks.set_observer(ObserverSlot::foreign_tools, this); }
  ToolsObserver(ToolsObserver const&) = delete;
  ToolsObserver& operator=(ToolsObserver const&) = delete;
  ~ToolsObserver() {
    if (hooks.observer(ObserverSlot::foreign_tools) != this) return;
    hooks.set_observer(ObserverSlot::foreign_tools, nullptr);
  }

  [[nodiscard]] bool idle(bool on_gpu) const override {
    return !(on_gpu && LockPointer::pending()) && !Kokkos::Tools::profileLibraryLoaded();
  }

  bool begin(ObservedLaunch const& launch, std::uint64_t& event) override {
    if (launch.context.place.launcher != nullptr) LockPointer::set_all();
    if (launch.plan == nullptr || WithinLaunch::depth_ > 0) return false;
    if (!Kokkos::Tools::profileLibraryLoaded() || !Kokkos::is_initialized()) return false;
    // The operation of a Kokkos policy reports its launch itself.
    if (!launch.context.foreign_instance) {
      event = begin_event(launch.plan->request.pattern, std::string(launch.context.identity.name()),
                          device_of(launch.context));
    }
    ++WithinLaunch::depth_;
    return true;
  }

  void end(ObservedLaunch const& launch, std::uint64_t event,
           bool /*completed*/) noexcept override {
    --WithinLaunch::depth_;
    if (!launch.context.foreign_instance) end_event(launch.plan->request.pattern, event);
  }

 private:
  static std::uint32_t device_of(LaunchContext const& context) {
    using Kokkos::Tools::Experimental::device_id;
    // NOLINTNEXTLINE(bugprone-branch-clone): a Kokkos for the host has one space for both
    return context.place.launcher != nullptr ? device_id(Kokkos::DefaultExecutionSpace())
                                             : device_id(Kokkos::DefaultHostExecutionSpace());
  }
};

inline ToolsObserver tools_observer;

}  // namespace berth::detail::kokkos
