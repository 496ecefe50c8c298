// `parallel_for`, `explain` and `measure_occupancy`.
#pragma once

#include <berth/backends/patterns/for/operation.hpp>
#include <berth/policies/nested_ranges.hpp>

namespace berth {
namespace detail {

struct ParallelFor : EntryPoint<Pattern::loop, Action::run> {
  using EntryPoint::operator();

  template <Integer Index, Level level, class Functor>
  BERTH_INLINE_FUNCTION void operator()(NestedRange<Index, level> const& range,
                                        Functor const& functor) const {
    range.for_each(functor);
  }
};

struct Explain : EntryPoint<Pattern::loop, Action::explain> {
  using EntryPoint::operator();

  template <class Plan>
    requires requires(Plan const& plan) { plan.explain(); }
  [[nodiscard]] auto operator()(Plan const& plan) const {
    return plan.explain();
  }
};

}  // namespace detail

/// `parallel_for([label,] policy, functor)` calls the functor once for each item of the policy.
/// On a GPU it returns before the work is done; `space.fence()` waits for it.
/// Inside a team, `parallel_for(TeamThreadRange(member, n), functor)` runs a nested loop.
BERTH_FUNCTION_OBJECT detail::ParallelFor parallel_for{};

/// `explain([label,] policy, functor)` returns the plan that `parallel_for` would run, or throws
/// what it would throw. It launches nothing. `explain(plan)` reports on a SpreadPlan.
inline constexpr detail::Explain explain{};

/// `measure_occupancy([label,] policy, functor)` launches the kernel that `parallel_for` would, as
/// it would, and counts the blocks that are resident at once. The functor is not called. It waits
/// for the result, which holds if nothing else runs on the device.
inline constexpr detail::EntryPoint<Pattern::loop, detail::Action::measure> measure_occupancy{};

}  // namespace berth
