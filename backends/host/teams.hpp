// Runs whole teams, of any size, on one host thread.
#pragma once

#include <cstddef>
#include <cstdint>

#include <berth/backends/host/arena.hpp>
#include <berth/core/support/function_ref.hpp>
#include <berth/policies/team_member.hpp>

namespace berth::detail {

/// Runs one member. `thread` numbers the launch's host threads from 0.
using TeamBody = FunctionRef<void(TeamMember const& member, int thread)>;

/// One team's scratch memory of both levels on the host.
struct HostScratch : HostArena {
  std::byte* reserve_for(TeamShape const& shape) {
    return reserve(shape.level1_offset() + shape.level1_before(shape.team_size));
  }
};

/// Runs the teams `[first, last)` one after another. Their members take turns at each barrier.
void run_teams(TeamShape const& shape, std::int64_t first, std::int64_t last, int thread,
               TeamBody body);

}  // namespace berth::detail
