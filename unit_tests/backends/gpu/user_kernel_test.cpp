// A user's own __global__ functions on a real GPU.

#include <atomic>
#include <thread>

#include <berth/matchers.hpp>

#include "backends/gpu/census.hpp"
#include "backends/gpu/streams.hpp"
#include "support/hints.hpp"

namespace berth::test {
namespace {

using namespace matchers;
using UserKernels = OnGpu;

/// Each thread passes its number to the block's opposite one, through the last of `words` words of
/// shared memory. `Instance` gives a test a kernel whose attributes no other has touched.
template <int Instance = 0>
__global__ void mirror(int* out, int words, BlockProbe probe) {
  if (count_resident_block(probe)) return;
  extern __shared__ int numbers[];
  auto const thread = static_cast<int>(detail::Block3D::thread());
  auto const threads = static_cast<int>(detail::Block3D::size());
  auto const block =
      static_cast<int>((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x);
  numbers[words - 1 - thread] = block * threads + thread;
  __syncthreads();
  out[block * threads + thread] = numbers[words - threads + thread];
}

__global__ void count_visits(int* visits, int n) {
  auto const stride = static_cast<int>(gridDim.x * blockDim.x);
  for (auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); i < n; i += stride) {
    visits[i] += 1;
  }
}

std::vector<int> mirrored(int blocks, int threads) {
  std::vector<int> expected;
  expected.reserve(static_cast<std::size_t>(blocks) * static_cast<std::size_t>(threads));
  for (int i = 0; i < blocks * threads; ++i) {
    expected.push_back(i / threads * threads + threads - 1 - i % threads);
  }
  return expected;
}

auto over_items(Gpu const& gpu, int n) {
  auto const shape = [n](int threads) { return KernelShape((n + threads - 1) / threads, threads); };
  return GridPolicy(gpu, shape, 256).with_grid_stride();
}

TEST_F(UserKernels, HaveThePlannedBlocksAtEveryPercent) {
  Gpu const gpu;
  BlockCounter counter(gpu);
  Dim3 const grid(2 * gpu.facts().max_blocks, gpu.facts().multiprocessors);
  for (auto const& [block, bytes] :
       {std::pair(Dim3(16, 4), 1000), std::pair(Dim3(32, 8), 5000), std::pair(Dim3(32, 32), 60'000),
        std::pair(Dim3(5, 5, 5), 0)}) {
    for (int percent = 1; percent <= 100; ++percent) {
      auto const policy = prefer(GridPolicy(gpu, grid, block, bytes), DesiredOccupancy{percent});
      LaunchPlan const plan = explain_kernel(policy, mirror<>, nullptr, 0, counter.probe());
      launch_kernel(policy, mirror<>, nullptr, 0, counter.probe());
      ASSERT_EQ(counter.resident_blocks(), plan.resident_blocks) << plan;
      if (gpu.facts().measured) {
        double const step = plan.occupancy() / plan.resident_blocks;
        ASSERT_NEAR(plan.occupancy(), std::max<double>(percent, step), step / 2) << plan;
      }
    }
  }
}

TEST_F(UserKernels, KeepTheirShapeAndSharedMemoryUnderAnyHint) {
  Gpu const gpu;
  Buffer<int, Gpu> out(gpu, 3 * 4 * 5 * 96);
  for (int const words : {96, 13'000, gpu.max_scratch() / 4}) {
    GridPolicy const grid(gpu, dim3(3, 4, 5), dim3(8, 4, 3), 4 * words);
    for (int const percent : {1, 30, 100}) {
      out.zero();
      launch_kernel(prefer(grid, DesiredOccupancy{percent}, BlockSize{64}), mirror<>, out.data(),
                    words, {});
      EXPECT_EQ(out.to_host(), mirrored(60, 96)) << words << " words at " << percent << "%";
    }
  }
}

TEST_F(UserKernels, AreNamedAfterTheirFunction) {
  Gpu const gpu;
  ScopedHints const rules("*count_visits: block_size=64");
  LaunchPlan const plan = explain_kernel(over_items(gpu, 1000), count_visits, nullptr, 0);
  EXPECT_EQ(plan.name(), "berth::test::count_visits");
  EXPECT_THAT(plan, testing::AllOf(HasBlockSize(64), HasGridSize(16)));
}

TEST_F(UserKernels, LearnAndTuneWithoutChangingTheResult) {
  Gpu const gpu;
  constexpr int n = 5'000'001;
  constexpr int launches = 600;
  Buffer<int, Gpu> visits(gpu, n);
  TuneOptions const options{.reset = [&] { visits.zero(); },
                            .validate = [&] { return visits.to_host() == std::vector(n, 1); },
                            .measure = {.budget_seconds = 2}};
  Tuning const best =
      tune_kernel.with(options)("visits", over_items(gpu, n), count_visits, visits.data(), n);
  EXPECT_GT(best.report().trials.size(), 5U);
  for (Trial const& trial : best.report().trials) EXPECT_NE(trial.status, TrialStatus::invalid);
  Tuning const again =
      tune_kernel.with(options)("visits", over_items(gpu, n), count_visits, visits.data(), n);
  EXPECT_TRUE(again.report().from_cache || !again.report().warnings.empty());

  for (int i = 0; i < launches; ++i) {
    launch_kernel("learns", prefer(over_items(gpu, n), Tuned{}), count_visits, visits.data(), n);
    gpu.fence();
  }
  EXPECT_EQ(visits.to_host(), std::vector(n, launches));
}

TEST_F(UserKernels, KeepTheirHintInAGraph) {
  auto const stream = new_stream();
  Gpu const gpu(stream.get());
  BlockCounter counter(gpu);
  auto const policy = prefer(GridPolicy(gpu, 10'000, 256, 60'000), DesiredOccupancy{25});
  auto const graph =
      capture(stream.get(), [&] { launch_kernel(policy, mirror<1>, nullptr, 0, counter.probe()); });
  launch_kernel(prefer(policy, DesiredOccupancy{1}), mirror<1>, nullptr, 0, counter.probe());
  EXPECT_EQ(counter.resident_blocks(), 1);
  check(GPU_API(GraphLaunch)(graph.get(), stream.get()));
  EXPECT_EQ(counter.resident_blocks(),
            explain_kernel(policy, mirror<1>, nullptr, 0, {}).resident_blocks);
}

TEST_F(UserKernels, LaunchFromSeveralThreads) {
  Gpu const gpu;
  std::atomic<int> failures = 0;
  Buffer<int, Gpu> out(gpu, 4 * 64);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int each = 0; each < 4; ++each) {
    threads.emplace_back([&, each] {
      int const words = 4000 + each * 4000;
      for (int i = 0; i < 500; ++i) {
        try {
          launch_kernel(prefer(GridPolicy(gpu, 1, 64, 4 * words), DesiredOccupancy{1 + i % 9}),
                        mirror<2>, out.data() + std::ptrdiff_t{each} * 64, words, {});
        } catch (Error const&) {
          ++failures;
        }
      }
    });
  }
  threads.clear();
  EXPECT_EQ(failures, 0);
  EXPECT_EQ(out.to_host().back(), 0);
  EXPECT_EQ(out.to_host().front(), 63);
}

void on_the_host(int /*n*/) {}

TEST_F(UserKernels, ThatCannotLaunchSayWhy) {
  Gpu const gpu;
  EXPECT_FAILS(launch_kernel("big", GridPolicy(gpu, 1, {64, 64}), count_visits, nullptr, 0),
               "launch 'big'", "at most 1024");
  EXPECT_FAILS(launch_kernel("host", GridPolicy(gpu, 1, 1), on_the_host, 0), "launch 'host'");
  EXPECT_EQ(GPU_API(GetLastError)(), GPU_API(Success));
}

TEST_F(UserKernels, AHintLeavesNothingBehind) {
  Gpu const gpu;
  BlockCounter counter(gpu);
  auto const plain = [&] {
    mirror<3><<<10'000, 128, 4000>>>(nullptr, 0, counter.probe());
    check(GPU_API(GetLastError)());
    return counter.resident_blocks();
  };
  int const before = plain();
  for (int const bytes : {4000, 60'000}) {
    launch_kernel(prefer(GridPolicy(gpu, 10'000, 128, bytes), DesiredOccupancy{1}), mirror<3>,
                  nullptr, 0, counter.probe());
    EXPECT_LT(counter.resident_blocks(), before);
    EXPECT_EQ(plain(), before);
  }
}

#if BERTH_APPS_CUDA

TEST_F(UserKernels, TheUsersAttributesStayAndCanStillBeSet) {
  Gpu const gpu;
  BlockCounter counter(gpu);
  auto const hinted = prefer(GridPolicy(gpu, 10'000, 128, 512), DesiredOccupancy{1});
  for (auto const& [limit, carveout] :
       {std::pair(512, 100), std::pair(60'000, 50), std::pair(600, 0)}) {
    check(cudaFuncSetAttribute(mirror<4>, cudaFuncAttributeMaxDynamicSharedMemorySize, limit));
    check(
        cudaFuncSetAttribute(mirror<4>, cudaFuncAttributePreferredSharedMemoryCarveout, carveout));
    auto const plain = [&, bytes = static_cast<std::size_t>(limit)] {
      mirror<4><<<10'000, 128, bytes>>>(nullptr, 0, counter.probe());
      check(cudaGetLastError());
      return counter.resident_blocks();
    };
    int const before = plain();
    launch_kernel(hinted, mirror<4>, nullptr, 0, counter.probe());
    EXPECT_EQ(counter.resident_blocks(), 1);

    cudaFuncAttributes after{};
    check(cudaFuncGetAttributes(&after, mirror<4>));
    EXPECT_EQ(after.maxDynamicSharedSizeBytes, limit);
    EXPECT_EQ(after.preferredShmemCarveout, carveout);
    EXPECT_EQ(plain(), before);
    launch_kernel(GridPolicy(gpu, 10'000, 128, limit), mirror<4>, nullptr, 0, counter.probe());
    EXPECT_EQ(counter.resident_blocks(), before);
  }
}

TEST_F(UserKernels, RunningOutLeavesTheUsersErrorPending) {
  Gpu const gpu;
  BlockCounter counter(gpu);
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, std::size_t{1} << 50), cudaErrorMemoryAllocation);
  launch_kernel(GridPolicy(gpu, 1, 32, 60'000), mirror<5>, nullptr, 0, counter.probe());
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
}

#endif

}  // namespace
}  // namespace berth::test
