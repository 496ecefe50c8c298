// What Kokkos Tools hear of a launch when Kokkos makes it: its name, and its fences. Berth tells
// them the same.
#pragma once

#include <string>
#include <type_traits>
#include <utility>

#include <Kokkos_Core.hpp>

#include <berth/backends/kokkos/internals/reduction_types.hpp>
#include <berth/backends/kokkos/internals/version.hpp>
#include <berth/core/identity.hpp>
#include <berth/core/request.hpp>

namespace berth::detail::kokkos {

/// The type after which Kokkos names a launch that has no label.
template <Pattern pattern, class Original, class Functor, class... Results>
struct NamedAfter {
  using type = Functor;
};

#if BERTH_KOKKOS_CHECKED && KOKKOS_VERSION >= 40500
template <class Original, class Functor, class Result>
struct NamedAfter<Pattern::reduce, Original, Functor, Result> {
  using type = typename ReductionTypes<Original, Functor, Result>::Combined;
};
#endif

#if BERTH_KOKKOS_CHECKED && KOKKOS_VERSION >= 40200
template <class Original, class Functor, class... Results>
  requires(sizeof...(Results) > 1)
struct NamedAfter<Pattern::reduce, Original, Functor, Results...>
    : NamedAfter<Pattern::reduce, Original,
                 decltype(Kokkos::Impl::make_wrapped_combined_functor<Kokkos::HostSpace>(
                     std::declval<Functor const&>(), std::declval<Results&>()...)),
                 Kokkos::Impl::CombinedReducer<
                     Kokkos::HostSpace,
                     Kokkos::Impl::_reducer_from_arg_t<Kokkos::HostSpace, Results>...>> {};
#endif

template <class Named, class Tag>
std::string name_for_tools() {
#if BERTH_KOKKOS_CHECKED
  std::string const no_label;
  return Kokkos::Impl::ParallelConstructName<Named, Tag>(no_label).get();
#else
  return std::string(KernelTypeOf<Named, Tag>::value.name());
#endif
}

/// The names of the fences. One that Kokkos does not make is null.
struct Fences {
  char const* within = nullptr;  ///< Before the launch's end is reported.
  char const* after = nullptr;
  char const* last = nullptr;
};

/// What decides the fences of a reduction or a scan.
struct ResultKind {
  bool several = false;
  bool waits = false;  ///< Whether one is a variable, or a reducer on one.
  bool by_reducer = false;
  bool off_device = false;  ///< Whether the launch is on CUDA, and cannot reach it.
  bool of_box = false;
  bool of_teams = false;
};

constexpr Fences fences_of(Pattern pattern, ResultKind result) {
  Fences fences;
  if (pattern == Pattern::scan && result.waits) {
    fences.after = "Kokkos::parallel_scan: fence due to result being a value, not a view";
  }
  if (pattern != Pattern::reduce) return fences;
  if (result.off_device && result.of_teams) {
    fences.within =
        "Kokkos::Impl::ParallelReduce<Cuda, TeamPolicy>::execute: Result Not Device Accessible";
  } else if (result.off_device) {
    fences.within = result.of_box ? "Kokkos::Impl::ParallelReduce<Cuda, MDRangePolicy>::execute: "
                                    "Result Not Device Accessible"
                                  : "Kokkos::Impl::ParallelReduce<Cuda, RangePolicy>::execute: "
                                    "Result Not Device Accessible";
  }
  if (result.waits || result.several) {
    fences.after = KOKKOS_VERSION >= 50000 && result.by_reducer && !result.several
                       ? "Kokkos::parallel_reduce: fence"
                       : "Kokkos::parallel_reduce: fence due to result being value, not view";
  }
  if (result.several) fences.last = "Kokkos::parallel_reduce: fence after copying values back";
  return fences;
}

}  // namespace berth::detail::kokkos
