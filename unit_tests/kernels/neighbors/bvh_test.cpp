#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include <berth/bvh.hpp>

#include "support/neighbours.hpp"
#include "support/spaces.hpp"

#if BERTH_GPU_COMPILER
#include "backends/gpu/streams.hpp"
#endif

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Tree);

template <class Real>
Real squared_distance(Point<Real> const& a, Point<Real> const& b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

struct SumIndices {
  std::int64_t* sums;

  BERTH_FUNCTION void operator()(int query, int index) const { sums[query] += index + 1; }
};

/// Searches one tree, and compares each answer with brute force.
template <class Space, class Real>
class Comparison {
 public:
  Comparison(Space const& space, Points<Real> points, Points<Real> queries)
      : points_(std::move(points)),
        queries_(std::move(queries)),
        stored_queries_(space, queries_),
        tree_(build_bvh(space, Buffer(space, points_).span())),
        order_(tree_.morton_order(stored_queries_.span())) {}

  void expect_radius(Real radius, bool sorted) const {
    Buffer<int, Space> counts(tree_.space(), queries_.size());
    Buffer<std::int64_t, Space> sums(tree_.space(), queries_.size());
    launch(tree_.count_within(queries(sorted), radius, counts.span()));
    launch(tree_.for_each_within(queries(sorted), radius, SumIndices{sums.data()}));

    std::vector<int> expected_counts(queries_.size());
    std::vector<std::int64_t> expected_sums(queries_.size());
    for (std::size_t q = 0; q < queries_.size(); ++q) {
      for (std::size_t i = 0; i < points_.size(); ++i) {
        if (std::sqrt(squared_distance(queries_[q], points_[i])) > radius) continue;
        ++expected_counts[q];
        expected_sums[q] += static_cast<std::int64_t>(i) + 1;
      }
    }
    EXPECT_EQ(counts.to_host(), expected_counts) << "radius " << radius;
    EXPECT_EQ(sums.to_host(), expected_sums) << "radius " << radius;
  }

  void expect_nearest(std::size_t k, bool sorted) const {
    Buffer<int, Space> indices(tree_.space(), queries_.size() * k);
    Buffer<Real, Space> distances(tree_.space(), queries_.size() * k);
    launch(
        tree_.find_nearest(queries(sorted), static_cast<int>(k), indices.span(), distances.span()));
    auto found = indices.to_host();
    auto const away = distances.to_host();
    for (std::size_t q = 0; q < queries_.size(); ++q) {
      ASSERT_TRUE(are_nearest(queries_[q], std::span(found).subspan(q * k, k),
                              std::span(away).subspan(q * k, k)))
          << "query " << q << ", k " << k;
    }
  }

 private:
  [[nodiscard]] Queries<Real> queries(bool sorted) const {
    return {stored_queries_.span(), sorted ? order_.span() : std::span<int const>()};
  }

  /// The policy is longer than the queries, which must do no harm.
  void launch(auto const& search) const {
    parallel_for(RangePolicy(tree_.space(), 0, queries_.size() + 3), search);
  }

  /// Among points equally far away any will do, but none twice.
  [[nodiscard]] bool are_nearest(Point<Real> const& query, std::span<int> indices,
                                 std::span<Real const> distances) const {
    auto const distance = [&](Point<Real> const& point) {
      return std::sqrt(squared_distance(query, point));
    };
    std::vector<Real> all(points_.size() + indices.size(), std::numeric_limits<Real>::infinity());
    std::ranges::transform(points_, all.begin(), distance);
    std::partial_sort(all.begin(), all.begin() + std::ssize(indices), all.end());
    for (std::size_t i = 0; i < indices.size(); ++i) {
      bool const index_right =
          i < points_.size() ? distance(points_.at(static_cast<std::size_t>(indices[i]))) == all[i]
                             : indices[i] == -1;
      if (!index_right || distances[i] != all[i]) return false;
    }
    auto const real = indices.first(std::min(indices.size(), points_.size()));
    std::ranges::sort(real);
    return std::ranges::adjacent_find(real) == real.end();
  }

  Points<Real> points_;
  Points<Real> queries_;
  Buffer<Point<Real>, Space> stored_queries_;
  Bvh<Space, Real> tree_;
  Buffer<int, Space> order_;
};

/// Queries at some of the points, and elsewhere, inside and outside their box.
template <class Space, class Real>
void expect_brute_force(Space const& space, Points<Real> const& points, double radius) {
  Points<Real> queries = random_points<Real>(20, 99);
  queries.push_back({50, -70, 3});
  for (std::size_t i = 0; i < points.size(); i += points.size() / 60 + 1) {
    queries.push_back(points[i]);
  }
  Comparison const comparison(space, points, queries);
  bool sorted = false;
  for (double const each : {0.0, radius, 4 * radius, HUGE_VAL}) {
    comparison.expect_radius(static_cast<Real>(each), sorted = !sorted);
  }
  for (std::size_t const k : {1U, 2U, 4U, 7U, 10U, 11U, 16U, 17U, 24U, 32U, 33U, 50U}) {
    comparison.expect_nearest(k, sorted = !sorted);
  }
}

TYPED_TEST(Tree, EqualsBruteForceOnRandomPointsOfAnyNumber) {
  for (int const count : {0, 1, 2, 23, 24, 25, 100, 3000}) {
    SCOPED_TRACE(count);
    expect_brute_force(this->space(), random_points<float>(count, 1), 0.15);
    expect_brute_force(this->space(), random_points<double>(count, 2), 0.15);
  }
  expect_brute_force(this->space(), random_points<float>(70'000, 3), 0.04);
}

TYPED_TEST(Tree, EqualsBruteForceOnDuplicates) {
  expect_brute_force(this->space(), Points<float>(1000, {0.5F, 0.25F, -1}), 0.5);
  Points<float> repeated;
  for (auto const& point : random_points<float>(30, 4)) repeated.insert(repeated.end(), 45, point);
  expect_brute_force(this->space(), repeated, 0.3);
}

TYPED_TEST(Tree, EqualsBruteForceOnLinesAndLattices) {
  Points<float> along_an_axis;
  Points<float> slanted;
  Points<float> lattice;  // Many points lie at the radius, give or take a rounding.
  for (int i = 0; i < 1000; ++i) {
    auto const tenth = [](int n) { return 0.1F * static_cast<float>(n); };
    along_an_axis.push_back({0, tenth(i), 0});
    slanted.push_back({tenth(i), tenth(-i), tenth(2 * i)});
    lattice.push_back({tenth(i % 10), tenth(i / 10 % 10), tenth(i / 100)});
  }
  for (auto const& points : {along_an_axis, slanted, lattice}) {
    expect_brute_force(this->space(), points, 0.3);
  }
}

TYPED_TEST(Tree, EqualsBruteForceAtExtremeScales) {
  // Each point halves the distance to the origin along one axis, so the tree is as deep as it gets.
  Points<float> chain(2000, {0, 0, 0});
  for (int i = 0; i < 30; ++i) {
    float const at = std::ldexp(1.0F, -i);
    chain.insert(chain.end(), {{at, 0, 0}, {0, at, 0}, {0, 0, at}});
  }
  expect_brute_force(this->space(), chain, 0.001);
  EXPECT_LE(build_bvh(this->space(), Buffer(this->space(), chain).span()).size_bytes(),
            100 * chain.size());

  auto strays = random_points<float>(1000, 5);
  strays.insert(strays.end(), {{1e18F, 1e18F, 1e18F}, {-1e18F, -1e18F, -1e18F}, {1e-44F, 0, 0}});
  expect_brute_force(this->space(), strays, 0.2);
}

TYPED_TEST(Tree, APointIsWithinARadiusExactlyIfItsReportedDistanceIs) {
  for (int const k : {5, 20}) {
    EXPECT_EQ(disagreements(this->space(), random_points<float>(500, 9), k), 0);
    EXPECT_EQ(disagreements(this->space(), random_points<double>(500, 9), k), 0);
  }
}

template <class Real>
Points<Real> scaled(Points<Real> points, int exponent) {
  for (auto& [x, y, z] : points) {
    for (Real* const each : {&x, &y, &z}) *each = std::ldexp(*each, exponent);
  }
  return points;
}

/// Scaling by a power of two changes no digit of a distance, unless something underflows.
template <class Real, class Space>
void expect_right_or_refused(Space const& space, int smallest_accepted, int largest) {
  auto const points = random_points<Real>(200, 10);
  auto const unscaled = nearest_distances(space, points, 2);
  for (int exponent = largest; exponent > std::numeric_limits<Real>::min_exponent;
       exponent -= largest / 14) {
    try {
      auto const found = nearest_distances(space, scaled(points, exponent), 2);
      for (std::size_t i = 0; i < found.size(); ++i) {
        ASSERT_NEAR(std::ldexp(found[i], -exponent), unscaled[i],
                    4 * std::numeric_limits<Real>::epsilon() * unscaled[i])
            << exponent;
      }
    } catch (Error const& error) {
      EXPECT_LT(exponent, smallest_accepted);
      EXPECT_THAT(error.what(),
                  ::testing::HasSubstr(sizeof(Real) == 4 ? "too close together for float"
                                                         : "too close together for double"));
    }
  }
}

TYPED_TEST(Tree, CloudsOfEverySizeGiveRightDistancesOrARefusal) {
  auto const space = this->space();
  expect_right_or_refused<float>(space, -55, 59);
  expect_right_or_refused<double>(space, -500, 498);

  auto with_stray = scaled(random_points<float>(200, 11), -73);
  with_stray.push_back({1, 1, 1});
  EXPECT_FAILS(nearest_distances(space, with_stray, 2), "too close together");
  auto flat = scaled(random_points<float>(200, 11), -73);
  for (auto& point : flat) point.x = 1;
  EXPECT_FAILS(nearest_distances(space, flat, 2), "too close together");
}

TYPED_TEST(Tree, AQueryWhoseDistancesOverflowFindsNothingInASmallerRadius) {
  auto const space = this->space();
  auto const tree = build_bvh(space, Buffer(space, random_points<float>(100, 12)).span());
  Buffer const queries(space, Points<float>{{9e18F, -9e18F, 9e18F}, {0, 1e25F, 0}, {0, 0, NAN}});
  Buffer<int, TypeParam> counts(space, 3);
  auto const within = [&](float radius) {
    parallel_for(RangePolicy(space, 0, 3),
                 tree.count_within({queries.span()}, radius, counts.span()));
    return counts.to_host();
  };
  EXPECT_THAT(within(1e19F), ::testing::ElementsAre(0, 0, 0));
  EXPECT_THAT(within(1e20F), ::testing::ElementsAre(100, 0, 0));
  EXPECT_THAT(within(1e30F), ::testing::ElementsAre(100, 100, 0));
}

#if BERTH_GPU_COMPILER && (BERTH_APPS_CUDA || BERTH_HIP_ON_NVIDIA)

// On AMD's GPUs, HIP before version 7 keeps an error only until the next call.
TYPED_TEST(Tree, IsBuiltWhileTheUsersErrorFromRunningOutStaysPending) {
  auto const own = new_stream();
  auto const points = random_points<float>(50'000, 13);
  auto const expected = nearest_distances(this->space(), points, 2);
  for (auto* const stream : {NativeStream{}, own.get(), GPU_API(StreamPerThread)}) {
    void* memory = nullptr;
    ASSERT_EQ(cudaMalloc(&memory, std::size_t{1} << 50), cudaErrorMemoryAllocation);
    EXPECT_EQ(nearest_distances(Gpu(stream), points, 2), expected);
    EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
  }
}

#endif

#if !BERTH_GPU_COMPILER

template <class Real>
void expect_largest_squares() {
  using Limits = std::numeric_limits<Real>;
  std::mt19937 random(14);
  std::uniform_real_distribution<Real> significand(1, 2);
  for (int exponent = Limits::min_exponent - Limits::digits; exponent < Limits::max_exponent;
       ++exponent) {
    for (Real const digits : {Real{1}, 2 - Limits::epsilon(), std::sqrt(Real{2}),
                              significand(random), significand(random)}) {
      Real const radius = std::ldexp(digits, exponent);
      Real const reach = detail::neighbors::squared_reach(radius);
      ASSERT_LE(std::sqrt(reach), radius);
      ASSERT_GT(std::sqrt(std::nextafter(reach, Limits::infinity())), radius);
    }
  }
}

/// Ends the search at its first point, by a reach that nothing can beat.
template <class Real>
struct FirstPointOnly {
  int taken = 0;

  [[nodiscard]] Real reach() const { return taken == 0 ? 100 : -1000; }
  void take(Real /*squared_distance*/, int /*index*/) { ++taken; }
};

template <class Real>
int points_taken_by_first_only() {
  Points<Real> const points = random_points<Real>(500, 15);
  auto const tree = build_bvh(Serial{}, std::span(points));
  FirstPointOnly<Real> best;
  tree.view().search_nearest({}, best);
  return best.taken;
}

TYPED_TEST(Tree, AShortListOfTheNearestHasFewerRegistersThanALongOne) {
  if (!GpuExecutionSpace<TypeParam>) GTEST_SKIP() << "only a GPU has kernels";
  auto const space = this->space();
  Buffer const points(space, random_points<float>(1, 1));
  auto const tree = build_bvh(space, points.span());
  auto const registers = [&](int k) {
    Buffer<int, TypeParam> indices(space, k);
    Buffer<float, TypeParam> distances(space, k);
    return explain(RangePolicy(space, 0, 1),
                   tree.find_nearest({points.span()}, k, indices.span(), distances.span()))
        .kernel.registers;
  };
  EXPECT_LT(registers(1), registers(16));
  EXPECT_LT(registers(16), registers(32));
}

TEST(SearchNearest, EndsWhenAUsersSetGivesANegativeReach) {
  EXPECT_EQ(points_taken_by_first_only<float>(), 1);
  EXPECT_EQ(points_taken_by_first_only<double>(), 1);
}

TEST(SquaredReach, IsTheLargestSquareWhoseRootIsWithinTheRadius) {
  expect_largest_squares<float>();
  expect_largest_squares<double>();
}

#endif

TYPED_TEST(Tree, RefusesBadInput) {
  auto const space = this->space();
  for (float const bad : {NAN, INFINITY, 2e18F}) {
    auto points = random_points<float>(40'000, 7);
    points[30'123].y = points[35'000].x = bad;
    EXPECT_FAILS(build_bvh(space, Buffer(space, points).span()), "index 30123", "NaN");
  }
  Buffer const points(space, random_points<float>(10, 8));
  auto const tree = build_bvh(space, points.span());
  Buffer<int, TypeParam> ten(space, 10);
  Buffer<float, TypeParam> distances(space, 20);
  EXPECT_FAILS(tree.count_within({points.span()}, -1, ten.span()), "radius");
  EXPECT_FAILS(tree.count_within({points.span()}, NAN, ten.span()), "radius");
  EXPECT_FAILS(tree.count_within({points.span().first(9)}, 1, ten.span()), "9 counts");
  EXPECT_FAILS(tree.find_nearest({points.span()}, 0, ten.span(), distances.span()), "k must be");
  EXPECT_FAILS(tree.find_nearest({points.span()}, 2, ten.span(), distances.span()), "20 indices");
}

}  // namespace
}  // namespace berth::test
