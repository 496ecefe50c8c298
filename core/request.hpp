// What a policy and its properties ask of a launch.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <berth/core/kernel_shape.hpp>
#include <berth/core/support/integers.hpp>

namespace berth {

enum class ScheduleKind : std::uint8_t {
  unspecified,  ///< The same as `fixed`, but the plan reports no outcome for it.
  fixed,        ///< Static: who runs an item is known before the launch.
  dynamic       ///< Whoever is free takes the next chunk.
};

/// What a launch does with its items.
enum class Pattern : std::uint8_t { loop, reduce, scan };

namespace detail {

/// The values of SpreadMethod.
enum class Method : std::uint8_t {
  automatic,
  atomic,
  sorted_atomic,
  subproblem,
  output_driven,
  block_gather,
  measure
};

inline constexpr std::array<std::string_view, 7> method_names{
    "Auto", "Atomic", "SortedAtomic", "Subproblem", "OutputDriven", "BlockGather", "Measure"};

constexpr std::string_view name_of(Method method) {
  return method_names.at(static_cast<std::size_t>(method));
}

/// The values of SearchMethod.
enum class SearchStructure : std::uint8_t { automatic, cell_list, bvh, measure };

inline constexpr std::array<std::string_view, 4> search_method_names{"Auto", "CellList", "Bvh",
                                                                     "Measure"};

/// The settings that are left to measurement.
enum class Learning : std::uint8_t {
  none,
  occupancy,
  all_but_threads,  ///< The host's threads and schedule stay as they are.
  all
};

/// What the properties of a spreading policy ask for. 0 leaves a number to the planner.
struct SpreadRequest {
  std::optional<Method> method{};
  std::optional<std::array<int, 3>> tile{};
  int subproblem_size = 0;

  friend constexpr bool operator==(SpreadRequest const&, SpreadRequest const&) = default;
};

/// The target of a loop that scatters. All is 0 for any other launch.
struct ScatterRequest {
  std::int64_t size = 0;
  int value_bytes = 0;
  int members = 0;             ///< The numbers in one value.
  bool rounds = false;         ///< Whether the order of the additions can change a sum.
  std::int16_t alignment = 0;  ///< Of a value.
  std::int64_t grain = 1;      ///< The items that a host thread cannot take apart: a box's tile.

  friend constexpr bool operator==(ScatterRequest const&, ScatterRequest const&) = default;
};

/// What a GridPolicy says of a user's own kernel.
struct OwnKernelRequest {
  std::optional<Dim3> block{};  ///< Without a hint. Any other launch has none.
  bool strides = false;         ///< Whether any smaller x of the grid will do.
  bool reshapes = false;        ///< Whether the policy has shapes for other blocks.

  friend constexpr bool operator==(OwnKernelRequest const&, OwnKernelRequest const&) = default;
};

}  // namespace detail

/// The planner's input. A property's `apply` edits it. For the counts, 0 means "not asked for".
struct LaunchRequest {
  std::int64_t items = 0;  ///< Indices, cells or teams; or the blocks of a user's own kernel.
  int block_size = 0;
  int dynamic_shared = 0;  ///< Bytes per block that the kernel itself uses.
  std::optional<int> occupancy_percent{};
  bool maximize_occupancy = false;  ///< Without effect if `occupancy_percent` is set.
  int items_per_thread = 0;         ///< For teams: teams per block.
  ScheduleKind schedule = ScheduleKind::unspecified;
  int chunk = 0;           ///< Items per ticket of a dynamic schedule.
  int thread_count = 0;    ///< Host threads.
  int max_block_size = 0;  ///< Launch bounds.
  int min_blocks = 0;      ///< Launch bounds.
  /// A block size that suits the work, such as a tile's cells. Taken if it costs little occupancy.
  int favoured_block_size = 0;
  bool teams = false;  ///< Whether an item is a team, which a whole block runs.
  int team_size = 0;   ///< Unlike `block_size`, no hint: met, or an error.
  int vector_length = 1;
  int shared_per_member = 0;  ///< Bytes that each member of a team adds to `dynamic_shared`.
  bool collectives = false;   ///< Whether the members of a team may pass values to each other.
  Pattern pattern = Pattern::loop;
  int value_bytes = 0;  ///< Of the value that a reduction or a scan combines.
  bool array = false;   ///< Whether a reduction's value is an array of run-time length.
  bool deterministic = false;
  bool any_order = false;  ///< Whether a deterministic result may differ from a serial loop's.
  detail::SpreadRequest spread{};
  detail::Learning learning = detail::Learning::none;
  detail::ScatterRequest scatter{};
  std::optional<std::int64_t> memory_cap{};  ///< The bytes that a scatter may borrow.
  int variant = 0;   ///< Which of the operation's variants is asked for, counted from 1.
  int variants = 0;  ///< How many of them the tuners may choose among.
  /// Whether the last is another library's launch, which would drop any setting that is made.
  bool last_variant_delegates = false;
  std::optional<bool> overlap{};  ///< Whether it may start while the previous kernel ends.
  /// Whether the work was written for another library. Its author did not hint long items, so few
  /// items are spread over the whole device, though that costs short ones a little.
  /// Its teams have blocks of two dimensions: the vector lanes, and the members.
  bool foreign = false;
  // The bytes of a team's scratch memory of level 1, which on a GPU lies in global memory.
  std::int64_t level1_per_team = 0;
  std::int64_t level1_per_member = 0;
  detail::OwnKernelRequest own{};
  std::optional<detail::SearchStructure> search_method{};
  int additions_per_item = 0;  ///< What the user says of a scatter's functor.
  /// Whether the functor of an array's reduction has a `join`, which threads cannot share.
  bool array_has_join = false;

  friend constexpr bool operator==(LaunchRequest const&, LaunchRequest const&) = default;
};

namespace detail {

/// The most members that a team can have, on any execution space.
inline constexpr int max_team_size = 1024;

/// A block of a scan holds the values of at least 32 lanes in shared memory.
inline constexpr int max_scan_value_bytes = 512;

constexpr bool wants_occupancy(LaunchRequest const& request) {
  return request.occupancy_percent || request.maximize_occupancy;
}

constexpr bool has_level1(LaunchRequest const& request) {
  return request.level1_per_team != 0 || request.level1_per_member != 0;
}

constexpr void validate(LaunchRequest const& request) {
  checked<std::int64_t>("the number of items", request.items, 0);
  checked("the block size", request.block_size, 0);
  checked("the dynamic shared memory", request.dynamic_shared, 0);
  checked("the occupancy in percent", request.occupancy_percent.value_or(0), 0, 100);
  checked("the items per thread", request.items_per_thread, 0);
  checked("the chunk", request.chunk, 0);
  checked("the thread count", request.thread_count, 0);
  checked("the launch bounds' threads", request.max_block_size, 0);
  checked("the launch bounds' blocks", request.min_blocks, 0);
  checked("the team size", request.team_size, 0, max_team_size);
  checked("the vector length", request.vector_length, 1, max_team_size);
  checked("the scratch memory per thread", request.shared_per_member, 0);
  if (has_level1(request)) {
    for (auto const bytes : {request.level1_per_team, request.level1_per_member}) {
      checked<std::int64_t>("the scratch memory of level 1", bytes, 0, std::int64_t{1} << 40);
    }
  }
  if (request.pattern == Pattern::reduce)
    checked("a value's size in bytes", request.value_bytes, 1);
  if (request.pattern == Pattern::scan) {
    checked("the size of a scan's value in bytes", request.value_bytes, 1, max_scan_value_bytes);
    if (request.teams || request.array) fail("a scan runs over a range, with values of fixed size");
  }
}

/// The scratch memory of a block or team with so many members.
constexpr std::int64_t scratch_bytes(LaunchRequest const& request, int members) {
  return request.dynamic_shared + std::int64_t{request.shared_per_member} * members;
}

constexpr std::int64_t level1_bytes(LaunchRequest const& request, int members) {
  return request.level1_per_team + request.level1_per_member * members;
}

/// The smallest block that the work can run in. A deterministic order is that of `lanes` lanes.
constexpr int smallest_block(LaunchRequest const& request, int lanes) {
  if (request.deterministic && request.pattern != Pattern::loop && !request.teams) return lanes;
  return std::max(request.team_size, 1) * request.vector_length;
}

/// Whether there are launch bounds that leave room for the smallest block.
constexpr bool bounds_apply(LaunchRequest const& request, int warp_size) {
  return request.max_block_size >= smallest_block(request, warp_size);
}

}  // namespace detail
}  // namespace berth
