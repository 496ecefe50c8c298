// What holds for every plan. The seeds are fixed, so a failure repeats.

#include <cstdlib>
#include <vector>

#include <gtest/gtest.h>

#if BERTH_TEST_RAPIDCHECK
#include <rapidcheck.h>

#include <berth/core/device/known_devices.hpp>
#include <berth/core/planner/planner.hpp>

#include "support/occupancy_rule.hpp"

namespace berth::test {
namespace {

int between(int lowest, int highest) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(lowest, highest + 1));
}

int sometimes(int value) {
  return between(0, 1) * value;
}

struct Launch {
  DeviceFacts device =
      *rc::gen::elementOf(std::vector(known_devices().begin(), known_devices().end()));
  KernelFacts kernel{.registers = between(0, 1) == 0 ? between(1, 48)
                                                     : between(1, device.max_registers_per_thread),
                     .static_shared = sometimes(between(0, 1 << between(0, 14))),
                     .scalar_registers = sometimes(between(1, 108))};
  LaunchRequest request{.items = std::int64_t{between(0, 1000)} << between(0, 30),
                        .block_size = sometimes(between(1, 1100)),
                        .dynamic_shared = sometimes(between(
                            0, std::min(1 << between(0, 16),
                                        device.max_shared_per_block - kernel.static_shared - 512))),
                        .occupancy_percent = between(0, 100)};

  [[nodiscard]] LaunchPlan plan() const { return plan_launch(device, kernel, request); }
};

template <class Property>
void check(Property const& property) {
  // RapidCheck takes its settings from the environment. Set RC_PARAMS to try other seeds.
  ASSERT_EQ(setenv("RC_PARAMS", "seed=2026 max_success=3000", 0), 0);
  EXPECT_TRUE(rc::check(property));
}

TEST(EveryPlan, FollowsTheOccupancyRule) {
  check([] {
    Launch launch;
    launch.request.teams = between(0, 1) == 1;
    if (launch.request.teams) {
      launch.request.vector_length = std::min(1 << between(0, 6), launch.device.warp_size);
      launch.request.shared_per_member = sometimes(8 * between(0, 50));
    }
    auto const verdict = follows_the_rule(launch.device, launch.plan());
    if (!verdict) RC_FAIL(verdict.message());
  });
}

TEST(EveryPlan, GetsItsBlocksFromTheModelAndKeepsTheUsersMemory) {
  check([] {
    Launch const launch;
    auto const plan = launch.plan();
    int const modelled =
        resident_blocks(launch.device, launch.kernel,
                        {plan.block_size, plan.dynamic_shared, plan.carveout_percent});
    RC_ASSERT(plan.padding >= 0);
    RC_ASSERT(plan.dynamic_shared == launch.request.dynamic_shared + plan.padding);
    RC_ASSERT((plan.vendor == GpuVendor::nvidia || plan.carveout_percent == default_carveout));
    if (plan.capped_grid) {
      RC_ASSERT(!launch.device.measured);
      RC_ASSERT(modelled > plan.resident_blocks);
      RC_ASSERT(plan.grid_size <=
                std::int64_t{plan.resident_blocks} * launch.device.multiprocessors);
    } else {
      RC_ASSERT(modelled == plan.resident_blocks);
    }
  });
}

TEST(EveryPlan, HasTheSmallestCarveoutOfAnyPaddingAndPercent) {
  check([] {
    Launch launch;
    launch.device = known_device("h200");
    launch.kernel.registers = std::min(launch.kernel.registers, 255);
    auto const plan = launch.plan();
    int const limit = detail::block_limit(launch.device, launch.kernel, plan.block_size);
    int smallest = INT_MAX;
    for (int own = detail::own_shared(launch.device, launch.kernel, launch.request.dynamic_shared);
         own < plan.carveout; own += 128) {
      for (int percent = 0; percent <= 100; ++percent) {
        int const carveout = detail::observed_carveout(launch.device, limit, own, percent);
        if (std::min(limit, carveout / (own + 1024)) == plan.resident_blocks) {
          smallest = std::min(smallest, carveout);
        }
      }
    }
    RC_ASSERT(plan.carveout == smallest);
  });
}

TEST(EveryPlan, HasTheLeastPaddingOnAmdAndCapsTheGridOnlyIfNoneWillDo) {
  check([] {
    Launch launch;
    RC_PRE(launch.device.vendor == GpuVendor::amd);
    auto const plan = launch.plan();
    int const end = plan.capped_grid ? launch.device.max_shared_per_block
                                     : plan.dynamic_shared - launch.device.shared_granularity;
    for (int shared = launch.request.dynamic_shared; shared <= end; shared += 256) {
      RC_ASSERT(resident_blocks(launch.device, launch.kernel, {plan.block_size, shared}) !=
                plan.resident_blocks);
    }
  });
}

TEST(EveryPlan, NeverGivesFewerBlocksForAHigherPercent) {
  check([] {
    Launch launch;
    launch.request.block_size = between(1, 1024);
    int const before = launch.plan().resident_blocks;
    launch.request.occupancy_percent = between(launch.request.occupancy_percent.value_or(0), 100);
    RC_ASSERT(launch.plan().resident_blocks >= before);
  });
}

TEST(EveryPlan, CoversItsItemsWithNoIdleBlock) {
  check([] {
    Launch launch;
    launch.request.items_per_thread = sometimes(between(1, 40));
    auto const plan = launch.plan();
    auto const per_block = std::int64_t{plan.block_size} * plan.items_per_thread;
    RC_ASSERT((plan.grid_size - 1) * per_block < launch.request.items);
    bool const amd = plan.vendor == GpuVendor::amd;
    auto const largest = std::min<std::int64_t>(
        INT_MAX, amd ? UINT_MAX / static_cast<unsigned>(plan.block_size) : UINT_MAX);
    RC_ASSERT(plan.grid_size <= largest);
    bool const loops = plan.capped_grid || plan.grid_size == largest;
    RC_ASSERT((loops || plan.grid_size * per_block >= launch.request.items));
  });
}

TEST(EveryPlan, LaunchesWhateverTheHints) {
  check([] {
    Launch launch;
    auto const any_count = [] { return sometimes(INT_MAX >> between(0, 30)); };
    LaunchRequest& request = launch.request;
    request.teams = between(0, 1) == 1;
    if (request.teams) {
      request.vector_length = 1 << between(0, 3);
      request.team_size = sometimes(between(1, 32));
      request.shared_per_member = sometimes(between(0, 256));
      request.dynamic_shared /= 2;
    }
    request.block_size = any_count();
    request.items_per_thread = any_count();
    request.schedule = static_cast<ScheduleKind>(between(0, 2));
    request.chunk = any_count();
    request.max_block_size = sometimes(1024 >> between(0, 10));
    request.min_blocks = any_count();
    auto const plan = launch.plan();
    RC_ASSERT(resident_blocks(launch.device, launch.kernel,
                              {plan.block_size, plan.dynamic_shared, plan.carveout_percent}) >= 1);
    RC_ASSERT(plan.block_size % request.vector_length == 0);
    RC_ASSERT((request.team_size == 0 || plan.team_size == request.team_size));
    RC_ASSERT((plan.grid_size > 0) == (request.items > 0));
  });
}

}  // namespace
}  // namespace berth::test

#else

TEST(EveryPlan, HasItsProperties) {
  GTEST_SKIP() << "RapidCheck is not installed";
}

#endif
