// Tells who makes the launches of an intercepted file.
#pragma once

#include <string>

#include "backends/kokkos/fixture.hpp"

namespace berth::test {

/// While it lives, it writes down each launch that passes Berth: "berth;", or why Kokkos made it.
class Launches final : detail::LaunchObserver {
 public:
  Launches() { detail::hooks.set_observer(slot, this); }
  Launches(Launches const&) = delete;
  Launches& operator=(Launches const&) = delete;
  ~Launches() { detail::hooks.set_observer(slot, before_); }

  /// Those since the last call.
  std::string take() { return std::exchange(seen_, {}); }

 private:
  static constexpr auto slot = detail::ObserverSlot::profiler;

  bool begin(detail::ObservedLaunch const& launch, std::uint64_t& /*event*/) override {
    // Kokkos fills and copies Views by launches of its own.
    if (launch.plan == nullptr || launch.plan->label.starts_with("Kokkos::")) return false;
    seen_.append(launch.plan->delegated() ? launch.plan->delegation : "berth").append(";");
    return false;
  }
  void end(detail::ObservedLaunch const& /*launch*/, std::uint64_t /*event*/,
           bool /*completed*/) noexcept override {}

  detail::LaunchObserver* before_ = detail::hooks.observer(slot);
  std::string seen_;
};

/// Adds up the indices. Kokkos 3 takes only a functor with one call operator, or a `value_type`.
struct SumIndices {
  using value_type = std::int64_t;

  KOKKOS_FUNCTION void operator()(int i, value_type& sum) const { sum += i; }
};

struct ScanIndices {
  using value_type = std::int64_t;

  KOKKOS_FUNCTION void operator()(int i, value_type& sum, bool /*final*/) const { sum += i; }
};

struct SumAndMost {
  KOKKOS_FUNCTION void operator()(int i, std::int64_t& sum, int& most) const {
    sum += i;
    most = most < i ? i : most;
  }
};

}  // namespace berth::test
