// Berth in a GPU program that it does not control.

#include <thread>

#include "backends/gpu/census.hpp"
#include "backends/gpu/streams.hpp"
#include "backends/guest/library.hpp"
#include "backends/guest/plugin.hpp"
#include "support/visits.hpp"

namespace berth::test {
namespace {

using GpuGuest = OnGpu;

struct AddOneAt {
  int index;

  BERTH_FUNCTION void operator()(int /*i*/, Scatter<double> const& target) const {
    target.add(index, 1);
  }
};

#if defined(BERTH_TEST_GUEST_ON_GPU)

TEST_F(GpuGuest, TheProgramsFenceReportsAFaultFromAnyLibrary) {
  auto const stream = new_stream();
  Gpu const space(stream.get());
  Buffer<int, Gpu> target(space, 4);
  library_scatter_astray(stream.get(), target.data());
  EXPECT_FAILS(space.fence(), "launch 'astray'", "index 5 is out of range");

  // The plugin is closed before the fence.
  Plugin().find<decltype(library_scatter_astray)>("library_scatter_astray")(stream.get(),
                                                                            target.data());
  EXPECT_FAILS(space.fence(), "launch 'astray'", "index 5 is out of range");
  EXPECT_NO_THROW(space.fence());
}

#endif

TEST_F(GpuGuest, AFaultBelongsToItsStream) {
  auto const first = new_stream();
  auto const second = new_stream();
  Gpu const a(first.get());
  Gpu const b(second.get());
  Buffer<double, Gpu> target(a, 4);
  a.fence();

  parallel_scatter("on a", RangePolicy(a, 0, 1), AddOneAt{7}, target);
  check(GPU_API(DeviceSynchronize)());
  std::thread([&] { EXPECT_NO_THROW(b.fence()); }).join();
  EXPECT_NO_THROW(Gpu().fence());
  parallel_scatter("on b", RangePolicy(b, 0, 1), AddOneAt{8}, target);
  EXPECT_FAILS(b.fence(), "'on b'", "index 8");
  EXPECT_FAILS(a.fence(), "'on a'", "index 7");

  auto const graph = capture(first.get(), [&] {
    parallel_scatter("replayed", RangePolicy(a, 0, 1), AddOneAt{9}, target);
  });
  check(GPU_API(GraphLaunch)(graph.get(), second.get()));
  EXPECT_FAILS(b.fence(), "'replayed'", "index 9");
}

TEST_F(GpuGuest, AGrowingDeterministicScatterHoldsAboutWhatItNeeds) {
  Gpu const space;
  Buffer<double, Gpu> target(space, 8'000'000);
  auto const policy = require(RangePolicy(space, 0, 1), Deterministic{});
  auto const free_bytes = [&] {
    space.fence();
    std::size_t free = 0;
    std::size_t total = 0;
    check(GPU_API(MemGetInfo)(&free, &total));
    return static_cast<std::int64_t>(free);
  };
  parallel_scatter(policy, AddOneAt{0}, target.span().first(1));
  std::int64_t const before = free_bytes();
  double steps = 1;
  for (std::size_t size = 100'000; size <= target.size(); size += size / 50, ++steps) {
    parallel_scatter(policy, AddOneAt{0}, target.span().first(size));
  }
  EXPECT_LT(before - free_bytes(),
            2 * explain_scatter(policy, AddOneAt{0}, target.span()).temporary_bytes);
  EXPECT_EQ(target.to_host().front(), steps);
}

TEST_F(GpuGuest, StreamsComeAndGo) {
  Gpu const lasting;
  Visits visits(lasting, 50'000);
  lasting.fence();
  constexpr int streams = 400;
  for (int i = 0; i < streams; ++i) {
    auto const stream = new_stream();  // It is destroyed while its kernel may still run.
    parallel_for(prefer(RangePolicy(Gpu(stream.get()), 0, 50'000), Schedule{Dynamic{32}},
                        DesiredOccupancy{3}),
                 visits.tally());
  }
  check(GPU_API(DeviceSynchronize)());
  EXPECT_TRUE(visits.each(streams));
}

// A machine with one GPU never asks.
TEST_F(GpuGuest, TheRuntimeKnowsAStreamsDevice) {
  int const last = Gpu::device_count() - 1;
  Gpu::launcher().with_runtime(last, [&](detail::GpuRuntime& runtime) {
    auto const stream = new_stream();
    EXPECT_EQ(runtime.device_of(stream.get()), last);
    EXPECT_EQ(runtime.device_of(nullptr), last);
    EXPECT_EQ(runtime.device_of(GPU_API(StreamPerThread)), last);
  });
}

#if defined(__CUDACC__)  // On AMD's GPUs before HIP 7, every call replaces the last error.

struct CountOnce {
  BERTH_FUNCTION void operator()(int /*i*/, int& count) const { ++count; }
  BERTH_FUNCTION void operator()(int /*i*/, int& count, bool /*final*/) const { ++count; }
};

TEST_F(GpuGuest, TheUsersErrorFromRunningOutStaysPending) {
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, std::size_t{1} << 50), cudaErrorMemoryAllocation);
  Gpu const space;
  auto const policy = prefer(RangePolicy(space, 0, 100'000), DesiredOccupancy{25});
  for (int launch = 0; launch < 2; ++launch) {
    int count = 0;
    int total = 0;
    Buffer<double, Gpu> target(space, 1);
    parallel_reduce(policy, CountOnce{}, count);
    parallel_scan(prefer(policy, Tuned{}), CountOnce{}, total);
    parallel_scatter(policy, AddOneAt{0}, target);
    EXPECT_EQ(count, 100'000);
    EXPECT_EQ(total, 100'000);
    EXPECT_EQ(target.to_host().front(), 100'000);
  }
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
}

#endif

}  // namespace
}  // namespace berth::test
