// Finds the kernels that fail a limit, such as --min-occupancy, or --baseline.
#pragma once

#include <span>

#include "cli/inspect/rating.hpp"

namespace berth::apps::inspector {

/// Sets `failures`. Throws an Error if an occupancy that it needs is not known.
void check_limits(Options const& options, std::span<RatedKernel> kernels);

/// Sets `regressions` and `in_baseline`. Throws an Error if the baseline has none of the kernels.
void compare_with_baseline(std::span<CompiledKernel const> baseline, Options const& options,
                           std::span<RatedKernel> kernels);

}  // namespace berth::apps::inspector
