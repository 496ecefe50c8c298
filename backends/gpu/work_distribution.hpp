// What the launcher tells a kernel.
#pragma once

#include <cstdint>

namespace berth::detail {

/// A probe counts for this many multiprocessor numbers, which need not be consecutive.
inline constexpr int probe_slots = 4096;

/// The blocks on one multiprocessor during a probe.
struct ProbeCount {
  int now;
  int most;
};

/// How a kernel's threads get their items. A taker is a block, or a warp that takes tickets.
struct WorkDistribution {
  std::uint64_t items = 0;
  std::uint64_t round = 0;  ///< The items that all takers of the grid take at a time.
  std::uint32_t span = 0;   ///< The items that one taker takes at a time; for a scan, a tile.
  std::uint32_t lanes = 0;  ///< The items that it runs side by side.
  std::uint32_t steps = 0;
  std::uint32_t takers = 0;  ///< In a block.
  /// The counter of a dynamic schedule, or null. It is 0 before the launch, and again after it.
  std::uint64_t* tickets = nullptr;
  /// If set, the blocks count themselves here and run no item.
  ProbeCount* probe = nullptr;
};

}  // namespace berth::detail
