// Reports Berth's launches to Kokkos Tools.
#pragma once

#include <cstdint>
#include <string>

#include <berth/backends/kokkos/locks.hpp>
#include <berth/core/hooks.hpp>

namespace berth::detail::kokkos {

/// As in Kokkos, a tool knows a launch without a label by the type of its functor.
inline std::string shown_name(LaunchIdentity const& identity) {
  return std::string(Kokkos::Tools::profileLibraryLoaded() ? identity.name() : identity.label);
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
    if (!told_by_kokkos(launch)) {
      std::string const name(launch.context.identity.name());
      std::uint32_t const device = device_of(launch.context);
      switch (launch.plan->request.pattern) {
        case Pattern::loop: Kokkos::Tools::beginParallelFor(name, device, &event); break;
        case Pattern::reduce: Kokkos::Tools::beginParallelReduce(name, device, &event); break;
        case Pattern::scan: Kokkos::Tools::beginParallelScan(name, device, &event); break;
      }
    }
    ++WithinLaunch::depth_;
    return true;
  }

  void end(ObservedLaunch const& launch, std::uint64_t event,
           bool /*completed*/) noexcept override {
    --WithinLaunch::depth_;
    if (told_by_kokkos(launch)) return;
    switch (launch.plan->request.pattern) {
      case Pattern::loop: Kokkos::Tools::endParallelFor(event); break;
      case Pattern::reduce: Kokkos::Tools::endParallelReduce(event); break;
      case Pattern::scan: Kokkos::Tools::endParallelScan(event); break;
    }
  }

 private:
  /// On the host, Berth runs a Kokkos policy inside a launch of Kokkos's.
  static bool told_by_kokkos(ObservedLaunch const& launch) {
    return launch.context.foreign_instance && (launch.plan->delegated() || launch.plan->on_host());
  }

  static std::uint32_t device_of(LaunchContext const& context) {
    using Kokkos::Tools::Experimental::device_id;
    if (context.foreign_instance) return *context.foreign_instance;
    // NOLINTNEXTLINE(bugprone-branch-clone): a Kokkos for the host has one space for both
    return context.place.launcher != nullptr ? device_id(Kokkos::DefaultExecutionSpace())
                                             : device_id(Kokkos::DefaultHostExecutionSpace());
  }
};

inline ToolsObserver tools_observer;

}  // namespace berth::detail::kokkos
