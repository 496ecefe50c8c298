// Reports Berth's launches to Kokkos Tools.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <berth/backends/kokkos/locks.hpp>
#include <berth/core/hooks.hpp>

namespace berth::detail::kokkos {

/// Ends in "T = name]".
template <class T>
char const* signature_naming() {
  return __PRETTY_FUNCTION__;
}

/// As in Kokkos, a tool knows a launch without a label by the type of its functor.
template <class Functor>
std::string shown_label(std::string_view label) {
  if (label.empty() && Kokkos::Tools::profileLibraryLoaded()) {
    label = signature_naming<Functor>();
    label.remove_prefix(label.find("= ") + 2);
    label.remove_suffix(1);
  }
  return std::string(label);
}

template <class Instance>
std::uint64_t begin_event(Pattern pattern, std::string const& label, Instance const& instance) {
  std::uint32_t const device = Kokkos::Tools::Experimental::device_id(instance);
  std::uint64_t event = 0;
  switch (pattern) {
    case Pattern::loop: Kokkos::Tools::beginParallelFor(label, device, &event); break;
    case Pattern::reduce: Kokkos::Tools::beginParallelReduce(label, device, &event); break;
    case Pattern::scan: Kokkos::Tools::beginParallelScan(label, device, &event); break;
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

/// Reports its own lifetime as a launch of `Functor` on an instance of Kokkos.
template <Pattern pattern, class Functor>
class Reported {
 public:
  template <class Instance>
  Reported(std::string_view label, Instance const& instance)
      : wanted_(Kokkos::Tools::profileLibraryLoaded()),
        event_(wanted_ ? begin_event(pattern, shown_label<Functor>(label), instance) : 0) {}
  Reported(Reported const&) = delete;
  Reported& operator=(Reported const&) = delete;
  ~Reported() {
    if (wanted_) end_event(pattern, event_);
  }

 private:
  bool wanted_;
  std::uint64_t event_;
};

/// While it lives, launches of Berth's own policies can use Kokkos's locks, and are reported too.
class Watch {
 public:
  Watch() { launch_observer.store(&observer_, std::memory_order_release); }
  Watch(Watch const&) = delete;
  Watch& operator=(Watch const&) = delete;
  ~Watch() {
    Observer const* mine = &observer_;
    launch_observer.compare_exchange_strong(mine, nullptr);
  }

 private:
  static bool begin(Pattern pattern, std::string_view label, bool on_gpu, std::uint64_t& event) {
    if (!Kokkos::Tools::profileLibraryLoaded() || !Kokkos::is_initialized()) return false;
    std::string const shown(label.empty() ? "berth::unlabelled" : label);
    // NOLINTNEXTLINE(bugprone-branch-clone): a Kokkos for the host has one space for both
    event = on_gpu ? begin_event(pattern, shown, Kokkos::DefaultExecutionSpace())
                   : begin_event(pattern, shown, Kokkos::DefaultHostExecutionSpace());
    return true;
  }

  Observer observer_{&LockPointer::set_all, &begin, &end_event};
};

inline Watch const watch;

}  // namespace berth::detail::kokkos
