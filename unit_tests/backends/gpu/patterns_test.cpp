// Reductions and scans on a real GPU: occupancy, streams, graphs and temporary memory.

#include <thread>
#include <vector>

#include "backends/gpu/census.hpp"
#include "backends/gpu/streams.hpp"
#include "support/allocations.hpp"

namespace berth::test {
namespace {

using PatternOccupancy = OnGpu;
using PatternStreams = OnGpu;
using PatternMemory = OnGpu;

/// Counts each block once: at the first of its items, while its value is still 0.
template <int Values>
struct CountWhileSumming {
  CountBlocks<Values> count;

  template <class Item>
  __device__ void operator()(Item const& /*item*/, int& sum) const {
    if (sum++ == 0) count();
  }

  __device__ void operator()(int /*i*/, int& sum, bool final) const {
    if (!final && ++sum > 0) count();
  }
};

template <int Values>
void expect_patterns_at_every_percent() {
  Gpu const space;
  Census census(space);
  CountWhileSumming<Values> const functor{{census.counts()}};
  int sum = 0;
  auto const expect = [&](MeasuredOccupancy const& probed) {
    int const counted = census.take();
    LaunchPlan const& plan = probed.plan;
    EXPECT_EQ(probed.resident_blocks, plan.resident_blocks) << plan;
    EXPECT_EQ(counted, plan.resident_blocks) << plan;
    if (plan.request.team_size == 0 && plan.outcomes[0].status == Status::honoured) {
      EXPECT_NEAR(plan.occupancy(), plan.request.occupancy_percent.value_or(-99),
                  200.0 / plan.max_warps)
          << plan;
    }
  };
  int const league = 2 * space.facts().multiprocessors * space.facts().max_blocks;
  for (int percent = 1; percent <= 100; ++percent) {
    auto const reduce = [&](auto const& policy) {
      parallel_reduce(prefer(policy, DesiredOccupancy{percent}), functor, sum);
      expect(measure_occupancy_reduce(prefer(policy, DesiredOccupancy{percent}), functor, sum));
    };
    reduce(RangePolicy(space, 0, 8 * filling(space)));
    reduce(TeamPolicy(space, league, AUTO));
    reduce(TeamPolicy(space, league, 256).set_scratch_size(0, PerTeam(4096)));

    // Few items a thread keep it quick. The probe alone measures the default, whose tiles are
    // larger.
    auto const range = prefer(RangePolicy(space, 0, 2 * filling(space)), DesiredOccupancy{percent});
    parallel_scan(prefer(range, ItemsPerThread{2}), functor, sum);
    expect(measure_occupancy_scan(prefer(range, ItemsPerThread{2}), functor, sum));
    auto const probed = measure_occupancy_scan(
        prefer(RangePolicy(space, 0, 1 << 28), DesiredOccupancy{percent}), functor, sum);
    EXPECT_EQ(probed.resident_blocks, probed.plan.resident_blocks) << probed.plan;
    ASSERT_FALSE(::testing::Test::HasFailure());
  }
}

TEST_F(PatternOccupancy, OfALightKernelAtEveryPercent) {
  expect_patterns_at_every_percent<0>();
}

TEST_F(PatternOccupancy, OfAHeavyKernelAtEveryPercent) {
  expect_patterns_at_every_percent<70>();
}

constexpr int length = 2'000'003;

/// Counts by `step`, and checks each prefix.
struct Count {
  int step;
  int* wrong = nullptr;

  __device__ void operator()(int /*i*/, int& sum) const { sum += step; }
  __device__ void operator()(int i, int& sum, bool final) const {
    if (final && sum != i * step) *wrong = 1;
    sum += step;
  }
};

/// Keeps a stream busy until the host opens it, or for some seconds.
__global__ void gate(int const volatile* open) {
  for (int naps = 0; *open == 0 && naps < 50'000; ++naps) detail::Vendor::linger(100'000);
}

TEST_F(PatternStreams, AResultOnTheDeviceDoesNotWaitAndOneOnTheHostDoes) {
  auto const stream = new_stream();
  Gpu const space(stream.get());
  RangePolicy const range(space, 0, length);
  Buffer<int, Gpu> far(space, 3);
  auto const launch = [&](int step) {
    parallel_reduce(range, Count{step}, far.data());
    parallel_scan(range, Count{step, far.data() + 2}, far.data() + 1);
  };
  launch(1);
  auto const owner = new_pinned(2);
  int* const pinned = owner.get();
  pinned[0] = 0;
  gate<<<1, 1, 0, stream.get()>>>(pinned);
  launch(2);
  EXPECT_EQ(GPU_API(StreamQuery)(stream.get()), GPU_API(ErrorNotReady));
  pinned[0] = 1;
  parallel_reduce(range, Count{3}, pinned + 1);
  EXPECT_EQ(pinned[1], 3 * length);
  EXPECT_THAT(far.to_host(), ::testing::ElementsAre(2 * length, 2 * length, 0));
}

TEST_F(PatternStreams, AGraphCanBeReplayedBesideTheStreamItWasCapturedOn) {
  auto const first = new_stream();
  auto const second = new_stream();
  Gpu const space(first.get());
  auto const range =
      prefer(RangePolicy(space, 0, length), DesiredOccupancy{10}, Schedule{Dynamic{}});
  auto const launch = [&](int step, int* results) {
    parallel_reduce(range, Count{step}, results);
    parallel_scan(range, Count{step, results + 2}, results + 1);
  };
  Buffer<int, Gpu> replayed(space, 3);
  Buffer<int, Gpu> direct(space, 3);
  auto const graph = capture(first.get(), [&] {
    launch(5, replayed.data());
    int near = 0;
    EXPECT_FAILS(parallel_reduce("sum", range, Count{1}, near), "'sum'", "cannot be captured");
  });
  EXPECT_THAT(replayed.to_host(), ::testing::Each(0));
  for (int i = 1; i <= 20; ++i) {
    check(GPU_API(MemsetAsync)(replayed.data(), 0, 2 * sizeof(int), second.get()));
    check(GPU_API(GraphLaunch)(graph.get(), second.get()));
    launch(i, direct.data());
    Gpu(second.get()).fence();
    EXPECT_THAT(replayed.to_host(), ::testing::ElementsAre(5 * length, 5 * length, 0));
    EXPECT_THAT(direct.to_host(), ::testing::ElementsAre(i * length, i * length, 0));
  }
}

TEST_F(PatternStreams, SeveralAtOnceKeepApartAndDoNotDeadlock) {
  auto const launch_many = [](NativeStream stream, int step) {
    Gpu const space(stream);
    Buffer<int, Gpu> far(space, 3);
    for (int i = 0; i < 30; ++i) {
      // Full grids crowd each other out, and small ones run side by side.
      int const size = length >> (i % 5);
      auto const range = prefer(RangePolicy(space, 0, size), DesiredOccupancy{i % 3 * 50});
      parallel_scan(range, Count{step, far.data() + 2}, far.data());
      parallel_reduce(range, Count{step}, far.data() + 1);
      int near = 0;
      if (i % 2 == 0) {
        parallel_reduce(range, Count{step}, near);
      } else {
        parallel_scan(range, Count{step, far.data() + 2}, near);
      }
      EXPECT_EQ(near, size * step);
      EXPECT_THAT(far.to_host(), ::testing::ElementsAre(near, near, 0));
    }
  };
  auto const own = new_stream();
  auto const other = new_stream();
  std::vector<std::jthread> threads;
  for (auto* const stream : {own.get(), own.get(), other.get(), GPU_API(StreamPerThread),
                             GPU_API(StreamPerThread), NativeStream{}}) {
    threads.emplace_back(launch_many, stream, static_cast<int>(threads.size()) + 1);
  }
}

TEST_F(PatternMemory, ARepeatedLaunchAllocatesNothing) {
  Buffer<int, Gpu> wrong(Gpu{}, 1);
  int sum = 0;
  int total = 0;
  auto const launch = [&] {
    parallel_reduce("sum", RangePolicy(Gpu{}, 0, length), Count{1}, sum);
    parallel_scan("scan", RangePolicy(Gpu{}, 0, length), Count{2, wrong.data()}, total);
  };
  launch();
  EXPECT_EQ(allocations_during(launch), 0U);
  EXPECT_EQ(std::pair(sum, total), std::pair(length, 2 * length));
}

struct MarkFirst {
  BERTH_FUNCTION void operator()(TeamMember const& /*member*/, double* sums) const { sums[0] += 1; }
};

TEST_F(PatternMemory, RunningOutIsAnErrorThatLeavesTheSpaceUsable) {
  Gpu const space;
  Buffer<double, Gpu> sums(space, 1 << 27);  // 1 GiB for each of 1,024 threads.
  EXPECT_FAILS(parallel_reduce("huge", TeamPolicy(space, 1, 1024), MarkFirst{}, sums), "'huge'",
               "temporary device memory failed");
  EXPECT_EQ(GPU_API(GetLastError)(), GPU_API(Success));
  std::vector<double> few(3);
  parallel_reduce(TeamPolicy(space, 2, 1024), MarkFirst{}, few);
  EXPECT_THAT(few, ::testing::ElementsAre(2048, 0, 0));
}

}  // namespace
}  // namespace berth::test
