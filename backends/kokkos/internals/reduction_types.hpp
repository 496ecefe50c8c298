// The types that Kokkos makes of a reduction's functor and its one result.
#pragma once

#include <type_traits>

#include <Kokkos_Core.hpp>

#include <berth/backends/kokkos/internals/version.hpp>

namespace berth::detail::kokkos {

#if BERTH_KOKKOS_CHECKED && KOKKOS_VERSION >= 40200
template <class Original, class Functor, class Result>
struct ReductionTypes {
  using Plain = std::remove_cvref_t<Result>;
  using Returned = Kokkos::Impl::ParallelReduceReturnValue<void, Plain, Functor>;
  using Operators = std::conditional_t<Kokkos::is_reducer_v<Plain>, Plain, Functor>;
  using Reducer =
      typename Kokkos::Impl::FunctorAnalysis<Kokkos::Impl::FunctorPatternInterface::REDUCE,
                                             Original, Operators,
                                             typename Returned::value_type>::Reducer;
  using Combined = Kokkos::Impl::CombinedFunctorReducer<Functor, Reducer>;
};
#endif

}  // namespace berth::detail::kokkos
