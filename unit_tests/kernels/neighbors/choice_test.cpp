// Which structure an index gets, and how good it is. The cost of a search is counted, not timed.

#include <algorithm>
#include <cmath>
#include <sstream>
#include <vector>

#include <berth/neighbors.hpp>

#include "kernels/neighbors/clouds.hpp"
#include "support/hints.hpp"
#include "support/spaces.hpp"

namespace berth::test {
namespace {

using ::testing::HasSubstr;

/// Counts the boxes and the points that a search within a radius tests. It stops, as a search for
/// the nearest would, once it has enough.
struct TestCounter {
  detail::neighbors::StoredPoint<double> const* points;
  detail::neighbors::OpenOrigin<double> origin;
  double reach;
  std::int64_t tests = 0;
  int found = 0;

  bool key(detail::neighbors::Bounds<double> const& box, int /*node*/, int /*side*/) {
    return may_find_in(box);
  }

  bool may_find_in(detail::neighbors::Bounds<double> const& box) {
    ++tests;
    return origin.squared_distance(box) <= reach;
  }

  bool visit(int begin, int end) {
    for (int i = begin; i < end && found < 30; ++i, ++tests) {
      found +=
          detail::neighbors::squared_length(origin.displacement(points[i].point)) <= reach ? 1 : 0;
    }
    return found < 30;
  }
};

double tests_per_query(Points<double> const& points, SearchMethod method, double radius) {
  auto const index =
      build_index(prefer(SearchPolicy(Serial{}, {.radius = radius}), method), points);
  auto const contents = index.neighborhoods(index.own_points(), radius).index;
  constexpr std::size_t queries = 1000;
  std::int64_t tests = 0;
  for (std::size_t q = 0; q < queries; ++q) {
    TestCounter counter{contents.points, {points[q]}, radius * radius};
    if (contents.has_cells()) {
      traverse(contents.cells, contents.cells.around(counter.origin, radius), counter);
    } else {
      traverse(contents.tree, true, counter);
    }
    tests += counter.tests;
  }
  return static_cast<double>(tests) / queries;
}

/// About 10 points lie within it, where most points are.
double radius_for(Shape shape, int count) {
  if (shape == Shape::diagonal) return 17.0 / count;
  if (shape == Shape::plane) return std::sqrt(13.0 / count);
  return std::cbrt(19.0 / count) / (shape == Shape::clumps ? 2000 : 1);
}

TEST(SearchCost, InNoCloudIsItMuchAboveThatAmongUniformPoints) {
  constexpr int count = 100'000;
  auto const cost = [](Shape shape, SearchMethod method) {
    return tests_per_query(cloud_of<double>(shape, count, 1), method, radius_for(shape, count));
  };
  double const in_tree = cost(Shape::uniform, SearchMethod::Bvh);
  double const in_cells = cost(Shape::uniform, SearchMethod::Auto);
  EXPECT_LT(in_tree, 160);
  EXPECT_LT(in_cells, 70);
  for (unsigned nth = 1; nth < shapes; ++nth) {
    auto const shape = static_cast<Shape>(nth);
    EXPECT_LT(cost(shape, SearchMethod::Bvh), 2.5 * in_tree) << "shape " << nth;
    // No one size of cell suits all scales, so there Auto takes the tree.
    EXPECT_LT(cost(shape, SearchMethod::Auto),
              2.5 * (shape == Shape::all_scales ? in_tree : in_cells))
        << "shape " << nth;
  }
}

TEST(SearchCost, ACountTakesAHeapOfEqualPointsInFewSteps) {
  Points<double> const points = cloud_of<double>(Shape::dropouts, 400'000, 1);
  Point<double> const heap{-5e5, -5e6, -100};
  for (SearchMethod const method : search_methods) {
    auto const index =
        build_index(prefer(SearchPolicy(Serial{}, {.radius = 0.03}), method), points);
    int steps = 0;
    int count = 0;
    auto const take = [&](int found) {
      ++steps;
      count += found;
      return true;
    };
    index.neighborhoods(index.own_points(), 0.03)
        .search(
            0, {0, heap}, [&](auto const& /*neighbor*/) { return take(1); },
            detail::neighbors::AllPositions{},
            [&](auto const& /*box*/, int begin, int end) { return take(end - begin); });
    EXPECT_EQ(count, std::ranges::count(points, heap)) << method;
    EXPECT_LT(steps, count / 25) << method;
  }
}

TEST(SearchChoice, AutoLooksAtTheUseAndThePoints) {
  Points<double> const points = cloud_of<double>(Shape::far_twentieth, 20'000, 1);
  auto const report_for = [&](SearchUse const& use, std::vector<double> const& radii = {}) {
    return explain(build_index(SearchPolicy(Serial{}, use), points, radii));
  };
  EXPECT_EQ(report_for({.radius = 0.1}).method, SearchMethod::CellList);
  EXPECT_EQ(report_for({}).method, SearchMethod::Bvh);
  EXPECT_EQ(report_for({.radius = 0.1, .nearest = 4}).method, SearchMethod::Bvh);
  std::vector radii(points.size(), 0.1);
  EXPECT_EQ(report_for({}, radii).method, SearchMethod::CellList);
  radii[5] = 1;
  EXPECT_THAT(report_for({}, radii).reason, HasSubstr("radii differ"));
  // So far out, the number of so small a cell overflows.
  EXPECT_THAT(report_for({.radius = 1e-30}).reason, HasSubstr("share a slot"));
}

TEST(SearchChoice, ACellListsMemoryFollowsThePointsNotTheirBox) {
  Points<double> const points = cloud_of<double>(Shape::scattered_strays, 20'000, 1);
  SearchReport const report =
      explain(build_index(SearchPolicy(Serial{}, {.radius = 1e-3}), points));
  EXPECT_EQ(report.method, SearchMethod::CellList);
  EXPECT_LT(report.memory_bytes, 180 * 20'000);
  EXPECT_THAT(
      ::testing::PrintToString(report),
      ::testing::ContainsRegex(
          "20000 points, for a radius of 0.001\n +method +CellList: .*distant cells share"));
}

TEST(SearchChoice, ARuleReplacesAPreferenceButNoRequirement) {
  Points<double> const points = random_points<double>(100, 1);
  SearchPolicy const policy(Serial{}, {.radius = 0.1});
  ScopedHints const hints("berth::build_index: search_method=Bvh");
  EXPECT_EQ(explain(build_index(prefer(policy, SearchMethod::CellList), points)).method,
            SearchMethod::Bvh);
  EXPECT_EQ(explain(build_index(require(policy, SearchMethod::CellList), points)).method,
            SearchMethod::CellList);
}

TEST(SearchChoice, TheMethodIsIgnoredByOtherLaunches) {
  ScopedHints const hints("search_method=Bvh");
  LaunchPlan const plan =
      explain("loop", prefer(RangePolicy(Serial{}, 0, 5), SearchMethod::Bvh), [](int) {});
  ASSERT_EQ(plan.outcomes.size(), 2U);
  for (Outcome const& outcome : plan.outcomes) EXPECT_EQ(outcome.status, Status::ignored);
}

TEST(SearchChoice, ATinyCloudIsRefusedByBothMethods) {
  Points<double> points = random_points<double>(100, 1);
  for (auto& [x, y, z] : points) x = y = z = x * 1e-160;
  for (SearchMethod const method : search_methods) {
    EXPECT_FAILS(build_index(prefer(SearchPolicy(Serial{}, {.radius = 1}), method), points),
                 "too close together");
  }
}

}  // namespace
}  // namespace berth::test
