// The front door of the probe.
#pragma once

#include <string_view>

#include <berth/backends/gpu/launcher.hpp>
#include <berth/backends/patterns/for/parallel_for.hpp>

namespace berth {
namespace detail {

struct MeasureOccupancy : ForeignDoor<MeasureOccupancy, Pattern::loop, Action::measure> {
  using ForeignDoor::operator();

  template <OwnPolicy P, class Functor>
    requires GpuExecutionSpace<typename P::execution_space>
  [[nodiscard]] MeasuredOccupancy operator()(std::string_view label, P const& policy,
                                             Functor const& functor) const {
    MeasuredOccupancy measured;
    if constexpr (check_launch<P, Functor>()) {
      guide_loop<Functor>(label, policy, false, [&](auto const& chosen) {
        measured = Backend<typename P::execution_space>::probe(label, chosen, functor);
      });
    }
    measured.plan.label = intern_label(label);
    return measured;
  }

  template <OwnPolicy P, class Functor>
    requires GpuExecutionSpace<typename P::execution_space>
  [[nodiscard]] MeasuredOccupancy operator()(P const& policy, Functor const& functor) const {
    return (*this)({}, policy, functor);
  }
};

}  // namespace detail

/// `measure_occupancy([label,] policy, functor)` launches the kernel that `parallel_for` would, as
/// it would, and counts the blocks that are resident at once. The functor is not called. It waits
/// for the result, which holds if nothing else runs on the device.
inline constexpr detail::MeasureOccupancy measure_occupancy{};

}  // namespace berth
