// A part of overloads.hpp. Before Kokkos 5, a reduction with a count or without a label launches by
// itself, and before 3.7 so does a loop or a scan. So each needs an overload. One for a count is
// preferred to Kokkos's because it is constrained.
#pragma once

#if defined(BERTH_DETAIL_FOR_POLICY)

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration
#define BERTH_DETAIL_FOR_COUNT(...)             \
  template <class F __VA_OPT__(, ) __VA_ARGS__> \
    requires std::is_class_v<F>

// The three reductions, with these parameters before the functor.
#define BERTH_DETAIL_REDUCTIONS(TEMPLATE, label, ...)                    \
  TEMPLATE()                                                             \
  void parallel_reduce(__VA_ARGS__, F const& functor) {                  \
    BERTH_DETAIL_INTERCEPT(reduce)(label, work, functor);                \
  }                                                                      \
  TEMPLATE(class R) && berth::detail::kokkos::TakenToChange<R>           \
  void parallel_reduce(__VA_ARGS__, F const& functor, R& result) {       \
    BERTH_DETAIL_INTERCEPT(reduce)(label, work, functor, result);        \
  }                                                                      \
  TEMPLATE(class R) && berth::detail::kokkos::TakenAsConst<R>            \
  void parallel_reduce(__VA_ARGS__, F const& functor, R const& result) { \
    BERTH_DETAIL_INTERCEPT(reduce)(label, work, functor, result);        \
  }

// The loop and the two scans, which take their label last.
#define BERTH_DETAIL_LABEL_LAST(TEMPLATE, ...)                                                 \
  TEMPLATE()                                                                                   \
  void parallel_for(__VA_ARGS__, F const& functor, std::string const& label = "") {            \
    BERTH_DETAIL_INTERCEPT(loop)(label, work, functor);                                        \
  }                                                                                            \
  TEMPLATE()                                                                                   \
  void parallel_scan(__VA_ARGS__, F const& functor, std::string const& label = "") {           \
    BERTH_DETAIL_INTERCEPT(scan)(label, work, functor);                                        \
  }                                                                                            \
  TEMPLATE(class R)                                                                            \
  void parallel_scan(__VA_ARGS__, F const& functor, R& total, std::string const& label = "") { \
    BERTH_DETAIL_INTERCEPT(scan)(label, work, functor, total);                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

namespace Kokkos {

BERTH_DETAIL_REDUCTIONS(BERTH_DETAIL_FOR_POLICY, "", P<T...> const& work)
BERTH_DETAIL_REDUCTIONS(BERTH_DETAIL_FOR_COUNT, "", std::size_t const& work)
BERTH_DETAIL_REDUCTIONS(BERTH_DETAIL_FOR_COUNT, label, std::string const& label,
                        std::size_t const& work)
#if KOKKOS_VERSION < 30700
BERTH_DETAIL_LABEL_LAST(BERTH_DETAIL_FOR_POLICY, P<T...> const& work)
BERTH_DETAIL_LABEL_LAST(BERTH_DETAIL_FOR_COUNT, std::size_t work)
#endif

}  // namespace Kokkos

#undef BERTH_DETAIL_FOR_COUNT
#undef BERTH_DETAIL_REDUCTIONS
#undef BERTH_DETAIL_LABEL_LAST
#endif
