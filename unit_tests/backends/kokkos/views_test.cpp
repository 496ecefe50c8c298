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

/// A View of rank 2 with these rows.
template <class Layout>
auto table_of(std::vector<std::array<double, 2>> const& rows) {
  Kokkos::View<double**, Layout> view("table", rows.size(), 2);
  auto const mirror = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < 2; ++j) mirror(i, j) = rows[i].at(j);
  }
  Kokkos::deep_copy(view, mirror);
  return view;
}

template <class View>
auto mirrored(View const& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

/// Linear windows on 8 x 4 nodes. The second component is staggered along x.
auto staggered_plan() {
  Component<double> const linear(BSpline<double>(2));
  return make_spread_plan<double>(
      SpreadPolicy(Exec(), Axis::periodic(8, 0, 8), Axis::periodic(4, 0, 4)),
      std::array{linear, linear.staggered(0)});
}

template <class Layout>
void expect_particles_in_tables() {
  auto const points = table_of<Layout>({{2.5, 1}, {7, 3}, {4, 0}});
  auto const values = table_of<Layout>({{6, 1}, {5, 4}, {0, 0}});
  std::vector<double> expected(64);
  expected[10] = expected[11] = 3;
  expected[31] = 5;
  expected[32 + 10] = 1;
  expected[32 + 30] = expected[32 + 31] = 2;
  auto const is_expected = ::testing::Pointwise(::testing::DoubleNear(1e-9), expected);

  auto plan = staggered_plan();
  Reals const grids("grids", 64);
  plan.set_points(points);
  plan.spread(berth::values_of(values), grids);
  EXPECT_THAT(values_of(grids), is_expected);
  auto const at = plan.move_points(points);
  at.spread(berth::values_of(values), grids);
  EXPECT_THAT(values_of(grids), is_expected);
  at.interpolate(grids, berth::values_of(values));
  EXPECT_THAT(values_of(values),
              ::testing::Pointwise(::testing::DoubleNear(1e-9),
                                   values_of(table_of<Layout>({{3, 1}, {5, 2}, {0, 0}}))));
}

TEST_F(KokkosViews, HoldPointsAndTheirComponentsInEitherLayout) {
  expect_particles_in_tables<Kokkos::LayoutLeft>();
  expect_particles_in_tables<Kokkos::LayoutRight>();
}

/// The grid is the inside of a block with two ghost cells, and the strengths are a table's column.
template <class Layout>
void expect_inside_of_block() {
  Kokkos::View<double**, Layout> const block("block", 12, 8);
  Kokkos::deep_copy(block, 9);
  auto const inside = Kokkos::subview(block, std::pair(2, 10), std::pair(2, 6));
  auto const table = table_of<Layout>({{-1, 6}, {-1, 5}});
  auto plan = small_plan();
  plan.spread(berth::values_of(Kokkos::subview(table, Kokkos::ALL, 1)), strided_grid(inside));

  std::array<std::array<double, 8>, 12> expected{};
  for (auto& row : expected) row = {9, 9, 9, 9, 9, 9, 9, 9};
  for (std::size_t i = 2; i < 10; ++i) expected.at(i) = {9, 9, 0, 0, 0, 0, 9, 9};
  expected[4][3] = expected[5][3] = 3;
  expected[9][5] = 5;
  auto const found = mirrored(block);
  for (std::size_t i = 0; i < 12; ++i) {
    for (std::size_t j = 0; j < 8; ++j) {
      EXPECT_NEAR(found(i, j), expected.at(i).at(j), 1e-9) << i << ", " << j;
    }
  }

  plan.interpolate(strided_grid(inside), berth::values_of(Kokkos::subview(table, Kokkos::ALL, 0)));
  EXPECT_THAT(values_of(table),
              ::testing::Pointwise(::testing::DoubleNear(1e-9),
                                   values_of(table_of<Layout>({{3, 6}, {5, 5}}))));
}

TEST_F(KokkosViews, AreStridedGridsInEitherLayout) {
  expect_inside_of_block<Kokkos::LayoutLeft>();
  expect_inside_of_block<Kokkos::LayoutRight>();
}

TEST_F(KokkosViews, ThatDoNotFitTheComponentsAreRefused) {
  using Table = Kokkos::View<double**, Kokkos::LayoutLeft>;
  auto plan = staggered_plan();
  EXPECT_FAILS(plan.move_points(Table("points", 2, 3)), "3");
  Table const points("points", 2, 2);
  auto const at = plan.move_points(points);
  Reals const grids("grids", 64);
  EXPECT_FAILS(at.spread(berth::values_of(Table("wide", 2, 3)), grids), "3");
  EXPECT_FAILS(at.spread(berth::values_of(Table("long", 5, 2)), grids), "5");
  // It has enough elements, but too few along x.
  Table const turned("turned", 4, 16);
  Table const fitting("fitting", 8, 4);
  EXPECT_FAILS(
      at.spread(berth::values_of(points), std::array{strided_grid(fitting), strided_grid(turned)}),
      "8");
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
