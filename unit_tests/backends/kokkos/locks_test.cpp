// Kokkos's atomics, of which those on large types take a lock.

#include "backends/kokkos/fixture.hpp"

namespace berth::test {
namespace {

using KokkosAtomics = WithKokkos;

struct Wide {
  double parts[4];

  KOKKOS_FUNCTION Wide& operator+=(Wide const& other) {
    for (int i = 0; i < 4; ++i) parts[i] += other.parts[i];
    return *this;
  }

  [[maybe_unused]] KOKKOS_FUNCTION friend Wide operator+(Wide sum, Wide const& other) {
    return sum += other;
  }
};

struct AddWide {
  Wide* sums;

  KOKKOS_FUNCTION void operator()(int i) const {
    Kokkos::atomic_add(&sums[i % 2], Wide{{1, 2, 3, 4}});
  }
};

/// `launch(functor)` must run 4,000 items.
void expect_wide_sums(auto const& launch) {
  std::vector<Wide> zeros(2);
  Kokkos::View<Wide*, Kokkos::HostSpace> const host(zeros.data(), 2);
  Kokkos::View<Wide*> const sums(Kokkos::ViewAllocateWithoutInitializing("sums"), 2);
  Kokkos::deep_copy(sums, host);
  launch(AddWide{sums.data()});
  Kokkos::deep_copy(host, sums);
  for (Wide const& sum : zeros) {
    EXPECT_THAT(sum.parts, ::testing::ElementsAre(2000, 4000, 6000, 8000));
  }
}

TEST_F(KokkosAtomics, WorkOnATypeThatNeedsALock) {
  expect_wide_sums([](AddWide const& add) { parallel_for(KokkosRange<>(0, 4000), add); });
}

TEST_F(KokkosAtomics, WorkInALaunchNestedInAHostLaunch) {
#if defined(KOKKOS_ENABLE_CUDA)
  using Inner = Cuda;
#else
  using Inner = Serial;
#endif
  expect_wide_sums([](AddWide const& add) {
    parallel_for(Kokkos::RangePolicy<HostExec>(0, 1), [&](int /*i*/) {
      parallel_for(RangePolicy(Inner{}, 0, 4000), add);
      Inner{}.fence();
    });
  });
}

}  // namespace
}  // namespace berth::test
