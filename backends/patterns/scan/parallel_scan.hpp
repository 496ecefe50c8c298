// `parallel_scan`, with its `explain` and its probe.
#pragma once

#include <berth/backends/patterns/reduce/operation.hpp>

namespace berth {

/// `parallel_scan([label,] range, functor [, total])` calls `functor(i, value&, final)`, which
/// joins item `i` to the right of the value. `final` is true exactly once for each index, and the
/// value then holds all items before it. The total is a result as in `parallel_reduce`. Inside a
/// team, it takes a nested range.
BERTH_FUNCTION_OBJECT detail::ParallelCombine<Pattern::scan> parallel_scan{};

/// As `explain`, with the arguments of `parallel_scan`. It writes to no total.
inline constexpr detail::EntryPoint<Pattern::scan, detail::Action::explain> explain_scan{};

/// As `measure_occupancy`, with the arguments of `parallel_scan`. It writes to no total.
inline constexpr detail::EntryPoint<Pattern::scan, detail::Action::measure>
    measure_occupancy_scan{};

}  // namespace berth
