// The memory that reductions, scans and team collectives need for themselves. The planner sizes it
// and the kernels lay it out, both from this file.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <berth/core/device/facts.hpp>
#include <berth/core/device/residency.hpp>
#include <berth/core/request.hpp>
#include <berth/core/support/portability.hpp>

namespace berth::detail {

/// The warps of a block pass values to each other through so much shared memory. It is borrowed
/// from the start of the scratch memory, and so takes nothing from a team's maximum.
inline constexpr int exchange_bytes = 256;

/// What different host threads keep writing lies this far apart, at least.
inline constexpr int cache_line = 64;

/// A block of a team launch passes its ticket to all its threads through shared memory.
inline constexpr int ticket_bytes = 8;

/// Each block has a slice of global memory for its teams' scratch of level 1. Slices are so
/// aligned.
inline constexpr int level1_alignment = 256;

/// A launch has fewer blocks rather than more memory for their slices than this.
inline constexpr std::int64_t level1_budget = std::int64_t{4} << 30;

constexpr std::int64_t level1_slice(LaunchRequest const& request, int members) {
  return round_up<std::int64_t>(level1_bytes(request, members), level1_alignment);
}

/// Whether the schedule is dynamic, and has the shared memory that it needs. A loop with scratch of
/// level 1 has only the resident blocks, so by default it evens out their load in this way.
constexpr bool takes_tickets(DeviceFacts const& device, KernelFacts const& kernel,
                             LaunchRequest const& request) {
  bool const by_default = has_level1(request) && request.pattern == Pattern::loop &&
                          request.schedule == ScheduleKind::unspecified;
  return (request.schedule == ScheduleKind::dynamic || by_default) &&
         (!request.teams || shared_room(device, kernel) >= ticket_bytes);
}

/// Temporary memory begins with the counters of the launch.
inline constexpr int counter_bytes = 64;

/// The largest alignment of a value of a reduction or a scan. Allocations have it.
inline constexpr int max_value_alignment = 256;

/// That of dynamic shared memory.
inline constexpr int shared_alignment = 16;

/// The largest alignment that a type of this size can have, since it divides the size.
BERTH_FUNCTION constexpr int alignment_within(int bytes) {
  return bytes % max_value_alignment == 0 ? max_value_alignment : bytes & -bytes;
}

/// The bytes of shared memory that may have to be skipped to align values of this size.
BERTH_FUNCTION constexpr int shared_slack(int value_bytes) {
  int const alignment = alignment_within(value_bytes);
  return alignment > shared_alignment ? alignment - shared_alignment : 0;
}

/// Where in temporary memory the partial results begin.
constexpr int partials_offset(LaunchRequest const& request) {
  return request.pattern == Pattern::reduce
             ? std::max(counter_bytes, alignment_within(request.value_bytes))
             : counter_bytes;
}

/// Arrays of run-time length are too large to give every thread of a GPU one. A launch has fewer
/// threads rather than more temporary memory for them than this.
inline constexpr std::int64_t array_budget = std::int64_t{128} << 20;

/// The arrays of one warp take at most so much shared memory, unless there is just one.
inline constexpr int array_bytes_per_warp = 32 * 1024;

/// The lanes of a warp that have an array in shared memory, or in a deterministic launch.
constexpr int array_lanes(DeviceFacts const& device, LaunchRequest const& request) {
  auto const fit = static_cast<unsigned>(array_bytes_per_warp / request.value_bytes);
  return std::clamp(static_cast<int>(std::bit_floor(fit)), 1, device.warp_size);
}

/// Whether the threads' arrays lie in shared memory, and not in temporary memory. A team's scratch
/// leaves no sure room for them. Large ones make way for a hint that asks for more threads.
constexpr bool arrays_in_shared(DeviceFacts const& device, KernelFacts const& kernel,
                                LaunchRequest const& request) {
  constexpr int small_bytes = 512;
  constexpr int fewest_arrays = 4;
  if (!request.array || request.teams) return false;
  int const lanes = array_lanes(device, request);
  int const fit =
      (shared_room(device, kernel) - shared_slack(request.value_bytes)) / request.value_bytes;
  if (fit < std::max(lanes, fewest_arrays)) return false;
  return request.value_bytes <= small_bytes ||
         (!wants_occupancy(request) && request.block_size <= fit / lanes * device.warp_size);
}

/// Above the totals of a scan's tiles stands a tree. Each node is the total of so many below it.
inline constexpr int scan_fan_in = 32;

/// A block of a scan keeps the values of two tiles in shared memory. A tile has rows, and a warp
/// works on one row at a time, `steps` items a lane. Before the rows come the block's tile
/// scheduler, a value for each level of the tree, and the two tiles' totals.
struct ScanLayout {
  static constexpr int scheduler_bytes = shared_alignment;
  static constexpr int most_levels = 7;  ///< For 2^31 tiles.
  static constexpr unsigned header_values = most_levels + 2;

  int value_bytes;

  [[nodiscard]] BERTH_FUNCTION constexpr int steps_within(int bytes) const {
    return value_bytes >= bytes ? 1 : bytes / (value_bytes < 4 ? 4 : value_bytes);
  }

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

  [[nodiscard]] constexpr int header_bytes() const {
    return scheduler_bytes + shared_slack(value_bytes) + int{header_values} * value_bytes;
  }

  /// Tiles tell each other their totals in words that hold four bytes and a mark.
  [[nodiscard]] BERTH_FUNCTION constexpr int words() const { return (value_bytes + 3) / 4; }
};

constexpr std::int64_t scan_tree_bytes(LaunchRequest const& request, std::int64_t tiles) {
  std::int64_t nodes = 0;
  for (; tiles > 0; tiles /= scan_fan_in) nodes += tiles;
  return nodes * ScanLayout{request.value_bytes}.words() * 8;
}

/// The rows of a scan, as large as the device's shared memory allows.
struct ScanRows {
  int lanes = 0;  ///< A warp's, or half of a wide one's. Then a block has no more threads.
  int steps = 0;  ///< The most items that a thread takes at a time.
  int bytes = 0;  ///< Of one row in both tiles.
  int fixed = 0;  ///< How many a deterministic scan's tile has, which no hint may change.
};

constexpr ScanRows scan_rows(DeviceFacts const& device, KernelFacts const& kernel,
                             LaunchRequest const& request) {
  constexpr int fewest_lanes = 32;
  constexpr int usual_row_bytes = 2 * 1024;
  constexpr int fixed_tile_bytes = 32 * 1024;
  ScanLayout const layout{request.value_bytes};
  auto const bytes = [&](int lanes, int steps) {
    return 2 * request.value_bytes *
           static_cast<int>(
               layout.row_values(static_cast<unsigned>(lanes), static_cast<unsigned>(steps)));
  };

  int room = shared_room(device, kernel) - layout.header_bytes();
  int lanes = device.warp_size;
  if (lanes > fewest_lanes && bytes(lanes, 1) > room) lanes = fewest_lanes;
  int steps = request.deterministic || request.items_per_thread == 0
                  ? layout.steps_within(usual_row_bytes / device.warp_size)
                  : std::min(request.items_per_thread, layout.most_steps());
  while (steps > 1 && bytes(lanes, steps) > room) --steps;

  if (device.vendor == GpuVendor::amd) {
    // A second block must fit, to work while the first is at a barrier.
    room = std::min(room, device.shared_memory / 2 - kernel.static_shared - layout.header_bytes());
  }
  int const fixed = std::min(fixed_tile_bytes / (lanes * steps * request.value_bytes),
                             room / bytes(lanes, steps));
  return {lanes, steps, bytes(lanes, steps), std::clamp(fixed, 1, 16)};
}

/// A pattern's shared memory per block. It overlaps the scratch memory.
struct PatternShared {
  int fixed = 0;
  int per_warp = 0;
  int between_warps = 0;  ///< Only if there are several.
  int lanes = 0;          ///< Of each warp that `per_warp` has room for.

  [[nodiscard]] constexpr int bytes(int warps) const {
    return fixed + per_warp * warps + (warps > 1 ? between_warps : 0);
  }
};

constexpr PatternShared pattern_shared(DeviceFacts const& device, KernelFacts const& kernel,
                                       LaunchRequest const& request) {
  if (request.pattern == Pattern::scan) {
    int const header = ScanLayout{request.value_bytes}.header_bytes();
    ScanRows const rows = scan_rows(device, kernel, request);
    if (request.deterministic)
      return {.fixed = header + rows.fixed * rows.bytes, .lanes = rows.lanes};
    return {.fixed = header, .per_warp = rows.bytes, .lanes = rows.lanes};
  }
  int const lanes = device.warp_size;
  if (arrays_in_shared(device, kernel, request)) {
    return {.fixed = shared_slack(request.value_bytes),
            .per_warp = array_lanes(device, request) * request.value_bytes,
            .lanes = lanes};
  }
  bool const exchanges = request.collectives || request.pattern == Pattern::reduce;
  return {.between_warps = exchanges ? exchange_bytes : 0, .lanes = lanes};
}

}  // namespace berth::detail
