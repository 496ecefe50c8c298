#pragma once

#include <string_view>

#include <berth/backends/host/memory.hpp>
#include <berth/backends/host/run.hpp>
#include <berth/backends/launch/backend.hpp>

namespace berth {

/// Runs launches on the calling thread, in order.
class Serial {
 public:
  static constexpr bool is_gpu = false;
  static constexpr std::string_view name() { return "Serial"; }
  static constexpr int concurrency() { return 1; }
  static constexpr int max_scratch() { return detail::max_host_scratch; }

  /// A launch is complete when it returns, so there is nothing to wait for.
  void fence() const {}
};

template <>
struct detail::Memory<Serial> : HostMemory<Serial> {};

template <>
struct detail::Backend<Serial> : HostBackend<ThisThread> {
  template <Policy P, class Functor>
  static void run(std::string_view label, P const& policy, Functor const& functor) {
    if constexpr (needs_plan<P>) {
      run_on_this_thread(plan<Purpose::run, Functor>(label, policy), policy, functor);
    } else {
      static_cast<void>(share(label, policy));  // It refuses a bad value.
      run_items<typename P::work_tag>(policy.domain(), 0, policy.domain().request().items, functor);
    }
  }
};

}  // namespace berth
