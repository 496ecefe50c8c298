// The plans of reductions and scans.

#include <sstream>
#include <vector>

#include <gtest/gtest.h>

#include "core/h200.hpp"
#include "support/errors.hpp"
#include "support/random_hints.hpp"

namespace berth::test {
namespace {

using ::testing::HasSubstr;

LaunchPlan plan(Pattern pattern, int value_bytes, LaunchRequest request = {.items = 1 << 28}) {
  request.pattern = pattern;
  request.value_bytes = value_bytes;
  return plan_launch(h200, {}, request);
}

Status status(LaunchPlan const& planned, std::string_view property) {
  return planned.outcome(property).value_or(Outcome{.status = Status{9}}).status;
}

TEST(PatternPlanner, CountsThePatternsOwnSharedMemory) {
  EXPECT_EQ(plan(Pattern::reduce, 8).dynamic_shared, 256);
  EXPECT_EQ(plan(Pattern::reduce, 40, {.items = 9, .block_size = 64, .array = true}).dynamic_shared,
            64 * 40);

  LaunchPlan const small = plan(Pattern::scan, 4);
  LaunchPlan const large = plan(Pattern::scan, 200);
  EXPECT_GE(small.dynamic_shared, 2 * small.tile * 4);
  EXPECT_GE(large.dynamic_shared, 2 * large.tile * 200);
  EXPECT_EQ(large.limit, Limit::shared_memory);
  EXPECT_LT(large.occupancy(), small.occupancy());
  EXPECT_EQ(status(plan(Pattern::scan, 200, {.items = 9, .block_size = 1024}), "BlockSize"),
            Status::clamped);
}

TEST(PatternPlanner, LeavesAScanSomeL1CacheUnlessAHintAsksForTheWarps) {
  for (int const bytes : {4, 8}) {
    LaunchPlan const planned = plan(Pattern::scan, bytes);
    EXPECT_EQ(planned.block_size, 480) << planned;
    EXPECT_EQ(planned.l1_left, 60 * 1024) << planned;
    EXPECT_GE(plan(Pattern::scan, bytes, {.items = 1 << 20}).resident_warps, 48);
    EXPECT_GE(
        plan(Pattern::scan, bytes, {.items = 1 << 28, .occupancy_percent = 75}).resident_warps, 48);
  }
}

TEST(PatternPlanner, NeedsLessThanAHundredthOfTheInput) {
  for (Pattern const pattern : {Pattern::reduce, Pattern::scan}) {
    for (int const bytes : {4, 8}) {
      for (int log_items = 12; log_items <= 32; ++log_items) {
        LaunchPlan const planned = plan(pattern, bytes, {.items = std::int64_t{1} << log_items});
        EXPECT_LT(100 * planned.temporary_bytes, planned.request.items * bytes) << planned;
      }
    }
  }
}

TEST(PatternPlanner, SpreadsFewItemsOverManyThreads) {
  for (Pattern const pattern : {Pattern::reduce, Pattern::scan}) {
    for (int const registers : {32, 40, 100}) {
      LaunchRequest const request{.items = 50'000, .pattern = pattern, .value_bytes = 8};
      EXPECT_EQ(plan_launch(h200, {registers}, request).items_per_thread, 1) << registers;
    }
  }
  EXPECT_EQ(plan(Pattern::reduce, 8, {.items = 4096}).grid_size, 1);
}

TEST(PatternPlanner, FillsTheOccupancyAskedForOnceEachThreadHasAnItem) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    LaunchRequest const request{
        .items = std::int64_t{132} * 2048 + random_size(seed, 1 << 25),
        .occupancy_percent = static_cast<int>(noise(seed, 3) % 101),
        .schedule = seed % 3 == 0 ? ScheduleKind::dynamic : ScheduleKind::unspecified};
    LaunchPlan const planned = plan(seed % 2 == 0 ? Pattern::reduce : Pattern::scan,
                                    1 + random_size(seed + 1, 200), request);
    ASSERT_EQ(planned.grid_size, planned.resident_blocks * h200.multiprocessors) << planned;
  }
}

TEST(PatternPlanner, GivesLargeArraysFewerThreadsAndSaysSo) {
  LaunchPlan const planned =
      plan(Pattern::reduce, 80'000, {.items = 1 << 28, .occupancy_percent = 50, .array = true});
  EXPECT_LE(planned.temporary_bytes, 130 << 20);
  EXPECT_EQ(planned.limit, Limit::temporary_memory);
  EXPECT_EQ(status(planned, "DesiredOccupancy"), Status::clamped);
}

TEST(PatternPlanner, KeepsArraysInSharedMemoryUnlessAHintAsksForMoreThreads) {
  auto const thousand_bins = [](LaunchRequest request) {
    request.items = 1 << 24;
    request.array = true;
    return plan(Pattern::reduce, 4004, request);
  };
  EXPECT_THAT(::testing::PrintToString(thousand_bins({})), HasSubstr("56 a block, in shared"));
  EXPECT_TRUE(thousand_bins({.block_size = 128}).arrays.in_shared);

  LaunchPlan const wide = thousand_bins({.block_size = 512});
  EXPECT_FALSE(wide.arrays.in_shared);
  EXPECT_EQ(status(wide, "BlockSize"), Status::honoured);
  LaunchPlan const tenth = thousand_bins({.occupancy_percent = 10});
  EXPECT_FALSE(tenth.arrays.in_shared);
  EXPECT_EQ(status(tenth, "DesiredOccupancy"), Status::honoured);
}

TEST(PatternPlanner, GivesFewItemsFewLongArraysAndManyThreadsToJoinThem) {
  LaunchRequest request{.items = 1000, .array = true};
  LaunchPlan const sum = plan(Pattern::reduce, 4'000'004, request);
  EXPECT_THAT(::testing::PrintToString(sum), HasSubstr(" 16, in temporary memory"));
  EXPECT_EQ(sum.grid_size, sum.resident_blocks * h200.multiprocessors);

  request.array_has_join = true;
  EXPECT_EQ(plan(Pattern::reduce, 4'000'004, request).partials, 1);
  EXPECT_EQ(plan(Pattern::reduce, 40'004, request).partials, 1);
}

TEST(PatternPlanner, SaysWhichHintsGiveWayToDeterminismOrToAScan) {
  LaunchPlan const fixed = plan(Pattern::reduce, 4,
                                {.items = 1000,
                                 .block_size = 7,
                                 .items_per_thread = 3,
                                 .schedule = ScheduleKind::dynamic,
                                 .chunk = 5,
                                 .max_block_size = 16,
                                 .deterministic = true});
  EXPECT_EQ(fixed.block_size, 32);
  EXPECT_EQ(status(fixed, "BlockSize"), Status::clamped);
  EXPECT_EQ(status(fixed, "ItemsPerThread"), Status::ignored);
  EXPECT_EQ(status(fixed, "Schedule"), Status::clamped);
  EXPECT_EQ(status(fixed, "LaunchBounds"), Status::ignored);
  EXPECT_EQ(status(fixed, "Deterministic"), Status::honoured);

  LaunchPlan const scan = plan(
      Pattern::scan, 8, {.items = 1000, .items_per_thread = 33, .schedule = ScheduleKind::fixed});
  EXPECT_EQ(scan.items_per_thread, 32);
  EXPECT_EQ(status(scan, "ItemsPerThread"), Status::clamped);
  EXPECT_EQ(status(scan, "Schedule"), Status::ignored);
}

TEST(PatternPlanner, RefusesWhatIsPastItsLimits) {
  EXPECT_FAILS(plan(Pattern::scan, 513), "scan's value", "512");
  EXPECT_FAILS(plan(Pattern::reduce, 0), "value's size");
  EXPECT_FAILS(plan(Pattern::scan, 4, {.items = (std::int64_t{1} << 35) + 1}), "items in a scan");
  LaunchRequest const narrow{
      .items = std::int64_t{1} << 35, .block_size = 1, .items_per_thread = 1};
  EXPECT_LE(plan(Pattern::scan, 4, narrow).partials, std::int64_t{1} << 31);
}

TEST(PatternPlanner, PrintsThePatternAndItsMemory) {
  std::ostringstream text;
  text << plan(Pattern::scan, 4, {.items = 1 << 20, .block_size = 128, .items_per_thread = 8});
  EXPECT_THAT(text.str(), HasSubstr("scan, values of 4 B, in tiles of 1024\n"));
  EXPECT_THAT(text.str(),
              HasSubstr("temporary      8520 B\n"));  // 1,024 + 32 + 1 nodes, and counters.
}

TEST(PatternPlanner, NoHintMakesAPlanFailOnAnyDeviceOrChangesADeterministicTile) {
  for (unsigned seed = 0; seed < 4000; ++seed) {
    DeviceFacts const& device = known_devices()[seed % known_devices().size()];
    KernelFacts const kernel{16 + static_cast<int>(noise(seed, 3) % 240),
                             random_size(seed + 1, 8000)};
    bool const scan = noise(seed, 4) % 2 == 0;
    bool const array = !scan && noise(seed, 5) % 2 == 0;
    LaunchRequest request{.items = random_size(seed + 2, 1 << 30),
                          .pattern = scan ? Pattern::scan : Pattern::reduce,
                          .value_bytes = 1 + random_size(seed + 3, array ? 100'000 : 512),
                          .array = array,
                          .deterministic = noise(seed, 6) % 2 == 0};
    LaunchPlan const plain = plan_launch(device, kernel, request);
    RandomHints{seed, false}.apply(request);
    LaunchPlan const hinted = plan_launch(device, kernel, request);
    ASSERT_GE(hinted.grid_size, 1) << hinted;
    ASSERT_LE(hinted.grid_size, hinted.resident_blocks * device.multiprocessors) << hinted;
    ASSERT_GE(resident_blocks(device, kernel,
                              {hinted.block_size, hinted.dynamic_shared, hinted.carveout_percent}),
              hinted.resident_blocks)
        << hinted;
    detail::ArrayPlan const& arrays = hinted.arrays;
    ASSERT_LE(arrays.in_shared ? arrays.warps * arrays.lanes * request.value_bytes : 0,
              hinted.dynamic_shared)
        << hinted;
    if (request.deterministic) {
      ASSERT_EQ(hinted.tile, plain.tile) << hinted;
      ASSERT_EQ(hinted.arrays.lanes, plain.arrays.lanes) << hinted;
      ASSERT_GE(hinted.block_size, std::min(plain.block_size, device.warp_size)) << hinted;
    }
  }
}

/// Whether the kernel, which lays out its rows by the plan alone, stays within its shared memory.
::testing::AssertionResult holds_its_rows(DeviceFacts const& device, LaunchPlan const& planned) {
  int const value = planned.request.value_bytes;
  detail::ScanLayout const layout{value};
  int const lanes = std::min(device.warp_size, planned.block_size);
  int const rows = planned.chunk / (lanes * planned.items_per_thread);
  auto const row = static_cast<int>(layout.row_values(
      static_cast<unsigned>(lanes), static_cast<unsigned>(planned.items_per_thread)));
  if (rows < 1 || rows > lanes ||
      layout.header_bytes() + 2 * rows * row * value > planned.dynamic_shared - planned.padding ||
      resident_blocks(device, planned.kernel, {planned.block_size, planned.dynamic_shared}) < 1) {
    return ::testing::AssertionFailure() << rows << " rows in " << planned;
  }
  return ::testing::AssertionSuccess();
}

TEST(PatternPlanner, FitsAScanOfEveryValueSizeWhateverTheHints) {
  std::vector devices(known_devices().begin(), known_devices().end());
  devices.push_back(detail::nvidia_device("t4", 75, 40, 32, 16, 64));
  for (DeviceFacts const& device : devices) {
    for (int bytes = 1; bytes <= detail::max_scan_value_bytes; ++bytes) {
      // The second kernel leaves room for little more than one item in each of 32 lanes.
      for (int const taken : {0, device.max_shared_per_block - 16 - 90 * bytes}) {
        KernelFacts const kernel{.static_shared = taken};
        LaunchRequest request{.items = 1 << 28, .pattern = Pattern::scan, .value_bytes = bytes};
        ASSERT_TRUE(holds_its_rows(device, plan_launch(device, kernel, request)));
        request.items_per_thread = 1000;
        ASSERT_TRUE(holds_its_rows(device, plan_launch(device, kernel, request)));
        request.deterministic = true;
        LaunchPlan const fixed = plan_launch(device, kernel, request);
        ASSERT_TRUE(holds_its_rows(device, fixed));

        request.block_size = 1 + random_size(static_cast<unsigned>(bytes), 1024);
        request.max_block_size = 1 << bytes % 11;
        LaunchPlan const hinted = plan_launch(device, kernel, request);
        ASSERT_TRUE(holds_its_rows(device, hinted));
        ASSERT_EQ(hinted.tile, fixed.tile) << hinted;
        ASSERT_EQ(std::min(hinted.block_size, device.warp_size),
                  std::min(fixed.block_size, device.warp_size))
            << hinted;
      }
    }
  }
}

TEST(PatternPlanner, GivesTheLargestScanValuesHalfOfAWideWarp) {
  auto const scan = [](int bytes, int static_shared = 0) {
    return plan_launch(
        known_device("mi300x"), {.static_shared = static_shared},
        {.items = 1 << 20, .block_size = 256, .pattern = Pattern::scan, .value_bytes = bytes});
  };
  EXPECT_EQ(scan(458).block_size, 64);
  EXPECT_EQ(scan(459).block_size, 32);
  EXPECT_EQ(status(scan(512), "BlockSize"), Status::clamped);
  EXPECT_FAILS(scan(512, 40'000), "need 39680 bytes of shared memory", "25536 on mi300x");
}

TEST(PatternPlanner, TakesHintsForAKernelThatLeavesNoSharedMemory) {
  for (DeviceFacts const& device : known_devices()) {
    KernelFacts const full{.static_shared = device.max_shared_per_block};
    for (unsigned seed = 0; seed < 100; ++seed) {
      LaunchRequest request{
          .items = 1 << 20, .teams = seed % 2 == 0, .pattern = Pattern::reduce, .value_bytes = 8};
      RandomHints{seed}.apply(request);
      LaunchPlan const planned = plan_launch(device, full, request);
      ASSERT_EQ(planned.dynamic_shared, 0) << planned;
      ASSERT_LE(planned.block_size, device.warp_size) << planned;
      if (request.teams && request.schedule == ScheduleKind::dynamic) {
        ASSERT_EQ(planned.chunk, 0) << planned;
        ASSERT_EQ(status(planned, "Schedule"), Status::ignored);
      }
    }
  }
}

}  // namespace
}  // namespace berth::test
