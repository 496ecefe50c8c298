// Launches on streams, from several threads, and in graphs.

#include "backends/gpu/streams.hpp"

#include <barrier>
#include <cstdlib>
#include <thread>

#include "backends/gpu/census.hpp"
#include "support/allocations.hpp"
#include "support/visits.hpp"

namespace berth::test {
namespace {

using Streams = OnGpu;
using StreamOccupancy = OnGpu;

constexpr int items = 300'007;

/// So few blocks that several such launches run side by side, each taking many tickets.
auto with_tickets(Gpu const& space) {
  return prefer(RangePolicy(space, 0, items), Schedule{Dynamic{32}}, DesiredOccupancy{3});
}

__global__ void count_threads_by_dimension(unsigned* counts) {
  if (threadIdx.y == 0 && threadIdx.z == 0 && blockIdx.y == 0 && blockIdx.z == 0) {
    atomicAdd(counts, 1U);
  }
  atomicMax(counts + 1, blockIdx.y * blockDim.y + threadIdx.y + 1);
  atomicMax(counts + 2, blockIdx.z * blockDim.z + threadIdx.z + 1);
}

TEST_F(Streams, TheRuntimeTableLaunchesInThreeDimensions) {
  Gpu const gpu;
  Buffer<unsigned, Gpu> counts(gpu, std::vector<unsigned>(3));
  unsigned* data = counts.data();
  void* argument = static_cast<void*>(&data);
  Gpu::launcher().with_runtime(gpu.device(), [&](detail::GpuRuntime& runtime) {
    runtime.launch(reinterpret_cast<void const*>(&count_threads_by_dimension),
                   {.grid = {2, 3, 5}, .block = {8, 4, 2}}, &argument, gpu.queue().stream);
  });
  EXPECT_THAT(counts.to_host(), ::testing::ElementsAre(16U, 12U, 10U));
}

/// Exits with 0 if a kernel runs in a thread that has no context yet, and after a reset.
[[noreturn]] void launch_in_new_contexts() {
  bool right = true;
  for (int turn = 0; turn < 3; ++turn) {
    {
      Visits visits(Gpu(), 1000);
      auto const visit = [&] { parallel_for(RangePolicy(Gpu(), 0, 1000), visits.tally()); };
      visit();
      std::thread(visit).join();
      right = right && visits.each(2);
    }
    check(GPU_API(DeviceReset)());
  }
  std::_Exit(right ? 0 : 1);
}

TEST_F(Streams, ALoopRunsInANewThreadAndAfterAResetOfTheDevice) {
  ::testing::GTEST_FLAG(death_test_style) = "threadsafe";
  EXPECT_EXIT(launch_in_new_contexts(), ::testing::ExitedWithCode(0), "");
}

TEST_F(Streams, AGraphCanBeReplayedBesideTheStreamItWasCapturedOn) {
  auto const first = new_stream();
  auto const second = new_stream();
  Visits replayed(Gpu(second.get()), items);
  Visits direct(Gpu(first.get()), items);
  // The process's first launch of this kernel, and its first dynamic one, are inside the capture.
  auto const graph =
      capture(first.get(), [&] { parallel_for(with_tickets(Gpu(first.get())), replayed.tally()); });
  EXPECT_TRUE(replayed.each(0));
  for (int i = 0; i < 20; ++i) {
    check(GPU_API(GraphLaunch)(graph.get(), second.get()));
    parallel_for(with_tickets(Gpu(first.get())), direct.tally());
  }
  EXPECT_TRUE(replayed.each(20));
  EXPECT_TRUE(direct.each(20));
}

TEST_F(Streams, DynamicLaunchesFromSeveralThreadsKeepApart) {
  auto const launch_many = [](NativeStream stream) {
    Gpu const space(stream);
    Visits visits(space, items);
    for (int i = 0; i < 20; ++i) parallel_for(with_tickets(space), visits.tally());
    EXPECT_TRUE(visits.each(20));
  };
  auto const own = new_stream();
  // One handle is a different stream in each thread, and one is the same in all.
  std::vector<std::jthread> threads;
  for (auto* const stream :
       {own.get(), own.get(), GPU_API(StreamPerThread), GPU_API(StreamPerThread), NativeStream{}}) {
    threads.emplace_back(launch_many, stream);
  }
}

struct TallyTeam {
  Tally tally;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    if (member.team_rank() == 0) tally(member.league_rank());
  }
};

TEST_F(Streams, BlocksTakeManyTicketsForALargeLeague) {
  Gpu const space = Gpu::on_device(Gpu::device_count() - 1);
  Visits visits(space, 20'011);
  for (int const chunk : {1, 3, 1}) {
    parallel_for(
        prefer(TeamPolicy(space, 20'011, 64), Schedule{Dynamic{chunk}}, DesiredOccupancy{6}),
        TallyTeam{visits.tally()});
  }
  EXPECT_TRUE(visits.each(3));
}

TEST_F(Streams, ARepeatedLaunchAllocatesNothing) {
  Gpu const space;
  Visits visits(space, items);
  auto const launch = [&] {
    parallel_for("a label too long for a string's own storage",
                 require(with_tickets(Gpu{}), BlockSize{64}), visits.tally());
  };
  launch();
  EXPECT_EQ(allocations_during(launch), 0U);
  EXPECT_TRUE(visits.each(2));
}

TEST_F(StreamOccupancy, EachNodeOfAGraphKeepsItsHint) {
  auto const stream = new_stream();
  Gpu const space(stream.get());
  auto const policy = [&](int percent) {
    return prefer(RangePolicy(space, 0, filling(space)), DesiredOccupancy{percent});
  };
  std::vector<Census> censuses;
  std::vector const percents{25, 75, 10, 40};
  censuses.reserve(percents.size());
  for (std::size_t i = 0; i < percents.size(); ++i) censuses.emplace_back(space);

  auto const graph = capture(stream.get(), [&] {
    for (std::size_t i = 0; i < percents.size(); ++i) {
      parallel_for(policy(percents[i]), CountBlocks<>{censuses[i].counts()});
    }
  });
  for (int replay = 0; replay < 2; ++replay) {
    check(GPU_API(GraphLaunch)(graph.get(), stream.get()));
    for (std::size_t i = 0; i < percents.size(); ++i) {
      EXPECT_EQ(censuses[i].take(), explain(policy(percents[i]), CountBlocks<>{}).resident_blocks)
          << percents[i];
    }
  }
}

TEST_F(StreamOccupancy, TwoThreadsLaunchingOneKernelEachGetTheirHint) {
  // The threads launch at the same moment, on one stream, so that each kernel runs alone.
  std::barrier together(2);
  auto const launch_many = [&](int percent) {
    Gpu const space;
    Census census(space);
    auto const policy = prefer(RangePolicy(space, 0, filling(space)), DesiredOccupancy{percent});
    CountBlocks<> const functor{census.counts()};
    for (int i = 0; i < 50; ++i) {
      together.arrive_and_wait();
      parallel_for(policy, functor);
      EXPECT_EQ(census.take(), explain(policy, functor).resident_blocks) << percent;
    }
  };
  std::jthread const other(launch_many, 25);
  launch_many(75);
}

}  // namespace
}  // namespace berth::test
