// Uses every public header, so that a compiler sees their templates instantiated. It is not run.

#include <complex>
#include <span>

#include <berth/berth.hpp>
#include <berth/bvh.hpp>
#include <berth/gemm.hpp>
#include <berth/histogram.hpp>
#include <berth/matchers.hpp>
#include <berth/neighbors.hpp>
#include <berth/spread.hpp>

#if defined(WITH_KOKKOS)
#include <berth/kokkos.hpp>
#endif

// NOLINTBEGIN(misc-use-internal-linkage): unused functions would not be compiled

#if BERTH_GPU_COMPILER
using Space = berth::DefaultSpace;
#else
using Space = berth::DefaultHostSpace;
#endif

struct EveryPattern {
  BERTH_FUNCTION void operator()(int /*i*/) const {}
  BERTH_FUNCTION void operator()(int i, int& sum) const { sum += i; }
  BERTH_FUNCTION void operator()(int i, int& sum, bool /*final*/) const { sum += i; }
  BERTH_FUNCTION void operator()(int i, berth::Scatter<float> const& target) const {
    target.add(i, 1);
  }
  BERTH_FUNCTION void operator()(berth::TeamMember const& member) const {
    int sum = 0;
    berth::parallel_reduce(berth::TeamThreadRange(member, 10), *this, sum);
    berth::parallel_scan(berth::ThreadVectorRange(member, 10), *this, sum);
  }
};

berth::LaunchPlan use_patterns(Space const& space, std::span<float> values) {
  berth::RangePolicy const range(space, 0, 100);
  int result = 0;
  berth::parallel_for(berth::prefer(range, berth::tune("loop", range, EveryPattern{})),
                      EveryPattern{});
  berth::parallel_for(berth::MDRangePolicy(space, {0, 0}, {4, 4}),
                      BERTH_LAMBDA(std::int64_t, std::int64_t){});
  berth::parallel_for(berth::TeamPolicy(space, 4, berth::AUTO), EveryPattern{});
  berth::parallel_reduce(berth::prefer(range, berth::Tuned{}), EveryPattern{}, berth::Max(result));
  berth::parallel_scan(berth::require(range, berth::Deterministic{}), EveryPattern{}, result);
  berth::parallel_scatter(range, EveryPattern{}, values);
  return berth::explain(berth::prefer(range, berth::LaunchBounds<128>{}), EveryPattern{});
}

#if BERTH_GPU_COMPILER
__global__ void own_kernel(int /*n*/, berth::BlockProbe probe) {
  berth::count_resident_block(probe);
}

void use_own_kernel(Space const& space, Space::function_type handle) {
  auto const shape = [](int threads) { return berth::KernelShape({4, 4}, threads); };
  auto const best = berth::tune_kernel(berth::GridPolicy(space, shape, 64), own_kernel, 1, {});
  berth::launch_kernel(berth::prefer(berth::GridPolicy(space, 1, 64), best), handle, 1);
}
#endif

void use_search(Space const& space, std::span<berth::Point<float> const> points,
                std::span<int> indices, std::span<float> distances) {
  auto const tree = berth::build_bvh(space, points);
  berth::RangePolicy const range(space, 0, points.size());
  berth::parallel_for(range, tree.count_within({points}, 1, indices));
  berth::parallel_for(range, tree.find_nearest({points}, 1, indices, distances));
  auto index =
      berth::build_index(berth::SearchPolicy(space, {.radius = 1}, berth::PeriodicBox{}), points);
  berth::find_clusters(range, index, 1, indices);
}

void use_spreading(Space const& space, std::span<float const> x,
                   std::span<std::complex<float>> values, std::span<std::complex<float>> grid) {
  berth::SpreadPolicy const policy(space, berth::Axis::periodic(64));
  auto plan =
      berth::make_spread_plan<std::complex<float>>(policy, berth::ExpSemicircle<float>(1e-5));
  plan.set_points(x);
  plan.spread(values, grid);
  plan.interpolate(grid, values);
}

void use_gemm(Space const& space, std::span<float const> factor, std::span<float> product) {
  berth::gemm(space, {.m = 8, .n = 8, .k = 8}, 1, factor, factor, 0, product);
}

void use_histograms(Space const& space, berth::BinnedMatrix<Space> const& matrix,
                    std::span<berth::GradientPair const> gradients,
                    std::span<berth::GradientSum> sums) {
  berth::gradient_histograms("root", berth::HistogramPolicy(space, matrix.rows()), matrix,
                             gradients, sums);
}

void use_matchers(berth::LaunchPlan const& plan) {
  EXPECT_THAT(plan, berth::matchers::HasOccupancy(25));
}

#if defined(WITH_KOKKOS)
void use_kokkos() {
  auto const policy = berth::prefer(Kokkos::RangePolicy<>(0, 100), berth::DesiredOccupancy{25});
  int sum = 0;
  berth::parallel_for(policy, KOKKOS_LAMBDA(int /*i*/){});
  berth::parallel_reduce(policy, KOKKOS_LAMBDA(int i, int& part) { part += i; }, sum);
}
#endif

// NOLINTEND(misc-use-internal-linkage)
