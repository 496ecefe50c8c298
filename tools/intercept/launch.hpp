// Takes an intercepted launch to the same place as `berth::parallel_for` takes a Kokkos policy. It
// includes no more of Berth than that needs, since every file of a program pays for it.
#pragma once

#include <berth/tools/intercept/overloads.hpp>

#if defined(BERTH_DETAIL_INTERCEPTS)

#include <string>
#include <type_traits>
#include <utility>

#include <berth/backends/kokkos/dispatch.hpp>
#include <berth/backends/kokkos/internals/usage.hpp>
#include <berth/tools/install.hpp>

namespace berth::detail::kokkos {

template <Pattern pattern, class Work, class Functor, class... Results>
void intercept(std::string const& label, Work const& work, Functor const& functor,
               Results&&... results) {
  if constexpr (std::is_integral_v<Work>) {
    intercept<pattern>(label, range_for<Functor>(work), functor, std::forward<Results>(results)...);
  } else {
    check_initialised(pattern, label, work);
    Dispatch::enter<pattern, Action::run>(label, kokkos::adopt<Via::interception>(work), functor,
                                          std::forward<Results>(results)...);
  }
}

}  // namespace berth::detail::kokkos

#endif
