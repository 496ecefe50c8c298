// Makes the operation for an adopted policy: Berth's if it can make the launch, and else Kokkos's.
#pragma once

#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include <berth/backends/kokkos/delegate.hpp>
#include <berth/backends/kokkos/either.hpp>
#include <berth/backends/kokkos/obstacles.hpp>
#include <berth/backends/kokkos/pool.hpp>
#include <berth/backends/kokkos/scatter.hpp>
#include <berth/backends/kokkos/views.hpp>
#include <berth/backends/patterns/for/operation.hpp>
#include <berth/backends/patterns/scatter/target.hpp>
#include <berth/core/properties/prefer.hpp>

// As 0, it leaves Kokkos's own launch out wherever Berth makes an intercepted one. Teams keep it,
// since its kernel decides their size.
#if !defined(BERTH_INTERCEPT_KEEP_KOKKOS)
#define BERTH_INTERCEPT_KEEP_KOKKOS 1
#endif

namespace berth::detail::kokkos {

/// The same work and properties on the space that Berth launches on.
template <Policy P>
auto own_policy(P const& policy) {
  using Instance = typename P::execution_space::instance_type;
  if constexpr (KnownGpu<Instance>) {
    return with_space(policy, GpuCounterpart<Instance>::of(policy.space().original.space()));
  } else {
    return with_space(policy, Pool<Instance>{&policy.space().original.space()});
  }
}

/// A count with properties, once its functor can name the execution space.
template <class Functor, Policy P>
auto where_functor_runs(P const& count) {
  return with_space(count, kokkos::adopt<Via::policy>(range_for<Functor>(count.end())).space());
}

template <Policy P, class... Results>
ResultKind kind_of(Results const&... results) {
  using Instance = typename P::execution_space::instance_type;
  constexpr bool several = sizeof...(Results) > 1;
  return {.several = several,
          .waits = (waits_for(results) || ...),
          .by_reducer = (IsReducer<Results> || ...),
          .off_device = is_cuda<Instance> && (several || (!Reaches<Instance, Results> || ...)),
          .of_box = OfBox<P>,
          .of_teams = OfGpuTeams<P>};
}

struct Dispatch {
  template <Pattern pattern, Action action, Policy P, class Functor, class... Results>
  static ActionResult<action> enter(std::string_view label, P const& policy, Functor const& functor,
                                    Results&&... results) {
    if constexpr (P::execution_space::via == Via::count) {
      return enter<pattern, action>(label, where_functor_runs<Functor>(policy), functor,
                                    std::forward<Results>(results)...);
    } else if constexpr (constexpr auto why = obstacle<pattern, P, Functor, Results...>();
                         !why.empty()) {
      using Call = KokkosCall<pattern, Functor, Results...>;
      Call const call{functor, {results...}};
      return perform<action>(label, policy,
                             DelegatedOperation<pattern, P, Functor, Call>(why, policy, call));
    } else {
      return by_either<pattern, action>(label, policy, functor, std::forward<Results>(results)...);
    }
  }

  template <Action action, Policy P, class Functor, class Target>
  static ActionResult<action> scatter(std::string_view label, P const& policy,
                                      Functor const& functor, Target& target) {
    using Instance = typename P::execution_space::instance_type;
    if constexpr (P::execution_space::via == Via::count) {
      return scatter<action>(label, where_functor_runs<Functor>(policy), functor, target);
    } else if constexpr (!OnHost<Instance> && !KnownGpu<Instance>) {
      static_assert(!Policy<P>,
                    "berth: a scatter needs Berth's atomics, and this build has none for that "
                    "execution space of Kokkos");
      return ActionResult<action>();
    } else if constexpr (check_scatter<decltype(own_policy(policy)), Functor, Target>()) {
      return scatter_into<action>(label, policy, functor,
                                  target_elements<typename P::execution_space>(target));
    } else {
      return ActionResult<action>();
    }
  }

 private:
  template <Action action, Policy P, class Functor, ScatterValue T>
  static ActionResult<action> scatter_into(std::string_view label, P const& policy,
                                           Functor const& functor, std::span<T> target) {
    using Call = ScatterCall<P, Functor, T>;
    Call const call(functor, target);
    constexpr std::string_view why = obstacle<Pattern::loop, P, typename Call::Loop>();
    if constexpr (!why.empty()) {
      DelegatedOperation<Pattern::loop, P, Functor, Call> const delegated(why, policy, call);
      return perform<action>(label, policy, delegated);
    } else {
      auto const own = own_policy(policy);
      using Own = ScatterOperation<std::remove_const_t<decltype(own)>, Functor, T>;
      using Known = EitherTraits<Pattern::loop, Functor, true, false>;
      Own const operation(own, functor, target, label);
      return perform<action>(
          label, own, EitherOperation<P, Own, Call, Known>(policy, operation, call, {}, false));
    }
  }

  template <Pattern pattern, Action action, Policy P, class Functor, class... Results>
  static ActionResult<action> by_either(std::string_view label, P const& policy,
                                        Functor const& functor, Results&&... results) {
    using Instance = typename P::execution_space::instance_type;
    using Caller = CallerFor<P>;
    constexpr bool alone = sizeof...(Results) == 1;
    KokkosCall<pattern, Functor, Results...> const call{functor, {results...}};
    ResultKind const kind = kind_of<P>(results...);
    // Kokkos always waits for several results. Only a program that calls Berth by name can know
    // that it need not, if the host reaches none of them.
    bool const waits =
        kind.waits ||
        (kind.several && (is_intercepted<P> || ... || Reaches<Kokkos::HostSpace, Results>));
    auto const own = own_policy(policy);
    auto operation = OperationFor<pattern>::make(
        label, own, functor,
        own_result<P, Caller, alone>(label, functor, std::forward<Results>(results))...);
    if constexpr (Operation<decltype(operation)>) {
      if constexpr (KnownGpu<Instance> && alone &&
                    ((Reaches<Instance, Results> && Reaches<Kokkos::HostSpace, Results>) && ...)) {
        if (!waits) operation.write_result_in_place();
      }
      constexpr bool compatible =
          kokkos_takes<is_intercepted<P>, pattern, typename P::work_tag, Functor, Results...>();
      using Named = std::conditional_t<
          compatible, NamedAfter<pattern, decltype(original_of(policy)), Functor, Results...>,
          std::type_identity<Functor>>;
      using Known = EitherTraits<pattern, typename Named::type,
                                 compatible && (!is_intercepted<P> || OfGpuTeams<P> ||
                                                BERTH_INTERCEPT_KEEP_KOKKOS != 0),
                                 (HasTieRule<Caller, Results> || ...)>;
      return perform<action>(label, own,
                             EitherOperation<P, decltype(operation), decltype(call), Known>(
                                 policy, operation, call, fences_of(pattern, kind), waits));
    } else {
      return ActionResult<action>();
    }
  }
};

}  // namespace berth::detail::kokkos
