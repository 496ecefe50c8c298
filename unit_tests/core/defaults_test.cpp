// The planner's choices where no hint says otherwise.

#include <gtest/gtest.h>

#include <berth/core/planner/planner.hpp>
#include <berth/policies/box.hpp>

#include "core/h200.hpp"

namespace berth::test {
namespace {

LaunchRequest sum_of(std::int64_t items) {
  return {.items = items, .pattern = Pattern::reduce, .value_bytes = 8, .foreign = true};
}

TEST(Defaults, FewItemsOfAKokkosPolicyReachManyMultiprocessors) {
  EXPECT_EQ(plan_launch(h200, {}, {.items = 4'000, .foreign = true}).block_size, 64);
  EXPECT_EQ(plan_launch(h200, {}, {.items = 30'000, .foreign = true}).block_size, 128);
  EXPECT_EQ(plan_launch(h200, {}, {.items = 40'000, .foreign = true}).block_size, 256);
  EXPECT_EQ(plan_launch(h200, {}, {.items = 4'000, .block_size = 512, .foreign = true}).block_size,
            512);

  LaunchPlan const sum = plan_launch(h200, {}, sum_of(4'096));
  EXPECT_EQ(sum.items_per_thread, 1);
  EXPECT_EQ(sum.grid_size, 16);
}

TEST(Defaults, NoMultiprocessorGetsATenthMoreOfAReductionThanItsShare) {
  for (std::int64_t items = 1'000; items < 100'000'000; items += items / 7) {
    LaunchPlan const plan = plan_launch(h200, {}, sum_of(items));
    std::int64_t const row = std::int64_t{plan.block_size} * h200.multiprocessors;
    auto const busiest =
        detail::divide_up(items, row * plan.items_per_thread) * plan.items_per_thread;
    EXPECT_LE(10 * busiest, 11 * detail::divide_up(items, row)) << plan;
  }
}

TEST(Defaults, OnlyALongStreamOfTinyItemsGetsTheItemLoop) {
  auto const wants_loop = [](int registers, std::int64_t items) {
    LaunchRequest const request{.items = items};
    KernelFacts const kernel{.registers = registers};
    return detail::wants_item_loop(detail::complete_plan(
        h200, kernel, request, detail::choose_residency(h200, kernel, request), false));
  };
  EXPECT_TRUE(wants_loop(14, 1 << 26));
  EXPECT_FALSE(wants_loop(14, 1 << 22));
  EXPECT_FALSE(wants_loop(32, 1 << 26));
  EXPECT_TRUE(wants_loop(128, std::int64_t{1} << 42)) << "the grid cannot hold them";
}

TEST(Defaults, ALaunchOverlapsOnlyWhereItsKernelWaitsAndNoOccupancyIsHeld) {
  LaunchRequest const asked{.items = 1'000, .overlap = true};
  EXPECT_TRUE(plan_launch(h200, {}, {.items = 1'000}).overlap);
  EXPECT_EQ(plan_launch(h200, {.compiled_for = 90}, asked).outcomes[0].status, Status::honoured);
  EXPECT_FALSE(plan_launch(h200, {}, {.items = 1'000, .overlap = false}).overlap);

  LaunchRequest held = asked;
  held.occupancy_percent = 25;
  for (LaunchPlan const& plan :
       {plan_launch(h200, {.compiled_for = 80}, asked), plan_launch(h200, {}, held),
        plan_launch(known_device("a100"), {}, asked),
        plan_launch(known_device("mi250x"), {}, asked)}) {
    EXPECT_FALSE(plan.overlap) << plan;
    EXPECT_EQ(plan.outcome("Overlap").value_or(Outcome{}).status, Status::ignored) << plan;
  }
}

template <int N>
auto tile_for(std::array<int, std::size_t{N}> const& sides) {
  return detail::Box<Rank<N, Iterate::Left>, int>({}, sides, {}).with_tile_for_any_layout().tile;
}

TEST(Defaults, ATileSpansTheFastestAndTheSlowestSideAndIdlesFewThreads) {
  using Two = std::array<std::int64_t, 2>;
  using Three = std::array<std::int64_t, 3>;
  EXPECT_EQ(tile_for<2>({1'000, 1'000}), (Two{16, 8}));
  EXPECT_EQ(tile_for<2>({17, 9}), (Two{17, 9}));
  EXPECT_EQ(tile_for<3>({100, 100, 100}), (Three{16, 1, 8}));
  EXPECT_EQ(tile_for<3>({2, 100, 100}), (Three{2, 8, 8}));
  EXPECT_EQ(tile_for<3>({100, 100, 1}), (Three{16, 8, 1}));
  EXPECT_EQ(tile_for<2>({0, 5}), (Two{1, 5}));
}

}  // namespace
}  // namespace berth::test
