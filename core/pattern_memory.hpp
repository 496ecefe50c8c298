// The memory that reductions, scans and team collectives need for themselves. The planner sizes it
// and the kernels lay it out, both from this file.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <berth/core/facts.hpp>
#include <berth/core/portability.hpp>
#include <berth/core/request.hpp>

namespace berth::detail {

/// The warps of a block pass values to each other through so much shared memory. It is borrowed
/// from the start of the scratch memory, and so takes nothing from a team's maximum.
inline constexpr int exchange_bytes = 256;

/// What different host threads keep writing lies this far apart, at least.
inline constexpr int cache_line = 64;

/// Temporary memory begins with the counters of the launch.
inline constexpr int counter_bytes = 64;

/// Arrays of run-time length are too large to give every thread of a GPU one. A launch has fewer
/// threads rather than more temporary memory for them than this.
inline constexpr std::int64_t array_budget = std::int64_t{128} << 20;

/// Whether each thread's array lies in shared memory. A team's scratch leaves no sure room for it.
constexpr bool arrays_in_shared(LaunchRequest const& request) {
  constexpr int most_bytes = 512;
  return request.array && !request.teams && request.value_bytes <= most_bytes;
}

constexpr bool arrays_in_temporary(LaunchRequest const& request) {
  return request.array && !arrays_in_shared(request);
}

/// Above the totals of a scan's tiles stands a tree. Each node is the total of so many below it.
inline constexpr int scan_fan_in = 32;

/// A block of a scan keeps the values of two tiles in shared memory. A tile has rows, and a warp
/// works on one row at a time, `steps` items a lane. Before the rows come the block's pace, a
/// value for each level of the tree, and the two tiles' totals.
struct ScanLayout {
  static constexpr int pace_bytes = 16;
  static constexpr int most_levels = 7;  ///< For 2^31 tiles.

  int value_bytes;

  [[nodiscard]] BERTH_FUNCTION constexpr int steps_within(int bytes) const {
    return value_bytes >= bytes ? 1 : bytes / (value_bytes < 4 ? 4 : value_bytes);
  }

  [[nodiscard]] BERTH_FUNCTION constexpr int default_steps() const { return steps_within(64); }
  [[nodiscard]] constexpr int most_steps() const { return steps_within(256); }

  /// The items whose loads a lane has under way together. It divides the distance between gaps.
  [[nodiscard]] BERTH_FUNCTION constexpr unsigned batch() const {
    return std::bit_floor(static_cast<unsigned>(steps_within(32)));
  }

  /// Where a row keeps an item. One gap in each 128 bytes spreads the lanes' runs over the banks.
  [[nodiscard]] BERTH_FUNCTION constexpr unsigned slot(unsigned item) const {
    if (value_bytes > 16) return item + item / 32;
    return item + item / (value_bytes < 8 ? 32U : 8U << (value_bytes < 16 ? 1 : 0));
  }

  /// A row has its items, and then one value for the whole.
  [[nodiscard]] BERTH_FUNCTION constexpr unsigned row_values(unsigned lanes, unsigned steps) const {
    return slot(lanes * steps) + 1;
  }

  [[nodiscard]] BERTH_FUNCTION constexpr int header_bytes() const {
    return pace_bytes + (most_levels + 2) * value_bytes;
  }

  /// Tiles tell each other their totals in words that hold four bytes and a mark.
  [[nodiscard]] BERTH_FUNCTION constexpr int words() const { return (value_bytes + 3) / 4; }
};

constexpr std::int64_t scan_tree_bytes(LaunchRequest const& request, std::int64_t tiles) {
  std::int64_t nodes = 0;
  for (; tiles > 0; tiles /= scan_fan_in) nodes += tiles;
  return nodes * ScanLayout{request.value_bytes}.words() * 8;
}

/// The most items that a thread of this scan takes at a time.
constexpr int scan_steps(LaunchRequest const& request) {
  ScanLayout const layout{request.value_bytes};
  if (request.deterministic || request.items_per_thread == 0) return layout.default_steps();
  return std::min(request.items_per_thread, layout.most_steps());
}

/// The rows of a deterministic scan's tile, which no hint may change.
constexpr int fixed_scan_rows(LaunchRequest const& request) {
  constexpr int tile_bytes = 32 * 1024;
  int const row = deterministic_lanes * scan_steps(request) * request.value_bytes;
  return std::clamp(tile_bytes / row, 1, 16);
}

/// A pattern's shared memory per block. It overlaps the scratch memory.
struct PatternShared {
  int fixed = 0;
  int per_warp = 0;
  int between_warps = 0;  ///< Only if there are several.

  [[nodiscard]] constexpr int bytes(int warps) const {
    return fixed + per_warp * warps + (warps > 1 ? between_warps : 0);
  }
};

constexpr PatternShared pattern_shared(DeviceFacts const& device, LaunchRequest const& request) {
  if (request.pattern == Pattern::scan) {
    ScanLayout const layout{request.value_bytes};
    int const row = 2 * request.value_bytes *
                    static_cast<int>(layout.row_values(static_cast<unsigned>(device.warp_size),
                                                       static_cast<unsigned>(scan_steps(request))));
    if (!request.deterministic) return {.fixed = layout.header_bytes(), .per_warp = row};
    return {.fixed = layout.header_bytes() + fixed_scan_rows(request) * row};
  }
  if (arrays_in_shared(request)) return {.per_warp = device.warp_size * request.value_bytes};
  bool const exchanges = request.collectives || request.pattern == Pattern::reduce;
  return {.between_warps = exchanges ? exchange_bytes : 0};
}

}  // namespace berth::detail
