// An overlapped launch sees all that came before it on its stream, whatever that was. Each step
// adds 1 to what the step before wrote at the far end of an array, which that step writes last.

#include "backends/gpu/census.hpp"
#include "backends/gpu/streams.hpp"

namespace berth::test {
namespace {

constexpr int array_size = 1 << 19;

struct Step {
  int const* __restrict__ from;
  int* __restrict__ to;

  __device__ void operator()(int i) const {
#if defined(__CUDA_ARCH__)
    int const value = __ldg(from + array_size - 1 - i);  // The kind that a compiler may move up.
#else
    int const value = from[array_size - 1 - i];
#endif
    if (i == array_size - 1) detail::Vendor::linger(20'000);
    to[i] = value + 1;
  }
  __device__ void operator()(int i, int& count) const {
    (*this)(i);
    ++count;
  }
  __device__ void operator()(int i, int& count, bool final) const {
    if (final) (*this)(i);
    ++count;
  }
};

struct Idle {
  __device__ void operator()(int /*i*/) const {}
};

/// Another library's kernel, which may let the next one start at once.
__global__ void foreign_step(Step const step, [[maybe_unused]] bool lets_next_start) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if (lets_next_start) cudaTriggerProgrammaticLaunchCompletion();
#endif
  step(static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x));
}

class Overlapping : public OnGpu {
 protected:
  /// Queues steps of each kind, and returns how many. They end in `even`.
  static int queue_steps(NativeStream stream, int* even, int* odd, int* count) {
    RangePolicy const range(Gpu(stream), 0, array_size);
    Step const there{even, odd};
    Step const back{odd, even};
    auto const foreign = [&](bool lets_next_start) {
      foreign_step<<<array_size / 256, 256, 0, stream>>>(there, lets_next_start);
      check(GPU_API(GetLastError)());
    };
    parallel_for(range, there);
    parallel_for(prefer(range, ItemsPerThread{4}), back);
    foreign(false);
    parallel_reduce(range, back, count);
    foreign(true);
    parallel_for(RangePolicy(Gpu(stream), 0, 1), Idle{});
    parallel_scan(range, back, count);
    check(
        GPU_API(MemcpyAsync)(odd, even, array_size * sizeof(int), GPU_API(MemcpyDefault), stream));
    parallel_for(prefer(range, Schedule{Dynamic{}}), back);
    return 7;
  }

  static std::vector<int> zeros() { return std::vector<int>(array_size); }
};

TEST_F(Overlapping, KeepsTheOrderAfterKernelsAndCopies) {
  auto const own = new_stream();
  for (auto* const stream : {own.get(), NativeStream{}}) {
    Gpu const gpu(stream);
    Buffer<int, Gpu> even(gpu, zeros());
    Buffer<int, Gpu> odd(gpu, zeros());
    Buffer<int, Gpu> count(gpu, 1);
    int steps = 0;
    while (steps < 300) steps += queue_steps(stream, even.data(), odd.data(), count.data());
    EXPECT_EQ(std::ranges::count(even.to_host(), steps), array_size);
  }
}

TEST_F(Overlapping, KeepsTheOrderInAGraph) {
  auto const stream = new_stream();
  Gpu const gpu(stream.get());
  Buffer<int, Gpu> even(gpu, zeros());
  Buffer<int, Gpu> odd(gpu, zeros());
  Buffer<int, Gpu> count(gpu, 1);
  int steps = 0;
  auto const graph = capture(stream.get(), [&] {
    steps = queue_steps(stream.get(), even.data(), odd.data(), count.data());
  });
  for (int i = 0; i < 40; ++i) check(GPU_API(GraphLaunch)(graph.get(), stream.get()));
  EXPECT_EQ(std::ranges::count(even.to_host(), 40 * steps), array_size);
}

TEST_F(Overlapping, WaitsForTheEventsOfOtherStreams) {
  std::array const streams{new_stream(), new_stream()};
  Gpu const gpu(streams[0].get());
  Buffer<int, Gpu> even(gpu, zeros());
  Buffer<int, Gpu> odd(gpu, zeros());
  GPU_API(Event_t) done = nullptr;
  check(GPU_API(EventCreateWithFlags)(&done, GPU_API(EventDisableTiming)));
  for (std::size_t step = 0; step < 200; ++step) {
    auto* const stream = streams.at(step % 2).get();
    parallel_for(RangePolicy(Gpu(stream), 0, array_size),
                 step % 2 == 0 ? Step{even.data(), odd.data()} : Step{odd.data(), even.data()});
    check(GPU_API(EventRecord)(done, stream));
    check(GPU_API(StreamWaitEvent)(streams.at(1 - step % 2).get(), done, 0));
  }
  EXPECT_EQ(std::ranges::count(even.to_host(), 200), array_size);
  check(GPU_API(EventDestroy)(done));
}

TEST_F(Overlapping, ALoopWithAThreadForEachItemHasAKernelOfItsOwn) {
  RangePolicy const range(Gpu{}, 0, array_size);
  EXPECT_EQ(explain(range, Step{}).variant, "one_item");
  EXPECT_EQ(explain(prefer(range, ItemsPerThread{2}), Step{}).variant, "");
  EXPECT_EQ(explain(prefer(range, Schedule{Dynamic{}}), Step{}).variant, "");
  EXPECT_GT(explain(RangePolicy(Gpu{}, 0, 1 << 30), Idle{}).items_per_thread, 1);
}

}  // namespace
}  // namespace berth::test
