// Kokkos's own launch. Naming the policy's type passes over the overloads that intercept launches,
// whose first parameter is a template.
#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include <Kokkos_Core.hpp>

#include <berth/core/request.hpp>

namespace berth::detail::kokkos {

template <Pattern pattern, class Original, class Functor, class... Results>
void stock_launch(std::string const& label, Original const& policy, Functor const& functor,
                  Results&&... results) {
  // In earlier versions, the form with the label first only calls the one with the label last.
  constexpr bool label_last = KOKKOS_VERSION < 30700;
  if constexpr (pattern == Pattern::reduce) {
    Kokkos::parallel_reduce<Original>(label, policy, functor, std::forward<Results>(results)...);
  } else if constexpr (pattern == Pattern::loop && label_last) {
    Kokkos::parallel_for<Original>(policy, functor, label);
  } else if constexpr (pattern == Pattern::loop) {
    Kokkos::parallel_for<Original>(label, policy, functor);
  } else if constexpr (label_last) {
    Kokkos::parallel_scan<Original>(policy, functor, results..., label);
  } else {
    Kokkos::parallel_scan<Original>(label, policy, functor, results...);
  }
}

/// A functor and its results, as the program passed them.
template <Pattern pattern, class Functor, class... Results>
struct KokkosCall {
  Functor const& functor;
  std::tuple<Results&...> results;

  /// Launches them with a policy of Kokkos's.
  template <class Original>
  void operator()(std::string_view label, Original const& policy) const {
    std::apply(
        [&](Results&... each) {
          stock_launch<pattern>(std::string(label), policy, functor,
                                std::forward<Results>(each)...);
        },
        results);
  }
};

}  // namespace berth::detail::kokkos
