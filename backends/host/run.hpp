// Runs a planned launch on the host.
#pragma once

#include <cstdint>
#include <string_view>

#include <berth/backends/host/teams.hpp>
#include <berth/backends/patterns/for/host.hpp>
#include <berth/backends/patterns/reduce/host.hpp>
#include <berth/backends/patterns/scan/host.hpp>
#include <berth/core/planner/host_planner.hpp>
#include <berth/core/properties/resolve.hpp>
#include <berth/policies/team_policy.hpp>

namespace berth::detail {

template <class Tag, class Functor>
auto team_body(Functor const& functor) {
  return [&functor](TeamMember const& member, int /*thread*/) {
    call<HostCaller, Tag>(functor, member);
  };
}

/// Runs all of a launch on the calling thread, in order.
template <Policy P, class Functor>
void run_on_this_thread(LaunchPlan const& plan, P const& policy, Functor const& functor) {
  using Tag = typename P::work_tag;
  auto const items = policy.domain().request().items;
  if constexpr (OfTeams<P>) {
    run_teams(policy.domain().shape(plan), 0, items, 0, team_body<Tag>(functor));
  } else {
    run_items<Tag>(policy.domain(), 0, items, functor);
  }
}

/// Takes the place of OpenMP's threads where there is only the caller's.
struct ThisThread {
  /// Calls `body(threads, functor)`, which shares out items or teams at most once. Threads that are
  /// not Berth's own each call it, and get only their own pieces.
  template <class Functor, class Body>
  static void start(Functor const& functor, Body const& body) {
    body(ThisThread{}, functor);
  }

  template <class Piece>
  static void share_items(std::int64_t items, int /*threads*/, int /*chunk*/, Piece const& piece) {
    piece(0, items, 0);
  }

  static void share_teams(TeamShape const& shape, int /*threads*/, int /*chunk*/, TeamBody body) {
    run_teams(shape, 0, shape.league_size, 0, body);
  }
};

template <Pattern pattern, class Threads, Policy P, class Reduction>
void combine_on_host(LaunchPlan const& plan, P const& policy, Reduction const& reduction,
                     Threads const& threads = {}) {
  if constexpr (pattern == Pattern::scan) {
    scan_on_host(threads, plan, policy.domain(), reduction);
  } else {
    reduce_on_host(threads, plan, policy.domain(), reduction);
  }
}

/// What the Backends of the host spaces share.
template <class Threads>
struct HostBackend {
  template <Purpose purpose, class Functor, Policy P>
  static LaunchPlan plan(std::string_view label, P const& policy, PatternFacts const& facts = {}) {
    return plan_policy<purpose>(label, policy, facts, [&](LaunchRequest const& request) {
      return plan_host_launch(policy.space().name(), policy.space().concurrency(), request);
    });
  }

  template <Pattern pattern, Policy P, class Reduction>
  static LaunchPlan plan_pattern(std::string_view label, P const& policy,
                                 Reduction const& reduction) {
    return plan<Purpose::report, void>(label, policy, reduction.facts(pattern));
  }

  template <Pattern pattern, Policy P, class Reduction>
  static void run_pattern(std::string_view label, P const& policy, Reduction const& reduction) {
    combine_on_host<pattern, Threads>(
        plan<Purpose::run, void>(label, policy, reduction.facts(pattern)), policy, reduction);
  }

  template <Policy P>
  static constexpr bool needs_plan = OfTeams<P> || P::property_set::any_required;

  /// For a loop that needs no plan, which takes longer to make than a short loop does to run.
  template <Policy P>
  static HostShare share([[maybe_unused]] std::string_view label, P const& policy) {
    if constexpr (IsGuided<P> || P::property_set::template any_applies_to<P>) {
      try {
        return share_on_host(policy.space().concurrency(), request_of(policy, {}));
      } catch (Error const& error) {
        fail_in_launch(label, error);
      }
    } else {
      return {policy.space().concurrency(), 0};
    }
  }
};

}  // namespace berth::detail
