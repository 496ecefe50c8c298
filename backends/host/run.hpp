// Runs a planned launch on the host.
#pragma once

#include <cstdint>
#include <string_view>

#include <berth/backends/host/loops.hpp>
#include <berth/backends/host/teams.hpp>
#include <berth/core/host_planner.hpp>
#include <berth/core/resolve.hpp>
#include <berth/policies/team_policy.hpp>

namespace berth::detail {

template <class Tag, class Functor>
auto team_body(Functor const& functor) {
  return [&functor](TeamMember const& member) { call<Tag>(functor, member); };
}

/// Runs all of a launch on the calling thread, in order.
template <Policy P, class Functor>
void run_on_this_thread(LaunchPlan const& plan, P const& policy, Functor const& functor) {
  using Tag = typename P::work_tag;
  auto const items = policy.domain().request().items;
  if constexpr (OfTeams<P>) {
    run_teams(policy.domain().shape(plan), 0, items, team_body<Tag>(functor));
  } else {
    run_items<Tag>(policy.domain(), 0, items, functor);
  }
}

/// The planning half of a host space's Backend.
struct HostBackend {
  template <Purpose purpose, class Functor, Policy P>
  static LaunchPlan plan(std::string_view label, P const& policy) {
    return plan_policy<purpose>(label, policy, [&](LaunchRequest const& request) {
      return plan_host_launch(policy.space().name(), policy.space().concurrency(), request);
    });
  }

  /// A loop whose properties are all hints for a GPU leaves nothing to decide.
  template <Policy P>
  static constexpr bool needs_plan =
      OfTeams<P> || P::property_set::any_required || P::property_set::template any_applies_to<P>;
};

}  // namespace berth::detail
