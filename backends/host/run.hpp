// Runs a planned launch on the host.
#pragma once

#include <cstdint>
#include <type_traits>

#include <berth/backends/gpu/launcher.hpp>
#include <berth/backends/host/teams.hpp>
#include <berth/backends/launch/backend.hpp>
#include <berth/backends/patterns/for/host.hpp>
#include <berth/backends/patterns/reduce/host.hpp>
#include <berth/backends/patterns/scan/host.hpp>
#include <berth/core/planner/host_planner.hpp>
#include <berth/policies/team_policy.hpp>

namespace berth::detail {

template <class Tag, class Functor>
auto team_body(Functor const& functor) {
  return [&functor](TeamMember const& member, int /*thread*/) {
    call<HostCaller, Tag>(functor, member);
  };
}

/// Runs all of a launch on the calling thread, in order.
template <class Tag, class Domain, class Functor>
void run_on_this_thread(LaunchPlan const& plan, Domain const& domain, Functor const& functor) {
  auto const items = domain.request().items;
  if constexpr (std::is_same_v<Domain, League>) {
    run_teams(domain.shape(plan), 0, items, 0, team_body<Tag>(functor));
  } else {
    run_items<Tag>(domain, 0, items, functor);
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

template <Pattern pattern, class Threads, class Domain, class Reduction>
void combine_on_host(LaunchPlan const& plan, Domain const& domain, Reduction const& reduction,
                     Threads const& threads = {}) {
  if constexpr (pattern == Pattern::scan) {
    scan_on_host(threads, plan, domain, reduction);
  } else {
    reduce_on_host(threads, plan, domain, reduction);
  }
}

/// What the Backends of the host spaces share. Each adds
/// `share_loop<Tag>(space, label, share, domain, functor)`, which runs a range or a box.
template <class Space, class Threads>
struct HostBackend {
  static LaunchPlan plan(Space const& space, Kernel const& /*kernel*/,
                         LaunchRequest const& request) {
    return plan_host_launch(space.name(), space.concurrency(), request);
  }

  template <class Tag, class Domain, class Functor>
  static void run_loop([[maybe_unused]] Space const& space, Kernel const& /*kernel*/,
                       LaunchPlan const& plan, Domain const& domain, Functor const& functor) {
    if constexpr (std::is_same_v<Domain, League>) {
      Threads::share_teams(domain.shape(plan), plan.threads, plan.chunk, team_body<Tag>(functor));
    } else {
      Backend<Space>::template share_loop<Tag>(space, plan.label, {plan.threads, plan.chunk},
                                               domain, functor);
    }
  }

  template <Pattern pattern, class Domain, class Reduction>
  static void run_combining(Space const& /*space*/, Kernel const& /*kernel*/,
                            LaunchPlan const& plan, Domain const& domain,
                            Reduction const& reduction) {
    combine_on_host<pattern, Threads>(plan, domain, reduction);
  }
};

}  // namespace berth::detail
