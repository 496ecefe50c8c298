// The allocation cache behind CUDA's allocator, in a program that links Berth::intercept.

#include <stdexcept>

#include <berth/backends/cuda/driver.hpp>

#include "backends/gpu/streams.hpp"
#include "support/hints.hpp"
#include "tools/intercept/launches.hpp"

namespace berth::test {
namespace {

using detail::cuda_driver::allocation_at;

constexpr std::size_t large = std::size_t{1} << 20;

/// Tells which of the driver's allocations a View has.
std::uint64_t allocation_of(Ints const& view) {
  auto const id = allocation_at(view.data());
  if (!id) throw std::runtime_error("the driver knows no allocation for " + view.label());
  return *id;
}

std::uint64_t allocation_of_a_temporary() {
  return allocation_of(Ints("temporary", large));
}

class CudaMalloc : public WithKokkos {
 protected:
  void SetUp() override {
    WithKokkos::SetUp();
    if (BERTH_TEST_SHARED_KOKKOS) GTEST_SKIP() << "a shared Kokkos calls CUDA's allocator itself";
  }
};

TEST_F(CudaMalloc, AViewTakesTheMemoryOfAnEarlierOneAndIsZeroed) {
  std::uint64_t first = 0;
  {
    Ints const view("first", large);
    Kokkos::deep_copy(view, 7);
    first = allocation_of(view);
  }
  Ints const second("second", large - 100);
  EXPECT_EQ(allocation_of(second), first);
  EXPECT_THAT(values_of(second), ::testing::Each(0));
}

TEST_F(CudaMalloc, TheHintKokkosTurnsTheCacheOff) {
  ScopedHints const hints("kokkos");
  std::uint64_t const first = allocation_of_a_temporary();
  EXPECT_NE(allocation_of_a_temporary(), first);
}

__global__ void set_late(int* flag) {
  for (auto const start = clock64(); clock64() - start < 50'000'000;) {
  }
  *flag = 1;
}

TEST_F(CudaMalloc, AFreeStillWaitsForEveryStream) {
  auto const stream = new_stream();
  auto const flag = new_pinned(1);
  for (int turn = 0; turn < 3; ++turn) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, large));
    *flag = 0;
    set_late<<<1, 1, 0, stream.get()>>>(flag.get());
    check(cudaFree(memory));
    EXPECT_EQ(*flag, 1);
    EXPECT_TRUE(allocation_at(memory).has_value()) << "the cache did not keep it";
  }
}

TEST_F(CudaMalloc, AFreeLeavesARelaxedCaptureAndAPendingErrorAlone) {
  auto const stream = new_stream();
  void* memory = nullptr;
  check(cudaMalloc(&memory, large));
  check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeRelaxed));
  ASSERT_EQ(cudaSetDevice(-1), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaFree(memory), cudaSuccess);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(stream.get(), &graph), cudaSuccess);
  check(cudaGraphDestroy(graph));
}

TEST_F(CudaMalloc, AFailedAllocationEmptiesTheCacheAndIsReported) {
  std::uint64_t const first = allocation_of_a_temporary();
  void* memory = nullptr;
  EXPECT_EQ(cudaMalloc(&memory, std::size_t{1} << 50), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
  EXPECT_NE(allocation_of_a_temporary(), first);
}

}  // namespace
}  // namespace berth::test
