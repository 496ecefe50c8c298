// Makes the operation for an adopted policy: Berth's if it can make the launch, and else Kokkos's.
#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include <berth/backends/kokkos/compatible.hpp>
#include <berth/backends/kokkos/delegate.hpp>
#include <berth/backends/kokkos/either.hpp>
#include <berth/backends/kokkos/pool.hpp>
#include <berth/backends/kokkos/profiling.hpp>
#include <berth/backends/kokkos/results.hpp>
#include <berth/backends/patterns/for/operation.hpp>
#include <berth/backends/patterns/reduce/operation.hpp>

namespace berth::detail::kokkos {

/// Whether `make_reduction` understands these arguments.
template <Policy P, class Functor, class... Results>
constexpr bool readable() {
  using Tag = typename P::work_tag;
  if constexpr (sizeof...(Results) == 0) {
    using Value = DeclaredValue<Tag, Functor>;
    if constexpr (!ReductionValue<Value>) {
      return false;
    } else if constexpr (DeclaresArray<Functor>) {
      return operators_are_callable<Functor, Tag, Value[]>();
    } else {
      return operators_are_callable<Functor, Tag, Value>();
    }
  } else if constexpr (sizeof...(Results) == 1 &&
                       (means_array<P, Functor, std::remove_reference_t<Results>>() && ...)) {
    return ((ReductionValue<ElementOf<Results>> &&
             operators_are_callable<Functor, Tag, ElementOf<Results>[]>()) &&
            ...);
  } else if constexpr (sizeof...(Results) > max_results || !(ValueResult<Results> && ...)) {
    return false;
  } else if constexpr (sizeof...(Results) > 1 || (ReducerArgument<Results> || ...)) {
    return true;
  } else {
    return (operators_are_callable<Functor, Tag, ValueOf<Results>>() && ...);
  }
}

template <class Instance>
constexpr std::string_view size_obstacle([[maybe_unused]] std::size_t bytes) {
  if constexpr (KnownGpu<Instance>) {
    if (bytes > GpuCounterpart<Instance>::max_functor_bytes) {
      return "the functor is larger than the kernel-parameter limit";
    }
  }
  return {};
}

template <Pattern pattern, Policy P, class Reduction>
constexpr std::string_view reduction_obstacle() {
  if constexpr (pattern == Pattern::scan && Reduction::is_array) {
    return "Berth does not scan arrays";
  } else if constexpr (pattern == Pattern::scan &&
                       sizeof(typename Reduction::Element) > max_scan_value_bytes) {
    return "Berth scans values of at most 512 bytes";
  } else if constexpr (alignof(typename Reduction::Element) > max_value_alignment) {
    return "Berth aligns values to at most 256 bytes";
  } else {
    using Functor = typename Reduction::functor_type;
    bool callable = signature_hidden<Functor>;
    if constexpr (pattern == Pattern::scan) {
      callable = callable || Reduction::template fits<P, bool>;
    } else {
      callable = callable || Reduction::template fits<P>;
    }
    if (!callable) return "the functor does not take the result's own type";
    return size_obstacle<typename P::execution_space::instance_type>(sizeof(Functor) +
                                                                     sizeof(Reduction));
  }
}

/// Why Berth cannot make a launch; empty if it can. The results are in Berth's form.
template <Pattern pattern, Policy P, class Functor, class... Results>
constexpr std::string_view obstacle() {
  using Instance = typename P::execution_space::instance_type;
  if constexpr (!KnownGpu<Instance> && !KnownHost<Instance>) {
    return "Berth has no back end for this execution space";
  } else if constexpr (requires(P const& policy) { policy.domain().work; }) {
    return "only Kokkos can make its team members";
  } else if constexpr (pattern == Pattern::loop) {
    return size_obstacle<Instance>(sizeof(Functor));
  } else if constexpr (!readable<P, Functor, Results...>()) {
    return "Berth cannot combine this kind of value";
  } else {
    return reduction_obstacle<pattern, P,
                              decltype(make_reduction<P>(std::declval<Functor const&>(),
                                                         std::declval<Results>()...))>();
  }
}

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

struct Dispatch {
  template <Pattern pattern, Action action, Policy P, class Functor, class... Results>
  static ActionResult<action> enter(std::string_view label, P const& policy, Functor const& functor,
                                    Results&&... results) {
    using Instance = typename P::execution_space::instance_type;
    using Caller = std::conditional_t<KnownGpu<Instance>, GpuCaller, HostCaller>;
    constexpr bool alone = sizeof...(Results) == 1;
    constexpr std::string_view why =
        obstacle<pattern, P, Functor,
                 decltype(own_result<Caller, alone>(label, std::declval<Results>()))...>();

    using Call = KokkosCall<pattern, Functor, Results...>;
    Call const call{functor, {results...}};
    if constexpr (!why.empty()) {
      return perform<action>(label, policy,
                             DelegatedOperation<pattern, P, Functor, Call>(why, policy, call));
    } else {
      auto const own = own_policy(policy);
      bool const waits = (waits_for(results) || ...);
      auto const operation = OperationFor<pattern>::make(
          label, own, functor, own_result<Caller, alone>(label, std::forward<Results>(results))...);
      using Own = std::remove_const_t<decltype(operation)>;
      if constexpr (Operation<Own>) {
        constexpr bool has_stock =
            kokkos_takes<pattern, typename P::work_tag, Functor, Results...>();
        return perform<action>(
            label, own, EitherOperation<P, Own, Call, has_stock>(policy, operation, call, waits));
      } else {
        return ActionResult<action>();
      }
    }
  }
};

}  // namespace berth::detail::kokkos
