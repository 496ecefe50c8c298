// Finds at compile time why Berth cannot make a launch of an adopted policy, if it cannot.
#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include <berth/backends/kokkos/compatible.hpp>
#include <berth/backends/kokkos/policies.hpp>
#include <berth/backends/kokkos/results.hpp>
#include <berth/backends/patterns/reduce/operation.hpp>

namespace berth::detail::kokkos {

template <Policy P>
using CallerFor =
    std::conditional_t<KnownGpu<typename P::execution_space::instance_type>, GpuCaller, HostCaller>;

/// Whether Berth takes only what Kokkos would read in the same way. A launch of teams must be one
/// for Kokkos too, since Kokkos's kernel decides the team size.
template <Policy P>
inline constexpr bool follows_kokkos = is_intercepted<P> || OfGpuTeams<P>;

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
    if constexpr (is_intercepted<P> && pattern == Pattern::scan) {
      callable = callable && !changes_a_copy<P, Reduction, bool>();
    } else if constexpr (follows_kokkos<P>) {
      callable = callable && !changes_a_copy<P, Reduction>();
    }
    if (!callable) return "the functor does not take the result's own type";
    return size_obstacle<typename P::execution_space::instance_type>(sizeof(Functor) +
                                                                     sizeof(Reduction));
  }
}

/// The results are in Berth's form.
template <Pattern pattern, Policy P, class Functor, class... Results>
constexpr std::string_view combining_obstacle() {
  if constexpr (!readable<P, Functor, Results...>()) {
    return "Berth cannot combine this kind of value";
  } else {
    return reduction_obstacle<pattern, P,
                              decltype(make_reduction<P>(std::declval<Functor const&>(),
                                                         std::declval<Results>()...))>();
  }
}

/// Why Berth cannot make a launch; empty if it can. The results are as the program passed them.
template <Pattern pattern, Policy P, class Functor, class... Results>
constexpr std::string_view obstacle() {
  using Instance = typename P::execution_space::instance_type;
  if constexpr (!KnownGpu<Instance> && !KnownHost<Instance>) {
    return "Berth has no back end for this execution space";
  } else if constexpr (requires { typename P::opaque; }) {
    return KokkosPolicy<decltype(P::execution_space::original)>
               ? "Berth has not been checked with this version of Kokkos"
               : "Berth has no such policy";
  } else if constexpr (requires(P const& policy) { policy.domain().work; }) {
    return KnownGpu<Instance> ? "Berth has not been checked with this version of Kokkos"
                              : "on the host, only Kokkos can make its team members";
  } else if constexpr (OfGpuTeams<P> && pattern == Pattern::scan) {
    return "Berth does not scan over teams";
  } else if constexpr (pattern == Pattern::loop) {
    if constexpr (follows_kokkos<P> && !signature_hidden<Functor>) {
      if (!P::template accepts<Functor>) return "the functor does not take constant indices";
    }
    return size_obstacle<Instance>(sizeof(Functor));
  } else if constexpr (((IsReducer<Results> && !CompleteReducer<Results>) || ...)) {
    return "the reducer lacks an init or a join, or its value is an array";
  } else if constexpr (follows_kokkos<P> &&
                       !kokkos_takes<is_intercepted<P>, pattern, typename P::work_tag, Functor,
                                     Results...>()) {
    return "Berth might read its result or its operators otherwise";
  } else {
    return combining_obstacle<pattern, P, Functor,
                              decltype(own_result < P, CallerFor<P>,
                                       sizeof...(Results) == 1 > ({},
                                                                  std::declval<Functor const&>(),
                                                                  std::declval<Results>()))...>();
  }
}

}  // namespace berth::detail::kokkos
