// The temporary memory and the results of reductions and scans, over a fake runtime table.

#include <set>

#include <gtest/gtest.h>

#include <berth/backends/gpu/launcher.hpp>
#include <berth/backends/gpu/workspace_pool.hpp>
#include <berth/core/planner/grid.hpp>

#include "backends/host/fake_runtime.hpp"
#include "support/errors.hpp"

namespace berth::test {
namespace {

class Workspaces : public ::testing::Test {
 protected:
  Combining launch(std::uint64_t stream, Pattern pattern = Pattern::reduce,
                   std::int64_t items = 1 << 20) {
    Kernel const kernel{.plain = &light};
    LaunchRequest const request{
        .items = items, .block_size = 512, .pattern = pattern, .value_bytes = 4};
    Combining combining;
    LaunchPlan plan = launcher.plan(0, kernel, request);
    plan.label = "fake";
    launcher.launch({0, &stream}, kernel, plan, nullptr, nullptr, combining, targets);
    return combining;
  }

  /// What a kernel does last.
  static void finish(Combining const& launched) { *launched.done = launched.stamp; }

  FakeRuntime runtime;
  GpuLauncher launcher{"fake", runtime};
  std::vector<Target> targets;
};

TEST_F(Workspaces, AreSharedOnlyWithinAStreamOrOnceIdle) {
  Combining const first = launch(1);
  Combining const second = launch(1);
  EXPECT_EQ(second.memory, first.memory);
  finish(first);
  EXPECT_NE(launch(2).memory, first.memory);
  finish(second);
  EXPECT_EQ(launch(3).memory, first.memory);
}

TEST_F(Workspaces, HoldLevel1ScratchForEachResidentBlock) {
  Kernel const kernel{.plain = &light};
  LaunchPlan const plan = launcher.plan(
      0, kernel, {.items = 1 << 20, .teams = true, .team_size = 256, .level1_per_team = 1000});
  auto const lent_on = [&](std::uint64_t stream) {
    launcher.launch({0, &stream}, kernel, plan, nullptr, nullptr);
    return runtime.launches.back().level1;
  };
  Level1Memory const first = lent_on(1);
  EXPECT_EQ(plan.grid_size, wave(plan));
  EXPECT_GT(runtime.bytes_held(), plan.grid_size * 1024);
  EXPECT_NE(lent_on(2).slices, first.slices);
  *first.done = first.stamp;

  Level1Memory const captured = lent_on(0);
  EXPECT_EQ(captured.slices, first.slices);
  EXPECT_EQ(captured.done, nullptr);
  EXPECT_NE(lent_on(1).slices, captured.slices);
}

TEST_F(Workspaces, OfLevel1StayWithinABudget) {
  LaunchPlan const plan = launcher.plan(
      0, {.plain = &light},
      {.items = 1000, .occupancy_percent = 50, .teams = true, .level1_per_team = 1 << 30});
  EXPECT_EQ(plan.grid_size, 4);
  EXPECT_EQ(plan.limit, Limit::temporary_memory);
  EXPECT_EQ(plan.outcomes[0].status, Status::clamped);
}

TEST_F(Workspaces, DoNotGrowWithTheStreamsThereHaveBeen) {
  finish(launch(1));
  int const queries = runtime.queries;
  for (std::uint64_t stream = 2; stream < 1000; ++stream) finish(launch(stream));
  EXPECT_EQ(runtime.queries, queries);
}

TEST_F(Workspaces, OfAScanAreNeverLeftDirtyByAReduction) {
  Combining const scan = launch(1, Pattern::scan, 1 << 28);
  finish(scan);
  EXPECT_NE(launch(1, Pattern::reduce).memory, scan.memory);
  EXPECT_EQ(launch(1, Pattern::scan).memory, scan.memory);
}

TEST_F(Workspaces, StayWithAGraphForAsLongAsItLives) {
  Combining const captured = launch(0);
  EXPECT_EQ(captured.done, nullptr);
  EXPECT_EQ((std::set{captured.memory, launch(0).memory, launch(1).memory}).size(), 3U);
  runtime.graphs.front()();
  EXPECT_EQ(launch(2).memory, captured.memory);
}

TEST_F(Workspaces, GiveWayWhenMemoryRunsOut) {
  runtime.bytes_left = std::size_t{1} << 19;
  Combining const half = launch(1, Pattern::scan, 1 << 27);
  EXPECT_FAILS(launch(2, Pattern::scan, 1 << 28), "launch 'fake'", "out of memory");
  finish(half);
  finish(launch(2, Pattern::scan, 1 << 28));
  EXPECT_EQ(runtime.bytes_left, 0U);
  EXPECT_NE(launcher.allocate({}, 1 << 19), nullptr);
}

TEST_F(Workspaces, HoldLessThanTwiceANeedThatKeepsGrowing) {
  WorkspacePool& pool = launcher.workspaces(0);
  int const before = runtime.queries;
  for (std::size_t bytes = 100'000; bytes < 40'000'000; bytes += bytes / 50) {
    // Two kinds of launch take turns, and the device never catches up.
    for (std::size_t const pinned : {std::size_t{256}, bytes / 2}) {
      auto const lease = pool.take(runtime, {.bytes = bytes - pinned, .pinned_bytes = pinned}, 1);
      ASSERT_GE(lease->bytes, bytes - pinned);
      ASSERT_GE(lease->pinned_bytes, pinned);
      lease->stream = 1;
      ++lease->stamp;
    }
    ASSERT_LT(runtime.bytes_held(), 2 * (bytes + bytes / 2) + (std::size_t{4} << 20)) << bytes;
  }
  EXPECT_LT(runtime.queries - before, 100);  // Of 600 launches.
}

TEST_F(Workspaces, StayUsableAfterALaunchFails) {
  Combining const first = launch(1);
  finish(first);
  runtime.fail_launches = true;
  EXPECT_FAILS(launch(1), "the fake failed");
  runtime.fail_launches = false;
  EXPECT_EQ(launch(2).memory, first.memory);
}

TEST_F(Workspaces, BringOnlyTheHostsResultsThroughPinnedMemory) {
  int near = 1;
  int far = 2;
  runtime.homes[&far] = 0;
  targets = {{&far, sizeof(int)}, {&near, sizeof(int)}};
  runtime.on_synchronize = [&] {
    EXPECT_EQ(near, 1);
    EXPECT_EQ(targets[0].address, &far);
    *static_cast<int*>(targets[1].address) = 42;
  };
  EXPECT_TRUE(launch(1).host_waits);
  EXPECT_EQ(near, 42);

  targets = {{&near, sizeof(int)}};
  runtime.on_synchronize = [] { throw Error("the kernel faulted"); };
  EXPECT_FAILS(launch(1), "launch 'fake': the kernel faulted");
  EXPECT_EQ(near, 42);
}

TEST_F(Workspaces, RefuseAResultThatTheLaunchCannotWrite) {
  int result = 0;
  targets = {{&result, sizeof(int)}};
  EXPECT_FAILS(launch(0), "host memory cannot be captured");
  runtime.homes[&result] = 1;
  EXPECT_FAILS(launch(1), "the result is on device 1", "on device 0");
  EXPECT_TRUE(runtime.launches.empty());
}

}  // namespace
}  // namespace berth::test
