// The front doors `parallel_for` and `explain`.
#pragma once

#include <string_view>
#include <type_traits>

#include <berth/backends/guidance.hpp>
#include <berth/backends/launch/backend.hpp>
#include <berth/backends/launch/entry_point.hpp>
#include <berth/backends/launch/phases.hpp>
#include <berth/core/hooks.hpp>
#include <berth/core/properties/resolve.hpp>
#include <berth/core/support/intern.hpp>
#include <berth/policies/nested_ranges.hpp>

namespace berth {
namespace detail {

/// The host cannot see a call operator that is marked `__device__` alone: with nvcc a lambda's, and
/// with Clang any.
template <class Functor>
inline constexpr bool signature_hidden =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_device_lambda_closure_type(Functor);
#elif defined(__CUDA__) || defined(__HIP__)
    true;
#else
    false;
#endif

/// Callers go on only if this is true, so a mistake gives one message and no errors after it.
template <Policy P>
constexpr bool check_compiler() {
  constexpr bool compiled = CanLaunchHere<typename P::execution_space>;
  static_assert(compiled, "berth: to launch on a GPU, compile this file with that GPU's compiler");
  return compiled;
}

template <Policy P, class Functor>
constexpr bool check_launch() {
  constexpr bool compiled = check_compiler<P>();
  constexpr bool callable = signature_hidden<Functor> || P::template accepts<Functor>;
  static_assert(callable,
                "berth: the functor needs a const operator() that takes the policy's work tag, if "
                "it has one, and then its indices or its team member");
  return compiled && callable;
}

/// Calls `act` with the policy of a loop, or with the one that a tuner makes of it.
template <class Functor, Policy P, class Act>
void guide_loop([[maybe_unused]] std::string_view label, P const& policy,
                [[maybe_unused]] bool launches, Act const& act) {
  if constexpr (NeedsGuidance<P>) {
    auto const plan = [&](Guided<P> const& each) {
      return Backend<typename P::execution_space>::template plan<Purpose::run, Functor>(label,
                                                                                        each);
    };
    with_guidance<Functor>(label, policy, {}, launches, plan, act);
  } else {
    act(policy);
  }
}

/// The plan of a launch, for the profiler. Off a GPU, it does not depend on the functor, so all
/// launches with one type of policy share this code.
template <Policy P, class Functor>
struct PlanOfLaunch {
  std::string_view label;
  P const& policy;
  PatternFacts facts{};

  [[gnu::cold]] LaunchPlan operator()() const {
    using Space = Backend<typename P::execution_space>;
    if constexpr (std::is_void_v<Functor>) {
      return Space::template plan<Purpose::report, void>(label, policy, facts);
    } else {
      return Space::template plan<Purpose::report, Functor>(label, policy);
    }
  }
};

template <Policy P, class Functor>
void run_loop(std::string_view label, P const& policy, Functor const& functor) {
  using Space = typename P::execution_space;
  PlanOfLaunch<P, std::conditional_t<GpuExecutionSpace<Space>, Functor, void>> const plan{label,
                                                                                          policy};
  Profiled const profiled(label, policy.space(), plan, Parts::one_kernel);
  Backend<Space>::run(label, policy, functor);
}

struct ParallelFor : ForeignDoor<ParallelFor, Pattern::loop, Action::run> {
  using ForeignDoor::operator();

  template <OwnPolicy P, class Functor>
  void operator()(std::string_view label, P const& policy, Functor const& functor) const {
    if constexpr (check_launch<P, Functor>()) {
      Observed const observed(Pattern::loop, label, GpuExecutionSpace<typename P::execution_space>);
      guide_loop<Functor>(label, policy, true,
                          [&](auto const& chosen) { run_loop(label, chosen, functor); });
    }
  }

  template <OwnPolicy P, class Functor>
  void operator()(P const& policy, Functor const& functor) const {
    (*this)({}, policy, functor);
  }

  template <Integer Index, Level level, class Functor>
  BERTH_INLINE_FUNCTION void operator()(NestedRange<Index, level> const& range,
                                        Functor const& functor) const {
    range.for_each(functor);
  }
};

struct Explain : ForeignDoor<Explain, Pattern::loop, Action::explain> {
  using ForeignDoor::operator();

  template <OwnPolicy P, class Functor>
  [[nodiscard]] LaunchPlan operator()(std::string_view label, P const& policy,
                                      Functor const& /*functor*/) const {
    LaunchPlan plan;
    if constexpr (check_launch<P, Functor>()) {
      guide_loop<Functor>(label, policy, false, [&](auto const& chosen) {
        plan = Backend<typename P::execution_space>::template plan<Purpose::report, Functor>(
            label, chosen);
      });
    }
    plan.label = intern_label(label);
    return plan;
  }

  template <OwnPolicy P, class Functor>
  [[nodiscard]] LaunchPlan operator()(P const& policy, Functor const& functor) const {
    return (*this)({}, policy, functor);
  }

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

}  // namespace berth
