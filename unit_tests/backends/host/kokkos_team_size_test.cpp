// The size of Kokkos's teams on a GPU. Neither Kokkos nor a GPU is needed to settle it.

#include <gmock/gmock.h>

#include <berth/backends/kokkos/team_size.hpp>
#include <berth/core/planner/planner.hpp>

#include "core/h200.hpp"

namespace berth::test {
namespace {

/// Poses as a Kokkos that takes 96 members for AUTO and allows 400, with a functor that asks for 10
/// bytes a member. Berth's kernel has so many `registers`.
LaunchPlan plan_for_kokkos(LaunchRequest request, int registers = 32) {
  request.items = 100'000;
  request.teams = true;
  request.vector_length = 2;
  auto const largest = [] { return 400; };
  auto const scratch = [](int members) { return 10 * static_cast<std::size_t>(members); };
  return detail::kokkos::plan_teams(
      {request.team_size > 0 ? request.team_size : 96, largest, scratch}, request,
      [&](LaunchRequest const& sized) {
        return plan_launch(h200, {.registers = registers}, sized);
      });
}

TEST(KokkosTeamSize, AutoIsKokkossChoiceAtAnyOccupancy) {
  for (int percent = 1; percent <= 100; ++percent) {
    LaunchPlan const plan = plan_for_kokkos({.occupancy_percent = percent});
    EXPECT_EQ(plan.team_size, 96);
    EXPECT_EQ(plan.grid_size, 100'000);
    EXPECT_EQ(plan.dynamic_shared - plan.padding, 960);
    EXPECT_EQ(plan.request.team_size, 0);
  }
}

TEST(KokkosTeamSize, ABlockSizeChangesAutoToAPowerOfTwoWithinTheMaximum) {
  for (auto const& [block_size, members, status] :
       {std::tuple(64, 32, Status::honoured), std::tuple(192, 96, Status::honoured),
        std::tuple(100, 32, Status::clamped), std::tuple(1024, 256, Status::clamped),
        std::tuple(1, 1, Status::clamped)}) {
    LaunchPlan const plan = plan_for_kokkos({.block_size = block_size});
    EXPECT_EQ(plan.team_size, members) << plan;
    EXPECT_EQ(plan.outcomes[0].status, status) << plan;
  }
  EXPECT_EQ(plan_for_kokkos({.block_size = 64, .team_size = 7}).team_size, 7);
  EXPECT_EQ(plan_for_kokkos({.max_block_size = 128}).team_size, 64);
}

TEST(KokkosTeamSize, WhatEitherKernelCannotRunGoesToKokkos) {
  using ::testing::HasSubstr;
  EXPECT_THAT(plan_for_kokkos({.team_size = 401}).delegation, HasSubstr("Kokkos's limits"));
  EXPECT_THAT(plan_for_kokkos({.team_size = 400}, 200).delegation, HasSubstr("Berth's kernel"));

  LaunchPlan const hinted = plan_for_kokkos({.block_size = 512}, 200);
  EXPECT_EQ(hinted.team_size, 96);
  EXPECT_EQ(hinted.outcomes[0].status, Status::ignored);
}

}  // namespace
}  // namespace berth::test
