// `parallel_reduce`, with its `explain` and its probe.
#pragma once

#include <berth/backends/patterns/reduce/operation.hpp>
#include <berth/backends/patterns/team_sizes.hpp>

namespace berth {

/// `parallel_reduce([label,] policy, functor, results...)` calls `functor(item..., values&...)`
/// once for each item, and joins the values into the results. A result is a reducer, such as
/// `Max(x)`, or a place for a sum: a variable, a pointer, a span or a Buffer. On a GPU, the call
/// waits if a result is in host memory, and else returns at once. Inside a team,
/// `parallel_reduce(TeamThreadRange(member, n), functor, result)` gives all members the result.
BERTH_FUNCTION_OBJECT detail::ParallelCombine<Pattern::reduce> parallel_reduce{};

/// As `explain`, with the arguments of `parallel_reduce`. It writes to no result.
inline constexpr detail::EntryPoint<Pattern::reduce, detail::Action::explain> explain_reduce{};

/// As `measure_occupancy`, with the arguments of `parallel_reduce`. It writes to no result.
inline constexpr detail::EntryPoint<Pattern::reduce, detail::Action::measure>
    measure_occupancy_reduce{};

}  // namespace berth
