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
struct detail::Backend<Serial> : HostBackend<Serial, ThisThread> {
  template <class Tag, class Domain, class Functor>
  static void share_loop(Serial const& /*space*/, std::string_view /*label*/, HostShare /*share*/,
                         Domain const& domain, Functor const& functor) {
    run_items<Tag>(domain, 0, domain.request().items, functor);
  }
};

}  // namespace berth
