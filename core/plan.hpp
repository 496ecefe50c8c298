// The planner's output: how a launch runs, and what became of each property.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string_view>

#include <berth/core/device/facts.hpp>
#include <berth/core/device/residency.hpp>
#include <berth/core/outcome.hpp>
#include <berth/core/request.hpp>

namespace berth {

/// What keeps occupancy from being higher.
enum class Limit : std::uint8_t {
  none,  ///< A launch on the host.
  registers,
  shared_memory,
  warps,
  blocks,
  too_few_items,
  hint,              ///< The launch asked for less than it could have.
  temporary_memory,  ///< A reduction's arrays, or level-1 scratch, are too large for more threads.
  scalar_registers
};

namespace detail {

/// Plans are equal if they run alike, so this takes no part in comparing them.
struct KernelName {
  std::string_view text{};

  friend constexpr bool operator==(KernelName /*a*/, KernelName /*b*/) { return true; }
};

/// Which threads of a GPU have an array, in a reduction of one. All is 0 for any other launch.
struct ArrayPlan {
  bool in_shared = false;
  int warps = 0;            ///< Of a block. In a team, all threads have one.
  int lanes = 0;            ///< Of such a warp.
  std::int64_t blocks = 0;  ///< The blocks' worth of items. The grid's blocks claim them in turn.

  friend constexpr bool operator==(ArrayPlan const&, ArrayPlan const&) = default;
};

}  // namespace detail

/// How a scatter or a histogram adds into its target.
struct ScatterPlan {
  /// Compares with a SpreadMethod. It is Auto only in the plan of any other launch.
  detail::Method method = detail::Method::automatic;
  std::string_view reason{};
  std::int64_t copies = 0;  ///< Private ones, each of one part.
  std::int64_t parts = 0;   ///< That the target is cut into.
  std::int64_t passes = 0;  ///< How often the functor is called for each item.
  int awake = 0;            ///< The host threads that start; `threads` of them have work.
  int replicas = 0;         ///< Of each element, in one block's shared memory.
  int pages = 0;  ///< Of the target, that a host thread's copy holds at a time. 0 if it holds all.
  /// The target's first numbers, which each block of a Deterministic scatter sums in shared memory.
  int held_sums = 0;
  double additions = 0;  ///< For each item: as stated, counted or assumed. 0 if they play no part.
  /// Whether the launch will look at what its first items add, and plan the others anew.
  bool provisional = false;
  int replica_bytes = 0;     ///< From one replica to the next: a value and its padding.
  std::int64_t counted = 0;  ///< Those first items, in the plan that was made after them.

  friend constexpr bool operator==(ScatterPlan const&, ScatterPlan const&) = default;
};

/// How one launch runs. Sizes are in bytes. On the host, the fields about blocks are 0.
struct LaunchPlan {
  std::int64_t grid_size = 0;
  int block_size = 0;
  int dynamic_shared = 0;  ///< The kernel's own, plus `padding`.
  int carveout_percent = default_carveout;
  int resident_blocks = 0;  ///< Per multiprocessor, given enough items.
  int resident_warps = 0;
  int padding = 0;   ///< Shared memory per block that only keeps further blocks out.
  int carveout = 0;  ///< Per multiprocessor. With `default_carveout`, the least that will do.
  int l1_left = 0;   ///< Like `carveout`, 0 on AMD, where L1 and shared memory are apart.
  Limit limit = Limit::none;
  /// For teams: teams per block. With a dynamic schedule it is 0, except in a scan.
  int items_per_thread = 0;
  int chunk = 0;             ///< Items per ticket. 0 with a static schedule.
  bool capped_grid = false;  ///< Whether the grid is at most the resident blocks, which loop.
  int team_size = 0;
  int threads = 0;  ///< Host threads. 0 on a GPU.
  Outcomes outcomes{};
  std::string_view label{};
  std::string_view device{};  ///< The GPU's name, or the host space's.
  int multiprocessors = 0;
  int max_warps = 0;
  KernelFacts kernel{};
  LaunchRequest request{};
  /// The items behind each partial result of a scan, or of a deterministic reduction. Else 0.
  std::int64_t tile = 0;
  std::int64_t partials = 0;  ///< The partial results that a reduction or a scan keeps in memory.
  std::int64_t temporary_bytes = 0;      ///< What it borrows from the execution space.
  GpuVendor vendor = GpuVendor::nvidia;  ///< Without meaning on the host.
  /// Why the library whose policy it is makes this launch in Berth's place; else empty. If so, the
  /// fields that it decides are 0.
  std::string_view delegation{};
  std::optional<int> delegated_occupancy{};  ///< The percent that it is asked for.
  ScatterPlan scatter{};
  /// Which of the launch's compiled forms runs, such as "bounded". Empty if it is the usual one.
  std::string_view variant{};
  detail::KernelName named{};  ///< Not public: see `kernel_name`.
  bool overlap =
      false;  ///< Whether its blocks may start, and wait, while the previous kernel ends.
  // Of a user's own kernel. `grid_size` and `block_size` are their products. Else all is 0.
  Dim3 grid{0, 0, 0};
  Dim3 block{0, 0, 0};
  detail::ArrayPlan arrays{};  ///< Not public.

  /// The functor's type and work tag, readable.
  [[nodiscard]] constexpr std::string_view kernel_name() const { return named.text; }
  /// The label; or for a launch without one, the kernel's name.
  [[nodiscard]] constexpr std::string_view name() const {
    return label.empty() ? kernel_name() : label;
  }

  [[nodiscard]] constexpr bool delegated() const { return !delegation.empty(); }
  [[nodiscard]] constexpr bool on_host() const { return threads > 0; }

  /// The occupancy in percent, given enough items to fill the device.
  [[nodiscard]] constexpr double occupancy() const {
    return max_warps == 0 ? 0.0 : 100.0 * resident_warps / max_warps;
  }

  /// The occupancy in percent with this launch's items, averaged over the multiprocessors.
  [[nodiscard]] constexpr double predicted_occupancy() const {
    double const room = 1.0 * resident_blocks * multiprocessors;
    return room == 0 ? 0.0 : occupancy() * std::min(1.0, static_cast<double>(grid_size) / room);
  }

  /// The outcome of the property with this name, if the launch has it.
  [[nodiscard]] constexpr std::optional<Outcome> outcome(std::string_view property) const {
    for (auto const& each : outcomes) {
      if (each.property == property) return each;
    }
    return std::nullopt;
  }

  friend constexpr bool operator==(LaunchPlan const&, LaunchPlan const&) = default;
};

std::string_view to_string(Status status);
std::string_view to_string(Limit limit);
std::string_view to_string(Pattern pattern);

std::ostream& operator<<(std::ostream& out, Status status);
std::ostream& operator<<(std::ostream& out, Limit limit);
std::ostream& operator<<(std::ostream& out, Outcome const& outcome);
/// Prints the plan as a short table.
std::ostream& operator<<(std::ostream& out, LaunchPlan const& plan);

}  // namespace berth
