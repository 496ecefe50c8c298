// Code that one thread runs for a whole team, or for a whole member.
#pragma once

#include <berth/policies/nested_ranges.hpp>
#include <berth/policies/team_policy.hpp>

namespace berth {
namespace detail {

struct Single {
  template <std::invocable Functor>
  BERTH_INLINE_FUNCTION void operator()(PerTeam const& scope, Functor const& functor) const {
    if (scope.position.team_rank == 0 && scope.position.lane == 0) NestedCaller::invoke(functor);
  }

  template <std::invocable Functor>
  BERTH_INLINE_FUNCTION void operator()(PerThread const& scope, Functor const& functor) const {
    if (scope.position.lane == 0) NestedCaller::invoke(functor);
    wait_for_lanes(scope.position);
  }

  template <ReductionValue T, std::invocable<T&> Functor>
  BERTH_INLINE_FUNCTION void operator()(PerTeam const& scope, Functor const& functor,
                                        T& value) const {
    if (scope.position.team_rank == 0 && scope.position.lane == 0)
      NestedCaller::invoke(functor, value);
    TeamCollectives<T>::broadcast(scope.position, value, 0);
  }

  template <ReductionValue T, std::invocable<T&> Functor>
  BERTH_INLINE_FUNCTION void operator()(PerThread const& scope, Functor const& functor,
                                        T& value) const {
    if (scope.position.lane == 0) NestedCaller::invoke(functor, value);
    wait_for_lanes(scope.position);
    TeamCollectives<T>::broadcast_to_lanes(scope.position, value);
  }
};

}  // namespace detail

/// `single(PerTeam(member), f)` calls `f()` once for the team, and nobody waits for it.
/// `single(PerThread(member), f)` calls it once for the member, whose lanes wait.
/// With a third argument, it calls `f(value)`, and all of the team or member then get that value.
BERTH_FUNCTION_OBJECT detail::Single single{};

}  // namespace berth
