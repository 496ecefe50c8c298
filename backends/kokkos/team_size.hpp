// Settles the size of Kokkos's teams on a GPU, and whether Berth's kernel runs them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>

#include <berth/core/error.hpp>
#include <berth/core/launch_description.hpp>
#include <berth/core/planner/outcomes.hpp>
#include <berth/core/support/function_ref.hpp>

namespace berth::detail::kokkos {

/// A size of level-0 scratch as an `int`. One that no GPU has stays so, and sums of them still fit.
constexpr int level0_size(std::size_t bytes) {
  return static_cast<int>(std::min(bytes, std::size_t{1} << 28));
}

/// What Kokkos says of its own launch.
struct TeamLimits {
  int size;                    ///< The program's team size, or for AUTO the one that Kokkos takes.
  FunctionRef<int()> largest;  ///< `team_size_max`.
  FunctionRef<std::size_t(int members)> functor_scratch;  ///< The functor's `team_shmem_size`.
};

/// Berth's plan for teams of this size. It has only a `delegation` if Berth's kernel cannot run
/// them.
inline LaunchPlan plan_with_size(TeamLimits const& limits, LaunchRequest request, int members,
                                 Planner planner) {
  int const given = std::exchange(request.team_size, members);
  request.dynamic_shared += level0_size(limits.functor_scratch(members));
  try {
    LaunchPlan plan = planner(request);
    plan.request.team_size = given;  // The tuners see by this whether it is AUTO.
    if (request.deterministic) {
      report(plan, Setting::deterministic, determinism_outcome(plan.request));
    }
    return plan;
  } catch (Error const&) {
    return {.delegation = "Berth's kernel cannot run a team of this size"};
  }
}

/// Kokkos's scans within a team need such a size.
constexpr int power_of_two_within(int members) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(members)));
}

/// For AUTO with a block size that a hint or a tuner asks for.
inline LaunchPlan plan_with_block_size(TeamLimits const& limits, LaunchRequest const& request,
                                       int most, Planner planner) {
  int const asked = std::clamp(request.block_size / request.vector_length, 1, most);
  int const members = asked == limits.size ? asked : power_of_two_within(asked);
  LaunchPlan plan = plan_with_size(limits, request, members, planner);
  if (plan.delegated()) {
    plan = plan_with_size(limits, request, std::min(limits.size, most), planner);
    report(plan, Setting::block_size, {Status::ignored, "the kernel cannot run such a team"});
  } else if (plan.block_size != request.block_size) {
    report(plan, Setting::block_size,
           {Status::clamped, "a team's size is a power of two, within team_size_max"});
  }
  return plan;
}

/// Programs size their arrays by the team size that Kokkos takes for AUTO, so only a block size or
/// launch bounds change it. If the plan has a `delegation`, the launch is for Kokkos to make.
inline LaunchPlan plan_teams(TeamLimits const& limits, LaunchRequest const& request,
                             Planner planner) {
  bool const given = request.team_size > 0;
  if (limits.size <= 0 || (given && limits.size > limits.largest())) {
    return {.delegation = "its team size or scratch memory is beyond Kokkos's limits"};
  }
  if (given) return plan_with_size(limits, request, limits.size, planner);

  int const bound = request.max_block_size >= request.vector_length
                        ? request.max_block_size / request.vector_length
                        : max_team_size;
  if (request.block_size > 0) {
    return plan_with_block_size(limits, request, std::clamp(limits.largest(), 1, bound), planner);
  }
  int const members = limits.size <= bound ? limits.size : power_of_two_within(bound);
  return plan_with_size(limits, request, members, planner);
}

}  // namespace berth::detail::kokkos
