// What only a GPU shows: occupancy, and the order of a stream.

#include "backends/kokkos/fixture.hpp"

namespace berth::test {
namespace {

using KokkosGpu = WithKokkos;

#if defined(KOKKOS_ENABLE_CUDA)

TEST_F(KokkosGpu, OccupancyIsAsPlannedForEitherKindOfHint) {
  KokkosRange<> const range(0, 1 << 22);
  std::int64_t sum = 0;
  for (int const percent : {25, 50, 75}) {
    auto const theirs =
        Kokkos::Experimental::prefer(range, Kokkos::Experimental::DesiredOccupancy(percent));
    auto const ours = require(range, DesiredOccupancy{percent});
    EXPECT_EQ(measure_occupancy(theirs, Visit{}).percent, percent);
    EXPECT_EQ(measure_occupancy(ours, Visit{}).percent, percent);
    for (auto const& measured : {measure_occupancy_reduce(theirs, AddIndices{}, sum),
                                 measure_occupancy_scan(theirs, AddIndices{}, sum)}) {
      EXPECT_EQ(measured.resident_blocks, measured.plan.resident_blocks) << measured.plan;
    }
  }
}

TEST_F(KokkosGpu, KokkossAutoOccupancyIsLearnt) {
  auto const policy = Kokkos::Experimental::prefer(
      KokkosRange<>(0, 1), Kokkos::Experimental::DesiredOccupancy(Kokkos::AUTO));
  EXPECT_TRUE(query(policy, DesiredOccupancy<>{}).value_or(DesiredOccupancy{0}).is_auto());
}

/// Appends a digit, after a wait that would let a launch on another stream overtake it.
struct AppendDigit {
  int* number;
  int digit;

  __device__ void operator()(int /*i*/) const {
    int const before = *number;
    for (long long const start = clock64(); clock64() - start < 2'000'000;) continue;
    *number = 10 * before + digit;
  }
};

TEST_F(KokkosGpu, WorkRunsInOrderOnTheInstancesStream) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  {
    Kokkos::Cuda const instance(stream);
    Kokkos::View<int, Kokkos::CudaHostPinnedSpace> const number("number");
    KokkosRange<> const one(instance, 0, 1);
    for (int digit = 1; digit < 6; digit += 2) {
      Kokkos::parallel_for(one, AppendDigit{number.data(), digit});
      parallel_for(prefer(one, DesiredOccupancy{50}), AppendDigit{number.data(), digit + 1});
    }
    instance.fence();
    EXPECT_EQ(number(), 123'456);
  }
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST_F(KokkosGpu, AScalarResultWaitsForTheInstanceEvenInManagedMemory) {
  Kokkos::View<std::int64_t, Kokkos::CudaUVMSpace> const sum("sum");
  parallel_reduce(KokkosRange<>(0, 1 << 30), AddIndices{}, sum());
  EXPECT_EQ(cudaStreamQuery(Exec().cuda_stream()), cudaSuccess);
  EXPECT_EQ(sum(), (std::int64_t{1} << 29) * ((1 << 30) - 1));
}

struct NoteTeamSize {
  Ints size{"size", 1};

  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<>::member_type const& team) const {
    size(0) = team.team_size();
  }
};

TEST_F(KokkosGpu, ATeamBeyondPreferredLaunchBoundsGoesToKokkos) {
  NoteTeamSize const note;
  for (int const members : {32, 64}) {
    auto const policy = prefer(Kokkos::TeamPolicy<>(4, members, 4), LaunchBounds<128>{});
    parallel_for(policy, note);
    EXPECT_EQ(values_of(note.size).at(0), members);
    EXPECT_EQ(explain(policy, note).outcomes[0].status,
              members == 32 ? Status::honoured : Status::ignored);
  }
  auto const beyond = prefer(Kokkos::TeamPolicy<>(4, 256), LaunchBounds<128>{});
  EXPECT_FAILS(measure_occupancy("teams", beyond, note), "teams", "Kokkos", "team of this size");
}

#else

TEST_F(KokkosGpu, All) {
  GTEST_SKIP() << "this Kokkos has no CUDA";
}

#endif

}  // namespace
}  // namespace berth::test
