// Distributes the work of histograms among host threads.
//
// A unit is one band of one node. Threads take units in turn, and fill the sums themselves. When
// none is left, a thread joins the unit that has the most rows to go, with a private copy of its
// band. So only the units that are still open at the end cost a copy, and a merge.
//
// Under Deterministic no thread joins another. With AnyOrder, a large node's units have only its
// first slice of rows. Each later slice gets a copy, and the copies are merged in order.
#pragma once

#include <berth/kernels/histogram/job.hpp>

namespace berth::detail::histogram {

/// Starts from the plan of `plan_threads`. Atomic is left to a scatter of the rows.
LaunchPlan plan_on_host(Job const& job, LaunchPlan plan);

void run_on_host(Job const& job, LaunchPlan const& plan);

}  // namespace berth::detail::histogram
