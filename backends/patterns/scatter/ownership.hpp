// Partitioned ownership on the host.
//
// A thread takes a tile of items, and logs their values by the part of the target that they belong
// to. Then it adds each part's log while it owns that part. A part passes from tile to tile in the
// order of the items, so each element receives its values as in a serial loop.
#pragma once

#include <cstddef>

#include <berth/backends/patterns/scatter/host.hpp>

namespace berth::detail {

/// The logs lie in `memory`, which has the plan's temporary bytes.
void scatter_by_ownership(HostScatter const& work, LaunchPlan const& plan, std::byte* memory);

}  // namespace berth::detail
