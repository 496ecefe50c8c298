// The profiler, as the pipeline's observer hook sees it.
#pragma once

#include <berth/core/hooks.hpp>

namespace berth::detail::profile {

/// Launches within a launch, on its thread or on those that it starts, count as its parts. But
/// within one on the host, a launch on a GPU counts by itself.
LaunchObserver& observer();

}  // namespace berth::detail::profile
