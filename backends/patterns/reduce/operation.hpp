// What `parallel_reduce` and `parallel_scan` have in common, with their `explain` and their probe.
#pragma once

#include <string_view>
#include <type_traits>
#include <utility>

#include <berth/backends/patterns/for/measure_occupancy.hpp>
#include <berth/backends/patterns/for/parallel_for.hpp>
#include <berth/backends/patterns/reduce/make_reduction.hpp>
#include <berth/backends/patterns/reduce/nested.hpp>

namespace berth::detail {

/// Whether a result can be reached from a launch on `Space`, as far as its type tells.
template <class Space, class Result>
constexpr bool within_reach() {
  if constexpr (requires(Result& result) { result.space(); }) {
    using Home = std::remove_cvref_t<decltype(std::declval<Result&>().space())>;
    return !GpuExecutionSpace<Home> || std::is_same_v<Home, Space>;
  } else {
    return true;
  }
}

/// Whether the functor changes only a copy of the value. A generic one cannot be asked.
template <Policy P, class Reduction, class... After>
constexpr bool changes_a_copy() {
  using Functor = typename Reduction::functor_type;
  if constexpr (!Reduction::is_array && requires { &Functor::operator(); }) {
    return Reduction::template copies<P, After...>;
  } else {
    return false;
  }
}

/// As `check_launch`.
template <Pattern pattern, Policy P, class Functor, class Reduction, class... Results>
constexpr bool check_pattern() {
  if constexpr (std::is_same_v<Reduction, NoReduction> || !check_compiler<P>()) {
    return false;
  } else if constexpr (!(within_reach<typename P::execution_space, Results>() && ...)) {
    static_assert(!Policy<P>, "berth: this launch cannot write to a Buffer on that GPU");
    return false;
  } else if constexpr (alignof(typename Reduction::Element) > max_value_alignment) {
    static_assert(!Policy<P>, "berth: a value's alignment must be at most 256 bytes");
    return false;
  } else if constexpr (pattern == Pattern::reduce) {
    constexpr bool callable = signature_hidden<Functor> ||
                              (Reduction::template fits<P> && !changes_a_copy<P, Reduction>());
    static_assert(callable,
                  "berth: a reduction's functor needs a const operator() that takes the policy's "
                  "work tag, if it has one, its indices or its team member, and a reference of "
                  "each result's own type");
    return callable;
  } else if constexpr (!requires(P const& policy) { policy.begin(); }) {
    static_assert(!Policy<P>, "berth: parallel_scan takes a RangePolicy");
    return false;
  } else {
    constexpr bool callable =
        !Reduction::is_array &&
        (signature_hidden<Functor> ||
         (Reduction::template fits<P, bool> && !changes_a_copy<P, Reduction, bool>()));
    static_assert(callable,
                  "berth: a scan's functor needs a const operator() that takes the policy's work "
                  "tag, if it has one, the index, a reference of the total's own type, and a bool");
    return callable;
  }
}

/// As `guide_loop`.
template <Pattern pattern, Policy P, class Reduction, class Act>
void guide_pattern([[maybe_unused]] std::string_view label, P const& policy,
                   Reduction const& reduction, [[maybe_unused]] bool launches, Act const& act) {
  if constexpr (NeedsGuidance<P>) {
    auto const plan = [&](Guided<P> const& each) {
      return Backend<typename P::execution_space>::template plan_pattern<pattern>(label, each,
                                                                                  reduction);
    };
    with_guidance<Reduction>(label, policy, reduction.facts(pattern), launches, plan,
                             [&](Guided<P> const& chosen) { act(chosen, reduction); });
  } else {
    act(policy, reduction);
  }
}

/// As PlanOfLaunch, on a GPU.
template <Pattern pattern, Policy P, class Reduction>
struct PlanOfPattern {
  std::string_view label;
  P const& policy;
  Reduction const& reduction;

  [[gnu::cold]] LaunchPlan operator()() const {
    return Backend<typename P::execution_space>::template plan_pattern<pattern>(label, policy,
                                                                                reduction);
  }
};

template <Pattern pattern, Policy P, class Reduction>
auto plan_later(std::string_view label, P const& policy, Reduction const& reduction) {
  if constexpr (GpuExecutionSpace<typename P::execution_space>) {
    return PlanOfPattern<pattern, P, Reduction>{label, policy, reduction};
  } else {
    return PlanOfLaunch<P, void>{label, policy, reduction.facts(pattern)};
  }
}

/// As `run_loop`.
template <Pattern pattern, Policy P, class Reduction>
void run_combining(std::string_view label, P const& policy, Reduction const& reduction) {
  using Space = typename P::execution_space;
  auto const plan = plan_later<pattern>(label, policy, reduction);
  Profiled const profiled(label, policy.space(), plan, Parts::one_kernel);
  Backend<Space>::template run_pattern<pattern>(label, policy, reduction);
}

template <Pattern pattern, Action action>
struct PatternDoor : ForeignDoor<PatternDoor<pattern, action>, pattern, action> {
  using ForeignDoor<PatternDoor, pattern, action>::operator();

  template <OwnPolicy P, class Functor, class... Results>
    requires(action != Action::measure || GpuExecutionSpace<typename P::execution_space>)
  auto operator()(std::string_view label, P const& policy, Functor const& functor,
                  Results&&... results) const {
    auto const make = [&] {
      try {
        return make_reduction<P>(functor, std::forward<Results>(results)...);
      } catch (Error const& error) {
        fail_in_launch(label, error);
      }
    };
    using Space [[maybe_unused]] = Backend<typename P::execution_space>;
    constexpr bool sound = check_pattern<pattern, P, Functor, decltype(make()), Results...>();
    if constexpr (action == Action::run) {
      if constexpr (sound) {
        Observed const observed(pattern, label, GpuExecutionSpace<typename P::execution_space>);
        guide_pattern<pattern>(label, policy, make(), true,
                               [&](auto const& chosen, auto const& reduction) {
                                 run_combining<pattern>(label, chosen, reduction);
                               });
      }
    } else if constexpr (action == Action::explain) {
      LaunchPlan plan;
      if constexpr (sound) {
        guide_pattern<pattern>(
            label, policy, make(), false, [&](auto const& chosen, auto const& reduction) {
              plan = Space::template plan_pattern<pattern>(label, chosen, reduction);
            });
      }
      plan.label = intern_label(label);
      return plan;
    } else {
      MeasuredOccupancy measured;
      if constexpr (sound) {
        guide_pattern<pattern>(
            label, policy, make(), false, [&](auto const& chosen, auto const& reduction) {
              measured = Space::template probe_pattern<pattern>(label, chosen, reduction);
            });
      }
      measured.plan.label = intern_label(label);
      return measured;
    }
  }

  template <OwnPolicy P, class Functor, class... Results>
    requires(action != Action::measure || GpuExecutionSpace<typename P::execution_space>)
  auto operator()(P const& policy, Functor const& functor, Results&&... results) const {
    return (*this)(std::string_view{}, policy, functor, std::forward<Results>(results)...);
  }

  template <Integer Index, Level level, class Functor, ValueResult... Results>
    requires(action == Action::run && (sizeof...(Results) > 0 || pattern == Pattern::scan))
  BERTH_INLINE_FUNCTION void operator()(NestedRange<Index, level> const& range,
                                        Functor const& functor, Results&&... results) const {
    if constexpr (pattern == Pattern::reduce) {
      nested_reduce(range, make_nested_reduction(functor, results...));
    } else if constexpr (sizeof...(Results) > 0) {
      nested_scan(range, make_nested_reduction(functor, results...));
    } else {
      DeclaredValue<void, Functor> total{};
      nested_scan(range, make_nested_reduction(functor, total));
    }
  }
};

}  // namespace berth::detail
