// Spreading and searching with Views.

#include <berth/neighbors.hpp>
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

/// Three points, of which the first two are 5 apart, and the last is 12 above the second.
template <class View>
View three_points(View const& view) {
  auto const mirror = Kokkos::create_mirror_view(view);
  std::array<std::array<double, 3>, 3> const rows{{{1, 2, 7}, {4, 6, 7}, {4, 6, 19}}};
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t axis = 0; axis < view.extent(1); ++axis) mirror(i, axis) = rows.at(i).at(axis);
  }
  Kokkos::deep_copy(view, mirror);
  return view;
}

TEST_F(KokkosViews, AreSearchedInEitherLayout) {
  auto const second_nearest = [](PointCoordinates<double> const& points) {
    auto const index = build_index(SearchPolicy(Exec(), {.nearest = 2}), points);
    Buffer indices(index.space(), std::vector<int>(6));
    Buffer distances(index.space(), std::vector<double>(6));
    parallel_for(RangePolicy(index.space(), 0, 3),
                 index.find_nearest(points, 2, indices.span(), distances.span()));
    auto const all = distances.to_host();
    return std::array{all[1], all[3], all[5]};
  };
  using ::testing::ElementsAre;
  auto const left = three_points(Kokkos::View<double* [3], Kokkos::LayoutLeft>("left", 3));
  auto const right = three_points(Kokkos::View<double**, Kokkos::LayoutRight>("right", 3, 3));
  auto const flat = three_points(Kokkos::View<double**, Kokkos::LayoutLeft>("flat", 3, 2));
  EXPECT_THAT(second_nearest(coordinates_of(left)), ElementsAre(5, 5, 12));
  EXPECT_THAT(second_nearest(coordinates_of(right)), ElementsAre(5, 5, 12));
  EXPECT_THAT(second_nearest(coordinates_of(flat)), ElementsAre(5, 0, 0));
  EXPECT_THAT(second_nearest(coordinates_of(Kokkos::subview(right, Kokkos::ALL, 1),
                                            Kokkos::subview(left, Kokkos::ALL, 2))),
              ElementsAre(4, 4, 12));
  EXPECT_FAILS(coordinates_of(Kokkos::View<double**>("wide", 3, 4)), "coordinates for a point",
               "4");
}

}  // namespace
}  // namespace berth::test
