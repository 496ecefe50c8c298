// Temporary memory through which the teams of one launch hand results to each other.
#pragma once

#include <cstddef>
#include <cstdint>

#include <berth/backends/gpu/combining.hpp>
#include <berth/backends/gpu/launcher.hpp>
#include <berth/backends/patterns/reduce/nested.hpp>
#include <berth/core/support/function_ref.hpp>
#include <berth/policies/team_member.hpp>

#if BERTH_ON_DEVICE
#include <berth/backends/gpu/primitives.hpp>
#endif

namespace berth::detail {

/// The workspace begins with its Counters, then has those of the teams, and then their memory.
inline constexpr int team_counters = 2048;
inline constexpr int team_memory_offset =
    max_value_alignment + team_counters * int{sizeof(unsigned)};

/// Borrows a workspace with `bytes` for the teams, describes it in `lent`, and calls `launch`.
void launch_with_team_workspace(GpuLauncher const& launcher, Queue queue, std::int64_t bytes,
                                Combining& lent, FunctionRef<void()> launch);

/// Unset memory that all teams of a launch share, and counters that tell a team when others have
/// written their share. No team ever waits for another, so they need not be resident together.
class TeamWorkspace {
 public:
  static constexpr int counters = team_counters;

  TeamWorkspace() = default;
  explicit TeamWorkspace(Combining const& lent)
      : memory_(lent.memory), done_(lent.done), stamp_(lent.stamp) {}

  [[nodiscard]] BERTH_FUNCTION void* memory() const { return memory_; }

  /// Exactly `teams` teams must call it for this counter, each with all its members. It is true for
  /// the last of them, which then sees what the others wrote before their calls.
  [[nodiscard]] BERTH_INLINE_FUNCTION bool arrives_last(TeamMember const& member, int counter,
                                                        int teams) const {
    member.team_barrier();
    bool last = false;
    if (leads(member)) {
      fence();
      last = is_last(reinterpret_cast<unsigned*>(memory_) - 1 - counter, teams);
      if (last) fence();
    }
    member.team_broadcast(last, 0);
    return last;
  }

  /// Lets other streams have the workspace once `teams` teams have called it, each with all its
  /// members. They must not have written to the memory since their last arrival, and each other
  /// team must have ended its use with an arrival that one of them has seen.
  BERTH_INLINE_FUNCTION void release(TeamMember const& member, int teams) const {
    if (done_ == nullptr) return;
    member.team_barrier();
    if (!leads(member)) return;
    auto* const start = reinterpret_cast<Counters*>(memory_ - team_memory_offset);
    if (teams == 1 || is_last(&start->arrived, teams)) atomic_store(done_, stamp_);
  }

 private:
  // On the host, only Recording runs these, and its teams take turns on one thread.

  static BERTH_INLINE_FUNCTION bool leads([[maybe_unused]] TeamMember const& member) {
#if BERTH_ON_DEVICE
    return threadIdx.x == 0;
#else
    return member.team_rank() == 0;
#endif
  }

  static BERTH_INLINE_FUNCTION void fence() {
#if BERTH_ON_DEVICE
    Warp::fence_device();
#endif
  }

  /// Counts one of `teams` arrivals. The last one leaves the counter at 0 for the next launch.
  static BERTH_INLINE_FUNCTION bool is_last(unsigned* counter, int teams) {
    auto const last = static_cast<unsigned>(teams - 1);
#if BERTH_ON_DEVICE
    return Warp::count_round(counter, last) == last;
#else
    *counter = *counter == last ? 0 : *counter + 1;
    return *counter == 0;
#endif
  }

  std::byte* memory_ = nullptr;
  std::uint64_t* done_ = nullptr;  ///< With `stamp_`, as in Combining.
  std::uint64_t stamp_ = 0;
};

}  // namespace berth::detail
