// What the launcher tells a kernel.
#pragma once

#include <cstddef>
#include <cstdint>

namespace berth::detail {

/// A probe is a launch that measures occupancy. It has a counter for each of this many
/// multiprocessor IDs, since those need not be consecutive.
inline constexpr int probe_slots = 4096;

/// The blocks on one multiprocessor during a probe.
struct ProbeCount {
  int now;
  int most;
};

/// The workspace that holds the level-1 scratch memory of a launch's teams. All is null without
/// any.
struct Level1Memory {
  /// One for each block. The workspace begins `level1_alignment` bytes earlier, with its Counters.
  std::byte* slices = nullptr;
  // The workspace's completion flag, and what to write there, as in Combining.
  std::uint64_t* done = nullptr;
  std::uint64_t stamp = 0;
};

/// How a kernel's threads get their items. The items are cut into chunks, and one work unit runs a
/// chunk. The unit is a block for teams and for a statically scheduled loop, and otherwise a warp.
struct WorkDistribution {
  std::uint64_t items = 0;
  std::uint64_t grid_stride = 0;  ///< `chunk` times the work units of the whole grid.
  std::uint32_t chunk = 0;        ///< In items. For a scan it is a tile, which a block shares.
  std::uint32_t lanes = 0;        ///< The threads of a work unit that run items side by side.
  std::uint32_t steps = 0;        ///< The items of a chunk that one lane runs.
  std::uint32_t warps = 0;        ///< The warps of a block that take items; 1 if it is one unit.
  /// The atomic counter from which a dynamic schedule claims chunks; null for a static one. It is 0
  /// before the launch, and again after it.
  std::uint64_t* tickets = nullptr;
  /// If set, the blocks count themselves here and run no item.
  ProbeCount* probe = nullptr;
  Level1Memory level1{};
};

}  // namespace berth::detail
