// Hands a launch to Kokkos, with the hints that Kokkos has: occupancy and launch bounds on a GPU,
// and the schedule on the host.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <berth/backends/guidance.hpp>
#include <berth/backends/kokkos/policies.hpp>
#include <berth/backends/kokkos/traits.hpp>
#include <berth/backends/launch/entry_point.hpp>
#include <berth/backends/launch/phases.hpp>
#include <berth/core/planner/host_planner.hpp>
#include <berth/core/support/intern.hpp>

namespace berth::detail::kokkos {

/// What one launch's hints can become.
struct Handover {
  std::string_view why;
  std::string_view device;
  int threads;  ///< 0 on a GPU.
  bool takes_occupancy;
  bool takes_schedule;
  bool takes_bounds;
};

inline SettingOutcome handover_verdict(Handover const& to, Setting setting) {
  if (setting == Setting::occupancy && to.takes_occupancy) {
    return {Status::delegated, "passed on as Kokkos's hint, which it may miss by far"};
  }
  if (setting == Setting::schedule && to.takes_schedule) {
    return {Status::delegated, "passed on as Kokkos's Schedule and chunk size"};
  }
  if (setting == Setting::launch_bounds) {
    if (to.takes_bounds) return {Status::delegated, "passed on as Kokkos's LaunchBounds"};
    return {Status::ignored, "Kokkos's launch might not fit them"};
  }
  return {Status::ignored, "Kokkos makes this launch, and has no such hint here"};
}

inline LaunchPlan plan_handover(Handover const& to, LaunchRequest const& request) {
  LaunchPlan plan;
  plan.request = request;
  report_settings(plan, [](Setting /*setting*/) { return SettingOutcome{}; });
  for (Outcome outcome : std::exchange(plan.outcomes, {})) {
    SettingOutcome const verdict = handover_verdict(to, outcome.setting);
    outcome.status = verdict.status;
    outcome.reason = verdict.reason;
    plan.outcomes.push_back(outcome);
  }
  if (to.takes_schedule) {
    // Berth's limits on values and teams do not hold for Kokkos, so they must not be checked.
    LaunchRequest const items{
        .items = request.items, .schedule = request.schedule, .chunk = request.chunk};
    plan.chunk = share_on_host(to.threads, items).chunk;
  }
  if (to.takes_occupancy) plan.delegated_occupancy = request.occupancy_percent;
  plan.team_size = request.team_size;
  plan.threads = to.threads;
  plan.device = to.device;
  plan.kernel.registers = 0;
  plan.delegation = to.why;
  return plan;
}

inline MeasuredOccupancy refuse_probe(std::string_view label, std::string_view why) {
  fail_in_launch(label, Error("occupancy cannot be measured: Kokkos makes the launch, since " +
                              std::string(why)));
}

template <Pattern pattern, class Original, class Functor, class... Results>
void launch_by_kokkos(std::string_view label, Original const& policy, Functor const& functor,
                      Results&&... results) {
  std::string const name(label);
  if constexpr (pattern == Pattern::loop) {
    Kokkos::parallel_for(name, policy, functor);
  } else if constexpr (pattern == Pattern::reduce) {
    Kokkos::parallel_reduce(name, policy, functor, std::forward<Results>(results)...);
  } else {
    Kokkos::parallel_scan(name, policy, functor, results...);
  }
}

/// One launch of the adopted policy `P`, which may be Guided.
template <Pattern pattern, Policy P, class Functor>
class Delegation {
  using Instance = typename P::execution_space::instance_type;
  using Original = WithTag<decltype(P::execution_space::original), typename P::work_tag>;
  using Set = typename P::property_set;

  /// Each hint is a kernel of its own to Kokkos, so a policy without any gets only one.
  static constexpr bool hinted = IsGuided<P> || Set::template any_applies_to<P>;
  static constexpr bool takes_occupancy = is_cuda<Instance>;
  static constexpr bool takes_schedule = OnHost<Instance> && !is_serial<Instance>;

  static constexpr bool has_new_bounds() {
    if constexpr (Set::template has<LaunchBoundsCategory> && !OnHost<Instance>) {
      return !std::is_same_v<typename Set::template Entry<LaunchBoundsCategory>::property,
                             typename BoundsOf<typename Original::launch_bounds>::type>;
    } else {
      return false;
    }
  }

  /// Only for a loop over a range or over teams can Kokkos tell whether new bounds leave it room.
  static constexpr bool may_rebound = has_new_bounds() && pattern == Pattern::loop && !OfBox<P>;

 public:
  Delegation(std::string_view label, std::string_view why, P const& policy, Functor const& functor)
      : label_(label), policy_(policy), functor_(functor), original_(policy.space().original) {
    to_ = Handover{why, Instance::name(), 0, takes_occupancy, takes_schedule, !has_new_bounds()};
    if constexpr (OnHost<Instance>) to_.threads = original_.space().concurrency();
    if constexpr (may_rebound) to_.takes_bounds = fits(rebound());
  }

  template <Purpose purpose>
  [[nodiscard]] LaunchPlan plan(bool launches, auto const& then) const {
    auto const plan_for = [&](auto const& chosen) {
      return plan_policy<purpose>(label_, chosen, {pattern}, [&](LaunchRequest const& request) {
        return plan_handover(to_, request);
      });
    };
    LaunchPlan plan;
    auto const act = [&](auto const& chosen) {
      plan = plan_for(chosen);
      then(plan);
    };
    // Where Berth cannot time a launch without waiting for it, nothing is learnt.
    if constexpr (NeedsGuidance<P> && (OnHost<Instance> || KnownGpu<Instance>)) {
      with_guidance<Functor>(label_, policy_, {pattern}, launches, plan_for, act);
    } else {
      act(policy_);
    }
    return plan;
  }

  [[nodiscard]] LaunchPlan explain() const {
    return plan<Purpose::report>(false, [](LaunchPlan const& /*plan*/) {});
  }

  template <class... Results>
  void run(Results&&... results) const {
    auto const report = [&] { return explain(); };
    Profiled const profiled(label_, policy_.space(), report);
    auto const launch = [&](auto const& chosen) {
      launch_by_kokkos<pattern>(label_, chosen, functor_, std::forward<Results>(results)...);
    };
    if constexpr (hinted) {
      static_cast<void>(
          plan<Purpose::run>(true, [&](LaunchPlan const& plan) { with_hints(plan, launch); }));
    } else {
      launch(original_);
    }
    // The tuner times such a launch by the host's clock.
    if constexpr (IsGuided<P> && !KnownGpu<Instance>) original_.space().fence();
  }

 private:
  [[nodiscard]] auto rebound() const {
    using Bounds = typename Set::template Entry<LaunchBoundsCategory>::property;
    return WithBounds<Original, unsigned{Bounds::max_threads}, unsigned{Bounds::min_blocks}>(
        original_);
  }

  template <class Bounded>
  [[nodiscard]] bool fits([[maybe_unused]] Bounded const& bounded) const {
    using Bounds = typename Bounded::launch_bounds;
    if (Bounds::maxTperB % 64 != 0) return false;  // Kokkos's blocks are whole warps.
    if constexpr (requires { bounded.team_size(); }) {
      return bounded.team_size() <= bounded.team_size_max(functor_, Kokkos::ParallelForTag{});
    } else {
      return true;
    }
  }

  template <class Launch>
  void with_hints(LaunchPlan const& plan, Launch const& launch) const {
    if constexpr (takes_schedule) {
      with_schedule(plan, launch);
    } else if constexpr (may_rebound) {
      if (to_.takes_bounds && plan.request.max_block_size > 0) {
        with_percent(rebound(), plan, launch);
      } else {
        with_percent(original_, plan, launch);
      }
    } else {
      with_percent(original_, plan, launch);
    }
  }

  template <class Launch>
  void with_schedule(LaunchPlan const& plan, Launch const& launch) const {
    if (plan.chunk == 0) {
      launch(WithSchedule<Original, Kokkos::Static>(original_));
      return;
    }
    WithSchedule<Original, Kokkos::Dynamic> dynamic(original_);
    if constexpr (requires { dynamic.set_chunk_size(1); }) {
      launch(dynamic.set_chunk_size(plan.chunk));
    } else {
      launch(dynamic);
    }
  }

  template <class Chosen, class Launch>
  static void with_percent(Chosen const& chosen, [[maybe_unused]] LaunchPlan const& plan,
                           Launch const& launch) {
    namespace hints = Kokkos::Experimental;
    if constexpr (!takes_occupancy) {
      launch(chosen);
    } else if (auto const percent = plan.delegated_occupancy) {
      launch(hints::prefer(chosen, hints::DesiredOccupancy(*percent)));
    } else {
      launch(hints::prefer(chosen, hints::MaximizeOccupancy()));
    }
  }

  std::string_view label_;
  P const& policy_;
  Functor const& functor_;
  Original original_;
  Handover to_{};
};

/// Does what the front door would, for a launch that Kokkos makes because of `why`.
template <Pattern pattern, Action action, Policy P, class Functor, class... Results>
auto delegate(std::string_view why, std::string_view label, P const& policy, Functor const& functor,
              [[maybe_unused]] Results&&... results) {
  Delegation<pattern, P, Functor> const delegation(label, why, policy, functor);
  if constexpr (action == Action::run) {
    delegation.run(std::forward<Results>(results)...);
  } else if constexpr (action == Action::explain) {
    LaunchPlan plan = delegation.explain();
    plan.label = intern_label(label);
    return plan;
  } else {
    return refuse_probe(label, why);
  }
}

}  // namespace berth::detail::kokkos
