// What a kernel with launches of its own passes on to them.
#pragma once

#include <berth/berth.hpp>

namespace berth::detail {

/// Copies the settings that act at run time. Launch bounds are not among them, since they need a
/// kernel of their own.
constexpr void forward_launch_hints(LaunchRequest const& from, LaunchRequest& to) {
  to.block_size = from.block_size;
  to.occupancy_percent = from.occupancy_percent;
  to.maximize_occupancy = from.maximize_occupancy;
  to.items_per_thread = from.items_per_thread;
  to.schedule = from.schedule;
  to.chunk = from.chunk;
  to.thread_count = from.thread_count;
  to.deterministic = from.deterministic;
}

}  // namespace berth::detail
