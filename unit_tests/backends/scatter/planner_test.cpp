// What the planners of scatters choose, and what they say about it.

#include <sstream>

#include <berth/matchers.hpp>

#include "support/spaces.hpp"

namespace berth::test {
namespace {

using namespace berth::matchers;

LaunchRequest scatter_of(std::int64_t items, std::int64_t doubles) {
  return {.items = items, .scatter = {doubles, 8, 1, true}};
}

LaunchPlan on_sixteen_cores(LaunchRequest request, auto const&... hints) {
  (hints.apply(request), ...);
  return detail::plan_host_scatter("OpenMP", 16, request, detail::CacheSizes{});
}

TEST(HostScatterPlans, AutoGoesByTheTargetAndTheItems) {
  LaunchPlan const small = on_sixteen_cores(scatter_of(10'000'000, 1000));
  EXPECT_EQ(small.scatter.method, SpreadMethod::Subproblem);
  EXPECT_EQ(small.threads, 16);
  EXPECT_EQ(small.scatter.copies, 15);

  LaunchPlan const large = on_sixteen_cores(scatter_of(10'000'000, 100'000'000));
  EXPECT_EQ(large.scatter.copies, 0);
  EXPECT_EQ(large.threads, 16);

  EXPECT_EQ(on_sixteen_cores(scatter_of(2000, 1000)).threads, 1);
}

TEST(HostScatterPlans, OwnersDoNotQueueForATinyTarget) {
  EXPECT_EQ(on_sixteen_cores(scatter_of(1 << 24, 16), Deterministic{}).threads, 1);
  EXPECT_EQ(on_sixteen_cores(scatter_of(1 << 24, 4096), Deterministic{}).threads, 16);
}

TEST(HostScatterPlans, CopiesStayWithinTheCap) {
  for (std::int64_t const cap : {0, 8191, 8192, 50'000, 1 << 20}) {
    for (SpreadMethod const method :
         {SpreadMethod::Auto, SpreadMethod::Subproblem, SpreadMethod::OutputDriven}) {
      LaunchPlan const plan = on_sixteen_cores(scatter_of(1 << 24, 1000), method, MemoryCap(cap));
      EXPECT_LE(plan.temporary_bytes, cap);
      EXPECT_THAT(plan, HasOutcome("MemoryCap", Status::honoured));
    }
  }
  LaunchPlan const capped = on_sixteen_cores(scatter_of(1 << 24, 1024), SpreadMethod::Subproblem,
                                             MemoryCap(3 * 8192), ThreadCount(16));
  EXPECT_EQ(capped.threads, 4);
  EXPECT_THAT(capped, HasOutcome("ThreadCount", Status::clamped));
  EXPECT_FAILS(MemoryCap(-1), "MemoryCap", "-1");
}

TEST(HostScatterPlans, DeterministicOverrulesTheMethodOnlyWhereSumsRound) {
  LaunchRequest request = scatter_of(1 << 24, 1000);
  LaunchPlan const reals = on_sixteen_cores(request, SpreadMethod::Atomic, Deterministic{});
  EXPECT_EQ(reals.scatter.method, SpreadMethod::OutputDriven);
  EXPECT_THAT(reals, HasOutcome("SpreadMethod", Status::ignored));
  request.scatter.rounds = false;
  EXPECT_THAT(on_sixteen_cores(request, SpreadMethod::Atomic, Deterministic{}),
              HonoursEveryProperty());
}

constexpr std::int64_t grid_values = std::int64_t{4} << 21;

/// Of 16 million particles that each add 108 values, once some have been counted.
LaunchPlan after_counting(int threads, double far_share, auto const&... hints) {
  LaunchRequest request = scatter_of(1 << 24, grid_values);
  (hints.apply(request), ...);
  return detail::plan_host_scatter("OpenMP", threads, request, detail::CacheSizes{},
                                   {.items = 16, .additions = 108, .far_share = far_share});
}

TEST(HostScatterPlans, CostlyItemsGetAllThreads) {
  for (int const threads : {4, 16}) {
    LaunchPlan const ordered = after_counting(threads, 0.002);
    EXPECT_EQ(ordered.threads, threads);
    EXPECT_EQ(ordered.scatter.method, SpreadMethod::Subproblem);
    EXPECT_EQ(after_counting(threads, 0.1).threads, threads);
  }
  EXPECT_GT(after_counting(16, 0.002).scatter.pages, 0);
  EXPECT_LT(after_counting(16, 0.002).temporary_bytes, 20 << 20);
  EXPECT_EQ(after_counting(16, 0.1).scatter.method, SpreadMethod::OutputDriven);
  EXPECT_EQ(after_counting(16, 0.002, Deterministic{}).scatter.method, SpreadMethod::OutputDriven);
}

TEST(HostScatterPlans, StatedAdditionsSettleThePlanForASmallTarget) {
  LaunchPlan const assumed = on_sixteen_cores(scatter_of(2000, 1000));
  EXPECT_TRUE(assumed.scatter.provisional);
  EXPECT_THAT(::testing::PrintToString(assumed),
              ::testing::HasSubstr("1.0 an item, assumed\n  provisional"));

  LaunchPlan const stated = on_sixteen_cores(scatter_of(2000, 1000), AdditionsPerItem{1000});
  EXPECT_FALSE(stated.scatter.provisional);
  EXPECT_EQ(stated.threads, 16);
  EXPECT_THAT(stated, HasOutcome("AdditionsPerItem", Status::honoured));
  EXPECT_THAT(::testing::PrintToString(stated), ::testing::HasSubstr("1000.0 an item, stated"));
  EXPECT_TRUE(
      on_sixteen_cores(scatter_of(2000, grid_values), AdditionsPerItem{9}).scatter.provisional);
  EXPECT_EQ(after_counting(16, 0.1, AdditionsPerItem{9}).scatter.additions, 9);
  EXPECT_FAILS(AdditionsPerItem{0}, "AdditionsPerItem", "0");
}

TEST(HostScatterPlans, NothingIsCountedWhereThatCouldChangeNothing) {
  LaunchRequest const many = scatter_of(1 << 20, 1000);
  EXPECT_FALSE(on_sixteen_cores(many, ThreadCount(1)).scatter.provisional);
  EXPECT_FALSE(on_sixteen_cores(many, ThreadCount(4), SpreadMethod::Atomic).scatter.provisional);
  EXPECT_FALSE(on_sixteen_cores(scatter_of(63, 1000)).scatter.provisional);
}

TEST(HostScatterPlans, PagesStayWithinTheCap) {
  for (std::int64_t const cap : {0, 1 << 20, 9 << 20, 12 << 20}) {
    LaunchPlan const plan = after_counting(16, 0.002, SpreadMethod::Subproblem, MemoryCap(cap));
    EXPECT_LE(plan.temporary_bytes, cap);
    EXPECT_EQ(plan.threads == 16, cap >= 9 << 20) << plan;
  }
}

TEST(GpuScatterPlans, PartsTakeNoTicketsForTeamsWithScratchOfLevel1) {
  LaunchRequest request = scatter_of(100'000, 100'000);
  request.teams = true;
  request.level1_per_team = 64;
  request.spread.method = detail::Method::output_driven;
  DeviceFacts const device = known_device("h200");
  LaunchPlan const plan = detail::plan_gpu_scatter(
      device, request, [&](LaunchRequest const& loop) { return plan_launch(device, {}, loop); });
  EXPECT_GT(plan.scatter.parts, 1);
  EXPECT_EQ(plan.chunk, 0);
  EXPECT_EQ(plan.items_per_thread, 1);
}

struct AddsNothing {
  void operator()(std::int64_t /*item*/, Scatter<double> const& /*target*/) const {}
};

/// The target is never touched.
LaunchPlan posing_as(char const* device, std::int64_t items, std::size_t size, auto const& hint) {
  std::vector<double> target(size);
  RangePolicy const range(Recording(known_device(device)), 0, items);
  return explain_scatter("adding", prefer(range, hint), AddsNothing{}, target);
}

TEST(GpuScatterPlans, AutoTakesSharedMemoryWhereItFitsAndPays) {
  auto const method = [](char const* device, std::int64_t items, std::size_t size) {
    return posing_as(device, items, size, SpreadMethod::Auto).scatter.method;
  };
  EXPECT_EQ(method("h200", 1 << 26, 20'000), SpreadMethod::Subproblem);
  EXPECT_EQ(method("mi250x", 1 << 26, 20'000), SpreadMethod::Atomic);
  EXPECT_EQ(method("h200", 1 << 26, 40'000), SpreadMethod::Atomic);
  EXPECT_EQ(method("h200", 1000, 20'000), SpreadMethod::Atomic);
}

TEST(GpuScatterPlans, DeterministicHoldsTheSumsThatFitInSharedMemory) {
  LaunchPlan const small = posing_as("h200", 1 << 24, 16, Deterministic{});
  EXPECT_EQ(small.scatter.method, SpreadMethod::Subproblem);
  EXPECT_EQ(small.scatter.held_sums, 16);
  EXPECT_EQ(small.scatter.replicas, 32);
  EXPECT_EQ(small.scatter.passes, 2);
  EXPECT_EQ(small.temporary_bytes, 16 * 28);
  EXPECT_THAT(::testing::PrintToString(small), ::testing::HasSubstr("the first 16 numbers"));

  EXPECT_EQ(posing_as("h200", 1 << 24, 20'000, Deterministic{}).scatter.held_sums, 11'622);
  EXPECT_EQ(posing_as("h200", 1 << 24, 200'000, Deterministic{}).scatter.method,
            SpreadMethod::Atomic);
  EXPECT_EQ(posing_as("h200", 1 << 20, 20'000, Deterministic{}).scatter.held_sums, 0);
  EXPECT_EQ(posing_as("h200", 100, 1000, Deterministic{}).scatter.method, SpreadMethod::Atomic);
}

TEST(GpuScatterPlans, WideValuesArePaddedWhereThereIsRoom) {
  DeviceFacts const device = known_device("h200");
  auto const plan = [&](std::size_t size) {
    LaunchRequest request{.items = 1 << 24};
    detail::describe_target<std::array<double, 8>>(size, request);
    return detail::plan_gpu_scatter(
        device, request, [&](LaunchRequest const& loop) { return plan_launch(device, {}, loop); });
  };
  EXPECT_EQ(plan(16).scatter.replica_bytes, 72);
  EXPECT_EQ(plan(16).dynamic_shared, 16 * 32 * 72);
  EXPECT_EQ(plan(3500).scatter.replica_bytes, 64);
}

TEST(GpuScatterPlans, AutoGoesByTheStatedAdditions) {
  EXPECT_EQ(posing_as("h200", 10'000, 20'000, AdditionsPerItem{15}).scatter.method,
            SpreadMethod::Atomic);
  LaunchPlan const plan = posing_as("h200", 10'000, 20'000, AdditionsPerItem{16});
  EXPECT_EQ(plan.scatter.method, SpreadMethod::Subproblem);
  EXPECT_EQ(plan.scatter.passes, 1);
  EXPECT_THAT(plan, HasOutcome("AdditionsPerItem", Status::honoured));
  EXPECT_THAT(explain(prefer(RangePolicy(Serial{}, 0, 9), AdditionsPerItem{16}), [](int /*i*/) {}),
              HasOutcome("AdditionsPerItem", Status::ignored));
}

TEST(GpuScatterPlans, AMethodThatCannotRunIsClampedOrRefused) {
  LaunchPlan const plan = posing_as("h200", 1 << 20, 40'000, SpreadMethod::Subproblem);
  EXPECT_THAT(plan, HasOutcome("SpreadMethod", Status::clamped));
  EXPECT_THAT(::testing::PrintToString(plan),
              ::testing::HasSubstr("Atomic: the target does not fit in shared memory"));
  EXPECT_EQ(posing_as("h200", 1 << 20, 40'000, SpreadMethod::OutputDriven).scatter.parts, 2);

  std::vector<double> target(40'000);
  RangePolicy const range(Recording(known_device("h200")), 0, 100);
  EXPECT_FAILS(parallel_scatter(require(range, SpreadMethod::Subproblem), AddsNothing{}, target),
               "require(SpreadMethod)", "does not fit");
  EXPECT_FAILS(parallel_for(require(range, MemoryCap(1)), [](int /*item*/) {}),
               "require(MemoryCap)", "scatters and histograms only");
}

TEST(GpuScatterPlans, AnOccupancyIsDeliveredWhateverTheTarget) {
  for (std::size_t const size : {10U, 3000U, 25'000U}) {
    for (int const percent : {25, 50, 100}) {
      EXPECT_THAT(posing_as("h200", 1 << 26, size, DesiredOccupancy{percent}),
                  ::testing::AllOf(HasOccupancy(percent), HonoursEveryProperty()));
    }
  }
}

}  // namespace
}  // namespace berth::test
