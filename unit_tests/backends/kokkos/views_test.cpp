// Spreading with Views.

#include <berth/spread.hpp>

#include "backends/kokkos/fixture.hpp"

namespace berth::test {
namespace {

using Reals = Kokkos::View<double*>;

struct Hat {
  static int width() { return 2; }

  BERTH_FUNCTION double operator()(double distance) const {
    return distance < 0 ? 1 + distance : 1 - distance;
  }
};

Reals view_of(std::vector<double> values) {
  Reals view("values", values.size());
  Kokkos::deep_copy(view, Kokkos::View<double*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

/// Two points on a grid of 8 x 4 nodes, one apart.
auto small_plan() {
  auto plan = make_spread_plan<double>(
      SpreadPolicy(Exec(), Axis::periodic(8, 0, 8), Axis::periodic(4, 0, 4)), Hat{});
  plan.set_points(view_of({2.5, 7}), Kokkos::View<double const*>(view_of({1, 3})));
  return plan;
}

using KokkosViews = WithKokkos;

TEST_F(KokkosViews, AreSpreadAndInterpolated) {
  auto plan = small_plan();
  std::vector<double> expected(32);
  expected[10] = expected[11] = 3;
  expected[31] = 5;
  auto const is_expected = ::testing::Pointwise(::testing::DoubleNear(1e-9), expected);

  Kokkos::View<double**, Kokkos::LayoutLeft> const left("left", 8, 4);
  Kokkos::View<double**, Kokkos::LayoutRight> const right("right", 4, 8);
  plan.spread(view_of({6, 5}), left);
  EXPECT_THAT(values_of(left), is_expected);
  static_cast<void>(
      plan.tune("", {view_of({2.5, 7}), view_of({1, 3})}, view_of({1, 1}), right, in_brief()));
  Reals const strengths = view_of({6, 5});
  plan.spread(std::span(strengths.data(), 2), right);
  EXPECT_THAT(values_of(right), is_expected);

  Reals const felt("felt", 2);
  plan.interpolate(left, felt);
  EXPECT_THAT(values_of(felt), ::testing::Pointwise(::testing::DoubleNear(1e-9), {3.0, 5.0}));
}

TEST_F(KokkosViews, SpreadingShowsInToolsAsOneLaunch) {
  auto plan = small_plan();
  Reals const strengths = view_of({6, 5});
  Reals const grid("grid", 32);
  Listener::heard.clear();
  Listener::listen(true);
  plan.set_points(strengths, strengths);
  plan.spread(strengths, grid);
  plan.interpolate(grid, strengths);
  Listener::listen(false);
  EXPECT_EQ(Listener::heard, "f berth::set_points;f berth::spread;f berth::interpolate;");
}

TEST_F(KokkosViews, OfTheWrongShapeAreRefused) {
  auto plan = small_plan();
  Reals const strengths = view_of({6, 5});
  Kokkos::View<double**, Kokkos::LayoutRight> const turned("turned", 8, 4);
  EXPECT_FAILS(plan.spread(strengths, turned), "the grid", "8 x 4", "'turned' are 4 x 8");
  auto const column = Kokkos::subview(turned, Kokkos::ALL, 0);
  EXPECT_FAILS(plan.set_points(column, column), "the coordinates", "contiguous", "'turned'");
  EXPECT_FAILS(plan.set_points(turned, turned), "the coordinates", "rank 1");
}

}  // namespace
}  // namespace berth::test
