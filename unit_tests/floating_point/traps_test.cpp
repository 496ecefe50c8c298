// No call raises the floating-point exceptions that programs trap, unless the user's numbers do.
// Recording stands in for the GPUs: the host's part of their launches is the same.

#include <atomic>
#include <cfenv>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <random>
#include <sstream>
#include <vector>

#include <berth/gemm.hpp>
#include <berth/histogram.hpp>
#include <berth/neighbors.hpp>
#include <berth/spread.hpp>

#include "support/neighbours.hpp"
#include "support/spaces.hpp"

namespace berth::test {
namespace {

/// Fails a test that raises such an exception on any host thread. It reads the flags, which every
/// processor has, and which are set exactly where a trap would be taken.
template <class Space>
class Traps : public OnSpace<Space> {
 protected:
  void SetUp() override { take_flags(); }
  void TearDown() override { EXPECT_EQ(take_flags(), 0); }

  /// Returns the flags of all threads, and clears them.
  static int take_flags() {
    std::atomic<int> raised = 0;
    auto const take = [&](int /*thread*/) {
      raised |= std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
      std::feclearexcept(FE_ALL_EXCEPT);
    };
    take(0);
    int const threads = DefaultHostSpace::concurrency();
    parallel_for(prefer(RangePolicy(DefaultHostSpace{}, 0, threads), ThreadCount(threads),
                        Schedule{Static{}}),
                 take);
    return raised;
  }
};

TYPED_TEST_SUITE(Traps, Spaces, );

template <class Real, class Space>
void search_awkward_clouds(Space const& space) {
  using Limits = std::numeric_limits<Real>;
  constexpr Real most = max_coordinate<Real>;
  Points<Real> flat = random_points<Real>(100, 1);
  for (auto& point : flat) point.z = 0;
  Points<Real> strays = flat;
  for (auto& point : strays) point = {std::ldexp(point.x, -40), std::ldexp(point.y, -40), 0};
  strays.insert(strays.end(), {{most, most, most}, {-most, -most, -most}});
  Buffer const queries(
      space, Points<Real>{
                 {0, 0, 0}, {-9 * most, 9 * most, 9 * most}, {Limits::max(), 0, Limits::lowest()}});

  for (auto const& points :
       {Points<Real>(), Points<Real>(1, {1, 2, 3}), Points<Real>(99, {1, 2, 3}), flat, strays}) {
    auto const tree = build_bvh(space, Buffer(space, points).span());
    auto const order = tree.morton_order(queries.span());
    Buffer<int, Space> counts(space, 3);
    for (Real const radius : {Real{0}, Real{1}, Limits::max(), Limits::infinity()}) {
      parallel_for(RangePolicy(space, 0, 3),
                   tree.count_within({queries.span(), order.span()}, radius, counts.span()));
    }
    EXPECT_THAT(counts.to_host(), ::testing::Each(std::ssize(points)));
    for (int const k : {3, 20}) {
      Buffer<int, Space> indices(space, 3 * k);
      Buffer<Real, Space> distances(space, 3 * k);
      parallel_for(RangePolicy(space, 0, 3),
                   tree.find_nearest({queries.span()}, k, indices.span(), distances.span()));
      EXPECT_EQ(indices.to_host().front() >= 0, !points.empty());
    }
    for (double const stated : {0.0, 1e-300, 1.0, 1e300}) {
      auto const cells =
          build_index(prefer(SearchPolicy(space, {.radius = stated}), SearchMethod::CellList),
                      Buffer(space, points));
      parallel_for(RangePolicy(space, 0, 3),
                   cells.count_within(queries, Limits::infinity(), counts.span()));
      EXPECT_THAT(counts.to_host(), ::testing::Each(std::ssize(points)));
      Buffer<Real, Space> distances(space, 3);
      parallel_for(RangePolicy(space, 0, 3),
                   cells.find_nearest(queries, 1, counts.span(), distances.span()));
      EXPECT_EQ(counts.to_host()[1] >= 0, !points.empty());
    }
  }
}

TYPED_TEST(Traps, TreesOverEmptySingleCoincidentAndFlatClouds) {
  search_awkward_clouds<float>(this->space());
  search_awkward_clouds<double>(this->space());
}

TYPED_TEST(Traps, BadInputGivesTheUsualError) {
  auto const space = this->space();
  Buffer const point(space, Points<float>(1));
  auto const tree = build_bvh(space, point.span());
  Buffer<int, TypeParam> count(space, 1);
  EXPECT_FAILS(tree.count_within({point.span()}, NAN, count.span()), "radius");
  auto plan = make_spread_plan<double>(SpreadPolicy(space, Axis::periodic(8)), BSpline<double>(2));
  for (float const bad : {NAN, INFINITY}) {
    EXPECT_FAILS(build_bvh(space, Buffer(space, Points<float>(30, {0, bad, 0})).span()), "NaN");
    EXPECT_FAILS(plan.set_points(Buffer(space, std::vector<double>{0, bad}).span()), "point 1 ");
    EXPECT_FAILS(Axis::periodic(8, 0, bad), "finite");
    EXPECT_FAILS(ExpSemicircle<float>(bad), "tolerance");
  }
  EXPECT_FAILS(Axis::bounded(8, 1, 1), "above its lower end");
}

/// All axes have the same coordinates.
template <class Space, class... Axes>
void spread_awkward_points(Space const& space, Axes const&... axes) {
  std::vector<double> spaced(300);
  std::iota(spaced.begin(), spaced.end(), -150);
  for (SpreadMethod const method : spread_methods) {
    auto plan = make_spread_plan<double>(prefer(SpreadPolicy(space, axes...), method),
                                         ExpSemicircle<double>(1e-2));
    std::ostringstream report;
    report << explain(plan);
    for (auto const& x : {std::vector<double>(), std::vector{0.0}, std::vector(300, 0.5), spaced,
                          std::vector{DBL_MAX, -DBL_MAX, DBL_MIN}}) {
      Buffer const coordinates(space, x);
      Buffer values(space, std::vector(x.size(), 1.0));
      Buffer<double, Space> grid(space, plan.nodes());
      plan.set_points((static_cast<void>(axes), coordinates.span())...);
      plan.spread(values.span(), grid.span());
      plan.interpolate(grid.span(), values.span());
      report << explain(plan);
      EXPECT_THAT(values.to_host(), ::testing::Each(::testing::Ge(0)));
    }
    EXPECT_THAT(report.str(), ::testing::Not(::testing::HasSubstr("nan")));
  }
}

TYPED_TEST(Traps, SpreadingNoPointsOnePointAndRemotePoints) {
  auto const space = this->space();
  for (Axis const& axis : {Axis::periodic(1), Axis::periodic(50), Axis::bounded(2, 0, 1),
                           Axis::periodic(9, 0, 1e-290), Axis::bounded(2, -9e299, 9e299)}) {
    spread_awkward_points(space, axis);
    EXPECT_EQ(this->take_flags(), 0) << axis.nodes() << " nodes up to " << axis.upper();
  }
  spread_awkward_points(space, Axis::periodic(9), Axis::periodic(1), Axis::bounded(5, 0, 1));
}

TYPED_TEST(Traps, EstimatesForRandomSpreadingProblems) {
  namespace spread = detail::spread;
  std::mt19937 random(2);
  auto const up_to_bits = [&](unsigned bits) {
    return 1 + static_cast<int>(random() % (1U << random() % (bits + 1)));
  };
  for (int trial = 0; trial < 200; ++trial) {
    int const dimensions = 1 + trial % 3;
    std::vector<Axis> axes;
    while (std::ssize(axes) < dimensions) {
      axes.push_back(Axis::periodic(up_to_bits(30U / static_cast<unsigned>(dimensions))));
    }
    spread::Problem problem{.grid = spread::lay_out(axes.data(), dimensions, 2 + trial % 14),
                            .real_bytes = 4 * up_to_bits(1),
                            .parts = up_to_bits(1),
                            .points = up_to_bits(30),
                            .regions = {{1.0 / up_to_bits(12), 1}},
                            .gpu = TypeParam::is_gpu,
                            .device = known_device("h200"),
                            .threads = up_to_bits(8),
                            .max_scratch = this->space().max_scratch()};
    problem.spot = trial % 4 == 0 ? problem.points : 0;
    for (auto const& seconds : spread::choose(problem, {}).estimates) {
      EXPECT_GT(seconds.value_or(1), 0) << trial;
    }
  }
}

TYPED_TEST(Traps, WindowsOfEveryTolerance) {
  for (int digits = 1; digits <= 15; ++digits) {
    ExpSemicircle<double> const fitted(std::pow(10.0, -digits));
    DirectExpSemicircle<double> const direct(std::pow(10.0, -digits));
    for (double const distance : {0.0, fitted.width() / 2.0, DBL_MAX}) {
      EXPECT_NEAR(fitted(distance), direct(distance), 0.1);
    }
  }
}

TYPED_TEST(Traps, HistogramsOfNoRowsEmptyNodesAndExtremeGradients) {
  auto const space = this->space();
  for (std::size_t const rows : {0U, 1U, 4U}) {
    std::vector<GradientPair> pairs{{0, 0}, {FLT_MAX, 0}, {FLT_TRUE_MIN, 0}, {FLT_MAX, 0}};
    pairs.resize(rows);
    Buffer const gradients(space, pairs);
    auto const matrix =
        BinnedMatrix<TypeParam>::dense(space, std::vector{2}, std::vector<std::uint8_t>(rows));
    Buffer<std::int32_t, TypeParam> const none(space, 0);
    std::vector<std::int64_t> const offsets{0, 0};
    Buffer<GradientSum, TypeParam> sums(space, 2);
    for (SpreadMethod const method : {SpreadMethod::Auto, SpreadMethod::Atomic,
                                      SpreadMethod::Subproblem, SpreadMethod::OutputDriven}) {
      gradient_histograms("all", prefer(HistogramPolicy(space, rows), method), matrix,
                          gradients.span(), sums.span());
      EXPECT_EQ(sums.to_host().front().gradient, rows == 4 ? 2.0 * FLT_MAX : 0);
      gradient_histograms("none", prefer(HistogramPolicy(space, none.span(), offsets), method),
                          matrix, gradients.span(), sums.span());
      EXPECT_EQ(sums.to_host().front().gradient, 0);
    }
  }
}

TYPED_TEST(Traps, ProductsOfEmptyAndRaggedMatricesIntoUnsetMemory) {
  auto const space = this->space();
  Buffer const ones(space, std::vector(std::size_t{35} * 35, 1.0F));
  for (int const m : {0, 1, 35}) {
    for (int const k : {0, 1, 35}) {
      Buffer c(space, std::vector(static_cast<std::size_t>(m) * 7,
                                  std::numeric_limits<float>::signaling_NaN()));
      gemm(space, {.m = m, .n = 7, .k = k}, 1, ones.span(), ones.span(), 0, c.span());
      EXPECT_THAT(c.to_host(), ::testing::Each(static_cast<float>(k)));
    }
  }
}

TYPED_TEST(Traps, LoopsReductionsScansAndScattersOfAnySize) {
  auto const space = this->space();
  for (int const items : {0, 1, 5000}) {
    auto const range = prefer(RangePolicy(space, 0, items), DesiredOccupancy{50});
    Buffer<double, TypeParam> values(space, items);
    auto const fill = [data = values.data()](int i) { data[i] = 1; };
    parallel_for(range, fill);
    std::ostringstream plans;
    plans << explain(range, fill);

    double least = 0;
    parallel_reduce(
        range, [](int i, double& value) { value = std::min<double>(value, i); }, Min(least));
    EXPECT_EQ(least, items > 0 ? 0 : HUGE_VAL);
    double total = -1;
    parallel_scan(range, [](int /*i*/, double& sum, bool /*final*/) { sum += 1; }, total);
    EXPECT_EQ(total, items);

    for (int const size : {std::min(items, 1), 3000}) {
      Buffer<double, TypeParam> target(space, size);
      auto const add = [](int /*i*/, Scatter<double> const& sums) { sums.add(0, 1.0); };
      for (SpreadMethod const method : spread_methods)
        parallel_scatter(prefer(range, method), add, target.span());
      parallel_scatter(prefer(range, Deterministic{}), add, target.span());
      parallel_scatter(prefer(range, MemoryCap{0}), add, target.span());
      auto const sums = target.to_host();
      EXPECT_EQ(std::accumulate(sums.begin(), sums.end(), 0.0),
                (std::ssize(spread_methods) + 2) * items);
    }
  }
}

}  // namespace
}  // namespace berth::test
