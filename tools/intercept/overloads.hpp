// Overloads of Kokkos's launches, which the compiler prefers to Kokkos's own because they are more
// specialised: they take a `P<T...>` where those take any type. A loop inside a team matches none.
// They call `intercept`, which launch.hpp defines once Kokkos is complete.
#pragma once

// Without these two, Berth's headers would not compile, and the file is left to Kokkos.
#if __cplusplus < 202002L
#pragma message("berth: this file is not compiled as C++20, so its launches stay with Kokkos")
#elif !defined(__cpp_exceptions) && !defined(__EXCEPTIONS)
#pragma message("berth: this file is compiled without exceptions, so its launches stay with Kokkos")
#else
#define BERTH_DETAIL_INTERCEPTS

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include <Kokkos_Macros.hpp>

#include <berth/core/request.hpp>

namespace berth::detail::kokkos {

/// `work` is a policy or a count.
template <Pattern pattern, class Work, class Functor, class... Results>
void intercept(std::string const& label, Work const& work, Functor const& functor,
               Results&&... results);

template <class P>
concept TopLevelPolicy = std::is_same_v<typename P::execution_policy, P>;

/// Kokkos takes a pointer, a reducer or a View by const reference, and any other result by
/// reference. Its traits for them are not declared yet.
template <class R>
concept TakenAsConst = std::is_pointer_v<R> || std::is_base_of_v<typename R::reducer, R> ||
                       requires { typename R::traits::host_mirror_space; };

template <class R>
concept TakenToChange = !TakenAsConst<std::remove_const_t<R>>;

}  // namespace berth::detail::kokkos

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration
#define BERTH_DETAIL_FOR_POLICY(...)                                                     \
  template <template <class...> class P, class... T, class F __VA_OPT__(, ) __VA_ARGS__> \
    requires berth::detail::kokkos::TopLevelPolicy<P<T...>>
#define BERTH_DETAIL_INTERCEPT(pattern) berth::detail::kokkos::intercept<berth::Pattern::pattern>
// NOLINTEND(bugprone-macro-parentheses)

namespace Kokkos {

// In Kokkos 5, all other forms, with a count or without a label, end in one of these.

BERTH_DETAIL_FOR_POLICY()
void parallel_for(std::string const& label, P<T...> const& policy, F const& functor) {
  BERTH_DETAIL_INTERCEPT(loop)(label, policy, functor);
}

BERTH_DETAIL_FOR_POLICY()
void parallel_scan(std::string const& label, P<T...> const& policy, F const& functor) {
  BERTH_DETAIL_INTERCEPT(scan)(label, policy, functor);
}

BERTH_DETAIL_FOR_POLICY(class R)
void parallel_scan(std::string const& label, P<T...> const& policy, F const& functor, R& total) {
  BERTH_DETAIL_INTERCEPT(scan)(label, policy, functor, total);
}

BERTH_DETAIL_FOR_POLICY()
void parallel_reduce(std::string const& label, P<T...> const& policy, F const& functor) {
  BERTH_DETAIL_INTERCEPT(reduce)(label, policy, functor);
}

BERTH_DETAIL_FOR_POLICY(berth::detail::kokkos::TakenToChange R)
void parallel_reduce(std::string const& label, P<T...> const& policy, F const& functor, R& result) {
  BERTH_DETAIL_INTERCEPT(reduce)(label, policy, functor, result);
}

BERTH_DETAIL_FOR_POLICY(berth::detail::kokkos::TakenAsConst R)
void parallel_reduce(std::string const& label, P<T...> const& policy, F const& functor,
                     R const& result) {
  BERTH_DETAIL_INTERCEPT(reduce)(label, policy, functor, result);
}

BERTH_DETAIL_FOR_POLICY(class R1, class R2, class... R)
void parallel_reduce(std::string const& label, P<T...> const& policy, F const& functor, R1&& first,
                     R2&& second, R&&... more) {
  BERTH_DETAIL_INTERCEPT(reduce)(label, policy, functor, std::forward<R1>(first),
                                 std::forward<R2>(second), std::forward<R>(more)...);
}

}  // namespace Kokkos

#if KOKKOS_VERSION < 50000
#include <berth/tools/intercept/older_overloads.hpp>
#endif

#undef BERTH_DETAIL_FOR_POLICY
#undef BERTH_DETAIL_INTERCEPT
#endif
