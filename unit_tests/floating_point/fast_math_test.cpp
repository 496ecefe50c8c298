// This file is compiled with -ffast-math, and for CUDA with --use_fast_math. Its own arithmetic is
// then unreliable, so values that are not finite are made and compared as bits.

#include <bit>
#include <cstdint>
#include <vector>

#include <berth/histogram.hpp>
#include <berth/neighbors.hpp>
#include <berth/spread.hpp>

#include "support/neighbours.hpp"
#include "support/spaces.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(FastMath);

constexpr std::uint32_t nan_bits = 0x7FC0'0000;
constexpr std::uint32_t plus_infinity = 0x7F80'0000;
constexpr std::uint32_t minus_infinity = 0xFF80'0000;
constexpr std::uint32_t not_finite_bits[]{nan_bits, plus_infinity, minus_infinity};

/// As from a file: the compiler does not know the value.
float from_bits(std::uint32_t bits) {
  std::uint32_t const volatile unknown = bits;
  return std::bit_cast<float>(std::uint32_t{unknown});
}

/// Of the value as a float. All NaNs give `nan_bits`.
template <class Real>
std::uint32_t to_bits(Real const& value) {
  auto const volatile stored = static_cast<float>(value);
  auto const volatile bits = std::bit_cast<std::uint32_t>(float{stored});
  return (bits & 0x7FFF'FFFFU) > plus_infinity ? nan_bits : std::uint32_t{bits};
}

TYPED_TEST(FastMath, SetPointsNamesACoordinateThatIsNotFinite) {
  auto const space = this->space();
  auto plan = make_spread_plan<float>(SpreadPolicy(space, Axis::periodic(64)), BSpline<float>(4));
  for (std::uint32_t const bits : not_finite_bits) {
    std::vector<float> x(300, 0.5F);
    x[123] = from_bits(bits);
    EXPECT_FAILS(plan.set_points(Buffer(space, x).span()), "point 123 ", "NaN or infinite");
  }
}

TEST(FastMathArguments, ThatAreNotFiniteAreRefused) {
  for (std::uint32_t const bits : not_finite_bits) {
    EXPECT_FAILS(Axis::periodic(8, 0, from_bits(bits)), "must be finite");
    EXPECT_FAILS(Axis::bounded(8, from_bits(bits), 1), "must be finite");
    EXPECT_FAILS(ExpSemicircle<double>(from_bits(bits)), "tolerance must be");
    EXPECT_EQ(to_bits(BSpline<float>(4)(from_bits(bits))), 0U);
  }
}

TYPED_TEST(FastMath, ACellListAndATreeAgreeInAPeriodicBox) {
  auto const space = this->space();
  // Many points of this lattice lie at the radius, give or take a rounding.
  Points<float> points(1000);
  for (int i = 0; auto& point : points) {
    auto const tenth = [](int n) { return 0.1F * static_cast<float>(n % 10); };
    point = {tenth(i), tenth(i / 10) - 7, tenth(i / 100)};
    ++i;
  }
  Buffer const stored(space, points);
  points[77].z = from_bits(nan_bits);
  Buffer const queries(space, points);
  auto const counts_with = [&](SearchMethod method) {
    SearchPolicy const policy(space, {.radius = 0.3},
                              PeriodicBox{.x = Period{0, 1}, .y = Period{0, 1}});
    auto const index = build_index(prefer(policy, method), stored);
    Buffer<int, TypeParam> counts(space, 1000);
    parallel_for(RangePolicy(space, 0, 1000), index.count_within(queries, 0.3F, counts.span()));
    return counts.to_host();
  };
  auto const counts = counts_with(SearchMethod::CellList);
  EXPECT_EQ(counts, counts_with(SearchMethod::Bvh));
  EXPECT_EQ(counts[77], 0);
  EXPECT_THAT(counts[500], ::testing::AllOf(::testing::Ge(93), ::testing::Le(123)));
}

TYPED_TEST(FastMath, ATreeRefusesWhatIsNotFinite) {
  auto const space = this->space();
  auto points = random_points<float>(100, 1);
  Buffer const good(space, points);
  for (std::uint32_t const bits : not_finite_bits) {
    points[77].z = from_bits(bits);
    EXPECT_FAILS(build_bvh(space, Buffer(space, points).span()), "index 77", "NaN");
  }
  auto const tree = build_bvh(space, good.span());
  Buffer<int, TypeParam> counts(space, 100);
  EXPECT_FAILS(tree.count_within({good.span()}, from_bits(nan_bits), counts.span()), "radius");

  points[77].z = from_bits(nan_bits);
  Buffer const queries(space, points);
  parallel_for(RangePolicy(space, 0, 100),
               tree.count_within({queries.span()}, from_bits(plus_infinity), counts.span()));
  std::vector<int> expected(100, 100);
  expected[77] = 0;
  EXPECT_EQ(counts.to_host(), expected);
}

TYPED_TEST(FastMath, ATinyCloudIsRefusedThoughSubnormalsAreFlushed) {
  Points<float> const points{{0, 0, 0}, {1e-22F, 0, 0}, {0, 3e-22F, 0}};
  EXPECT_FAILS(nearest_distances(this->space(), points, 2), "too close together");
}

TYPED_TEST(FastMath, MissingNeighboursAreInfinitelyFar) {
  for (int const k : {3, 20}) {
    auto const found = nearest_distances(this->space(), Points<float>{{0, 0, 0}, {3, 4, 0}}, k);
    EXPECT_EQ(to_bits(found[0]), 0U);
    EXPECT_EQ(to_bits(found[1]), to_bits(5.0F));
    EXPECT_EQ(to_bits(found[2]), plus_infinity);
  }
}

TYPED_TEST(FastMath, APointIsWithinARadiusExactlyIfItsReportedDistanceIs) {
  for (int const k : {5, 20}) {
    EXPECT_EQ(disagreements(this->space(), random_points<float>(500, 2), k), 0);
  }
}

struct Extremes {
  BERTH_FUNCTION void operator()(int i, MinMaxScalar<float>& both) const {
    auto const value = static_cast<float>(i + 3);
    MinMax<float>::join(both, {value, value});
  }
};

TYPED_TEST(FastMath, MinAndMaxStartFromInfinity) {
  MinMaxScalar<float> both{};
  parallel_reduce(RangePolicy(this->space(), 0, 1000), Extremes{}, MinMax<float>(both));
  EXPECT_EQ(to_bits(both.min_val), to_bits(3.0F));
  EXPECT_EQ(to_bits(both.max_val), to_bits(1002.0F));
  parallel_reduce(RangePolicy(this->space(), 0, 0), Extremes{}, MinMax<float>(both));
  EXPECT_EQ(to_bits(both.min_val), plus_infinity);
  EXPECT_EQ(to_bits(both.max_val), minus_infinity);
}

struct AddInPairs {
  float const* values;

  BERTH_FUNCTION void operator()(int i, Scatter<float> const& sums) const {
    sums.add(i / 2, values[i]);
  }
};

TYPED_TEST(FastMath, ExactSumsKeepInfinitiesAndNans) {
  auto const space = this->space();
  float const inf = from_bits(plus_infinity);
  float const minus = from_bits(minus_infinity);
  std::vector<float> const values{inf, 1, 2, minus, inf, minus, from_bits(nan_bits), 3, 4, 5};
  std::vector const expected{plus_infinity, minus_infinity, nan_bits, nan_bits, to_bits(9.0F)};

  Buffer const stored(space, values);
  Buffer<float, TypeParam> scattered(space, 5);
  parallel_scatter(prefer(RangePolicy(space, 0, 10), Deterministic{}), AddInPairs{stored.data()},
                   scattered.span());

  std::vector<GradientPair> pairs(10);
  for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i].gradient = values[i];
  auto const matrix = BinnedMatrix<TypeParam>::dense(
      space, std::vector{5}, std::vector<std::uint8_t>{0, 0, 1, 1, 2, 2, 3, 3, 4, 4});
  Buffer const gradients(space, pairs);
  Buffer<GradientSum, TypeParam> bins(space, 5);
  gradient_histograms("root", prefer(HistogramPolicy(space, 10), Deterministic{}), matrix,
                      gradients.span(), bins.span());

  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_EQ(to_bits(scattered.to_host()[i]), expected[i]) << i;
    EXPECT_EQ(to_bits(bins.to_host()[i].gradient), expected[i]) << i;
  }
}

}  // namespace
}  // namespace berth::test
