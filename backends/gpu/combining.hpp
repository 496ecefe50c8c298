// What the launcher tells the kernel of a reduction or a scan, beside its WorkDistribution.
#pragma once

#include <cstddef>
#include <cstdint>

#include <berth/core/planner/pattern_memory.hpp>

namespace berth::detail {

/// The start of a launch's temporary memory. All are 0 before the launch, and again after it.
struct Counters {
  std::uint64_t tickets;   ///< Of a reduction with a dynamic schedule.
  std::uint32_t claimed;   ///< The tiles of a scan, or the tasks of GridStages, that blocks have.
  std::uint32_t arrived;   ///< The blocks that have done their part.
  std::uint32_t finished;  ///< The tasks of GridStages that are done.
};
static_assert(sizeof(Counters) <= counter_bytes);

/// Where the blocks combine their partial results, and how the kernel reports its end.
struct Combining {
  Counters* counters = nullptr;
  std::byte* memory = nullptr;  ///< The rest of the temporary memory.
  std::uint64_t bytes = 0;      ///< Of that rest.
  std::uint32_t partials = 0;   ///< The number of partial results; for a scan, of tiles.
  /// A completion flag in pinned host memory, or null. The kernel writes `stamp`, the launch's
  /// sequence number in its workspace, there when it has done everything else.
  std::uint64_t* done = nullptr;
  std::uint64_t stamp = 0;
  std::uint32_t rows = 0;          ///< Of a scan's tile.
  std::uint32_t array_blocks = 0;  ///< As in the ArrayPlan.
  bool deterministic = false;
  bool arrays_in_shared = false;
  bool host_waits = false;  ///< Whether the host reads results as soon as it sees the stamp.
};

}  // namespace berth::detail
