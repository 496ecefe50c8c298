// Every spreading method against the direct sum, and the life of a plan.

#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

#include "support/allocations.hpp"
#include "support/spreading.hpp"

#if BERTH_GPU_COMPILER
#include "backends/gpu/streams.hpp"
#endif

namespace berth::test {
namespace {

using std::numbers::pi;

BERTH_SUITE_ON_SPACES(Spread);

/// Checks all methods and types on the scenes that `make(dimensions)` returns.
template <class Space>
void check_scenes(Space const& space, std::function<std::vector<Scene>(int)> const& make) {
  for (Spreader const& each : spreaders(space)) {
    for (Scene const& scene : make(each.dimensions)) Expected(each, scene).check_all_methods();
  }
}

Scene random_scene(int dimensions, int width, std::mt19937& random) {
  auto const draw = [&](int from, int to) { return draw_between(random, from, to); };
  Scene scene{.axes = {}, .width = width, .spline = draw(0, 1) == 0, .vectors = draw(1, 2)};
  if (width == 1) scene.spline = true;  // No tolerance gives a semicircle of one cell.
  int const most_nodes = std::array{700, 70, 20}.at(static_cast<std::size_t>(dimensions - 1));
  for (int d = 0; d < dimensions; ++d) scene.axes.push_back(random_axis(random, most_nodes));
  scene.add_points(draw(1, 60), -1, 2);
  scene.add_points(draw(0, 100), 0.4, 0.45);
  if (draw(0, 1) == 0) scene.tile = TileShape(draw(2, 40), draw(2, 20), draw(1, 20));
  if (draw(0, 1) == 0) scene.subproblem = SubproblemSize(draw(1, 100));
  scene.occupancy = draw(0, 100);
  return scene;
}

TYPED_TEST(Spread, EveryMethodEqualsTheDirectSumOnRandomCasesOfEveryWidth) {
  std::mt19937 random(4);
  check_scenes(this->space(), [&](int dimensions) {
    std::vector<Scene> scenes;
    for (int width = 1; width <= 16; ++width) {
      // Recording takes its time over the thousands of threads of a wide window.
      if (std::is_same_v<TypeParam, Recording> && dimensions == 3 && width > 9) break;
      scenes.push_back(random_scene(dimensions, width, random));
    }
    return scenes;
  });
}

TYPED_TEST(Spread, PointsExactlyOnNodesAndBetweenThem) {
  check_scenes(this->space(), [](int dimensions) {
    std::vector<Scene> scenes;
    for (int const width : {2, 3, 6, 7}) {
      for (bool const spline : {false, true}) {
        Scene scene{{Axis::periodic(16, 0, 16), Axis::bounded(9, 0, 8), Axis::periodic(8, 0, 8)},
                    width,
                    spline};
        scene.axes.erase(scene.axes.begin() + dimensions, scene.axes.end());
        for (int i = -2; i <= 33; ++i) scene.points.push_back({i / 2.0, i / 2.0, i % 5 * 1.0});
        scenes.push_back(scene);
      }
    }
    return scenes;
  });
}

TYPED_TEST(Spread, PointsAtTheEndsOfThePeriodAndFarBeyondAreWrapped) {
  check_scenes(this->space(), [](int dimensions) {
    Scene scene{cube(dimensions, 12)};
    auto const single = static_cast<float>(pi);
    for (double const x :
         {pi, std::nextafter(pi, 0.0), std::nextafter(pi, 4.0), double{single},
          double{std::nextafter(single, 0.0F)}, double{std::nextafter(single, 4.0F)}, 0.0, 1e-40,
          3 * pi, 700.0, 1e10, 3e38}) {
      scene.points.push_back({x, -x, x});
      scene.points.push_back({-x, 1, -x});
    }
    Scene bounded = scene;
    bounded.axes[0] = Axis::bounded(12, -pi, pi);
    return std::vector{scene, bounded};
  });
}

TYPED_TEST(Spread, TheWidestWindowRuns) {
  check_scenes(this->space(), [](int dimensions) {
    Scene scene{cube(dimensions, 18), 16, false};
    scene.add_points(12);
    return std::vector{scene};
  });
}

TYPED_TEST(Spread, GridsOfAwkwardSizes) {
  check_scenes(this->space(), [](int dimensions) {
    std::vector<Scene> scenes;
    for (int const nodes : {1, 2, 3, 23, 61, 62, 63, 64}) {
      Scene scene{cube(dimensions, std::min(nodes, 5))};
      scene.axes.at(static_cast<std::size_t>(nodes % dimensions)) = Axis::periodic(nodes);
      scene.add_points(40);
      scenes.push_back(scene);
    }
    return scenes;
  });
}

TYPED_TEST(Spread, NoPointsGiveZeros) {
  check_scenes(this->space(),
               [](int dimensions) { return std::vector{Scene{cube(dimensions, 9)}}; });
}

TYPED_TEST(Spread, AllPointsInOneCellAreSharedBetweenTeams) {
  for (Spreader const& each : spreaders(this->space())) {
    Scene scene{cube(each.dimensions, 16), 4};
    scene.tile = TileShape(8, 8, 8);
    scene.subproblem = SubproblemSize(100);
    scene.add_points(1000, 0.51, 0.55);
    Expected const expected(each, scene);
    for (SpreadMethod const method : spread_methods) {
      SpreadReport const report = expected.check(method);
      EXPECT_EQ(report.subproblem_size, 100);
      EXPECT_GE(report.launch.request.items, 10);
    }
  }
}

// A GPU interpolates these with the threads and tiles of OutputDriven.
TYPED_TEST(Spread, DensePointsInAVolumeWithWideWindows) {
  for (Spreader const& each : spreaders(this->space())) {
    if (each.dimensions < 3 || !each.complex) continue;
    for (int const width : {6, 7}) {
      Scene scene{{Axis::periodic(13), Axis::bounded(9, 0, 1), Axis::periodic(11)}, width};
      if (width == 7)
        scene.axes = {Axis::bounded(9, 0, 1), Axis::periodic(5), Axis::bounded(24, 0, 1)};
      scene.add_points(1500, -0.1, 1.1);
      Expected(each, scene).check(SpreadMethod::OutputDriven);
    }
  }
}

/// The last axis has one tile or several. Points crowd around the ends of every axis.
Scene scene_with_long_tiles(bool volume, int width) {
  auto const axis = [](int nodes, bool periodic) {
    return periodic ? Axis::periodic(nodes) : Axis::bounded(nodes, 0, 1);
  };
  Scene scene{{axis(47, width != 6), axis(width < 7 ? 110 : 250, width != 7)}, width};
  if (volume) {
    scene.axes = {axis(37, width != 6), axis(26, width != 3),
                  axis(width < 7 ? 43 : 100, width != 7)};
  }
  scene.tile = volume ? TileShape(11, 9, 48) : TileShape(20, 120);
  scene.subproblem = SubproblemSize(width == 6 ? 3 : 50);
  scene.vectors = width == 3 ? 2 : 1;
  scene.add_points(150, -0.1, 1.1);
  scene.add_points(150, -0.03, 0.03);
  scene.add_points(150, 0.999, 1);
  return scene;
}

// No team could gather a tile this long, so a GPU takes BlockGather's tiles colour by colour.
TYPED_TEST(Spread, LongTilesAreSpreadInColours) {
  for (Spreader const& each : spreaders(this->space())) {
    if (each.dimensions == 1) continue;
    bool const volume = each.dimensions == 3;
    for (int const width : {3, 6, 7, 10, 13}) {
      if (std::is_same_v<TypeParam, Recording> && volume && width > 7) break;
      Scene const scene = scene_with_long_tiles(volume, width);
      SpreadReport const report = Expected(each, scene).check(SpreadMethod::BlockGather);
      EXPECT_EQ(report.colours > 1, TypeParam::is_gpu) << report;
    }
  }
}

// A GPU gives each of these points one thread, which reads 4, 5 or 6 rows at a time.
TYPED_TEST(Spread, PointsWhoseWindowsOverlapAtEveryEdge) {
  for (Spreader const& each : spreaders(this->space())) {
    if (each.dimensions == 1) continue;
    for (int const width : {3, 4, 5, 6, 7, 10, 11}) {
      if (each.dimensions == 3 && width > 5) break;
      Scene scene{{Axis::periodic(width), Axis::bounded(19, 0, 1), Axis::periodic(7)}, width};
      if (width % 2 == 0) std::swap(scene.axes[0], scene.axes[1]);
      scene.axes.erase(scene.axes.begin() + each.dimensions, scene.axes.end());
      scene.add_points(each.dimensions == 2 ? 150 : 400, -0.2, 1.2);
      Expected(each, scene).check(SpreadMethod::OutputDriven);
    }
  }
}

TYPED_TEST(Spread, ANodeThatIsNaNSpoilsOnlyThePointsWhoseWindowsHoldIt) {
  using Value = std::complex<float>;
  auto const space = this->space();
  Scene scene{cube(3, 14)};
  scene.add_points(2000);
  constexpr std::size_t spoilt = 5 + 14 * (6 + 14 * 7);
  std::vector<Value> field(std::size_t{14} * 14 * 14, 1);
  field[spoilt] = std::nanf("");
  Buffer const grid(space, field);
  Buffer<Value, TypeParam> values(space, scene.points.size());
  auto const along = [&](std::size_t d) { return coordinates<float>(space, scene, d); };
  // On a GPU, each of these has a kernel of its own.
  for (auto const& [method, width] :
       {std::pair(SpreadMethod::SortedAtomic, 7), std::pair(SpreadMethod::OutputDriven, 7),
        std::pair(SpreadMethod::OutputDriven, 3)}) {
    Axis const& axis = scene.axes[0];
    auto plan = make_spread_plan<Value>(prefer(SpreadPolicy(space, axis, axis, axis), method),
                                        BSpline<float>(width));
    plan.set_points(along(0).span(), along(1).span(), along(2).span());
    plan.interpolate(grid.span(), values.span());
    auto const found = values.to_host();
    for (std::size_t i = 0; i < found.size(); ++i) {
      bool holds = false;
      visit_window(scene.axes, scene.points[i], width, b_spline(width),
                   [&](std::size_t node, double /*weight*/) { holds = holds || node == spoilt; });
      EXPECT_TRUE(holds ? std::isnan(found[i].real()) : std::abs(found[i] - 1.0F) < 1e-5F)
          << method << ", point " << i << ": " << found[i];
    }
  }
}

// The rest use plans directly, of types that the scenes have compiled already.

template <class Space, class... Properties>
auto plane_plan(Space const& space, Properties const&... more) {
  return make_spread_plan<double>(
      prefer(SpreadPolicy(space, Axis::periodic(40, 0, 1), Axis::bounded(30, 0, 1)),
             SpreadMethod::Auto, more...),
      BSpline<double>(4));
}

/// Points in the unit square, well inside the bounded axis, with strengths of all magnitudes.
template <class Space>
struct Plane {
  Buffer<double, Space> x;
  Buffer<double, Space> y;
  Buffer<double, Space> strengths;
  Buffer<double, Space> grid;
  double total = 0;

  Plane(Space const& space, int points)
      : x(space, 0), y(space, 0), strengths(space, 0), grid(space, 40 * 30) {
    Scene scene{{Axis::periodic(40, 0, 1), Axis::bounded(30, 0, 1)}};
    scene.add_points(points / 2, 0.1, 0.9);
    scene.add_points(points - points / 2, 0.5, 0.51);
    x = coordinates<double>(space, scene, 0);
    y = coordinates<double>(space, scene, 1);
    std::vector<double> values;
    for (auto const& point : scene.points) total += values.emplace_back(std::exp(9 * point[0]));
    strengths = Buffer(space, values);
  }

  template <class Plan>
  std::vector<double> spread(Plan& plan) {
    plan.spread(strengths.span(), grid.span());
    return grid.to_host();
  }

  template <class Plan>
  void expect_total(Plan& plan) {
    double sum = 0;
    for (double const value : spread(plan)) sum += value;
    EXPECT_NEAR(sum, total, 1e-12 * total);
  }
};

TYPED_TEST(Spread, APlanTakesNewPointsAndKeepsACopy) {
  for (SpreadMethod const method : spread_methods) {
    auto plan = plane_plan(this->space(), method);
    for (int const points : {300, 10, 0, 2000}) {
      Plane plane(this->space(), points);
      plan.set_points(plane.x.span(), plane.y.span());
      plane.x.zero();
      plane.y.zero();
      auto moved = std::move(plan);
      EXPECT_EQ(moved.points(), points);
      plane.expect_total(moved);
      plan = std::move(moved);
    }
  }
}

TYPED_TEST(Spread, APlansMemoryFollowsItsPointsUpAndDown) {
  for (SpreadMethod const method : {SpreadMethod::SortedAtomic, SpreadMethod::BlockGather}) {
    Plane plane(this->space(), 40'000);
    auto const bytes_after = [&](auto& plan, std::size_t points) {
      plan.set_points(plane.x.span().first(points), plane.y.span().first(points));
      return explain(plan).memory_bytes;
    };
    auto plan = plane_plan(this->space(), method);
    std::set<std::int64_t> sizes;
    for (std::size_t points = 20'000; points < 22'000; points += 100) {
      sizes.insert(bytes_after(plan, points));
    }
    EXPECT_LE(sizes.size(), 6U) << method;
    for (std::size_t const points : {40'000U, 15'000U, 100U, 0U}) {
      auto fresh = plane_plan(this->space(), method);
      EXPECT_LE(bytes_after(plan, points), 2 * bytes_after(fresh, points)) << method;
    }
  }
}

TYPED_TEST(Spread, APointThatIsNotFiniteIsNamedAndTheEarlierPointsStay) {
  auto plan = plane_plan(this->space());
  Plane plane(this->space(), 100);
  plan.set_points(plane.x.span(), plane.y.span());
  for (double const bad : {std::nan(""), HUGE_VAL, -HUGE_VAL}) {
    std::vector<double> values(70'000, 0.5);
    Buffer const good(this->space(), values);
    values[41'234] = values[69'999] = bad;
    Buffer const spoilt(this->space(), values);
    EXPECT_FAILS(plan.set_points(good.span(), spoilt.span()), "point 41234 ", "NaN or infinite");
    EXPECT_FAILS(plan.set_points(spoilt.span(), good.span()), "point 41234 ");
  }
  plane.expect_total(plan);
}

TYPED_TEST(Spread, ArraysOfTheWrongSizeAreRefused) {
  auto plan = plane_plan(this->space());
  Plane plane(this->space(), 100);
  auto const strengths = plane.strengths.span();
  auto const grid = plane.grid.span();
  EXPECT_FAILS(plan.spread(strengths, grid), "call set_points first");
  EXPECT_FAILS(plan.set_points(plane.x.span(), plane.y.span().first(99)),
               "100 coordinates along x, but 99 along y");
  plan.set_points(plane.x.span(), plane.y.span());
  EXPECT_FAILS(plan.spread(strengths, grid.first(1199)), "1200 nodes, but 1199");
  EXPECT_FAILS(plan.spread(strengths, grid.first(0)), "1200 nodes, but 0");
  EXPECT_FAILS(plan.spread(strengths.first(99), grid), "100 of the strengths", "there are 99");
  EXPECT_FAILS(plan.interpolate(grid, strengths.first(99)), "100 of the values");
  EXPECT_FAILS(plan.spread(grid.last(100), grid), "must not overlap");
  plane.expect_total(plan);
}

TYPED_TEST(Spread, DeterministicGivesTheSameBitsWhateverTheLaunchHints) {
  int const points = GpuExecutionSpace<TypeParam> ? 50'000 : 5000;
  Plane plane(this->space(), points);
  auto const bits = [&](auto const&... hints) {
    auto plan = plane_plan(this->space(), Deterministic{}, SubproblemSize(700), hints...);
    plan.set_points(plane.x.span(), plane.y.span());
    EXPECT_EQ(explain(plan).method, SpreadMethod::BlockGather);
    plane.expect_total(plan);
    return plane.spread(plan);
  };
  auto const first = bits(ThreadCount(1));
  EXPECT_EQ(bits(ThreadCount(2)), first);
  EXPECT_EQ(bits(DesiredOccupancy{5}, Schedule{Dynamic{3}}, SpreadMethod::Atomic), first);
}

/// Of the type of `plane_plan`. A GPU spreads it in colours. It gives `plane` its points and grid.
template <class Space, class... Properties>
auto coloured_plan(Plane<Space>& plane, Properties const&... more) {
  Space const space = plane.grid.space();
  auto plan = make_spread_plan<double>(
      prefer(SpreadPolicy(space, Axis::periodic(47, 0, 1), Axis::periodic(110, 0, 1)),
             Deterministic{}, TileShape{20, 120}, more...),
      BSpline<double>(4));
  plan.set_points(plane.x.span(), plane.y.span());
  plane.grid = Buffer<double, Space>(space, plan.nodes());
  EXPECT_EQ(explain(plan).colours, Space::is_gpu ? 3 : 0);
  return plan;
}

TYPED_TEST(Spread, ColoursGiveTheSameBitsWhateverTheLaunchHints) {
  Plane plane(this->space(), GpuExecutionSpace<TypeParam> ? 200'000 : 3000);
  auto const bits = [&](auto const&... hints) {
    auto plan = coloured_plan(plane, hints...);
    plane.expect_total(plan);
    return plane.spread(plan);
  };
  auto const first = bits(ThreadCount(1));
  EXPECT_EQ(bits(DesiredOccupancy{5}, Schedule{Dynamic{3}}, SpreadMethod::OutputDriven), first);
  EXPECT_EQ(bits(ItemsPerThread{4}, BlockSize{64}), first);
}

TYPED_TEST(Spread, ColoursAddToAGridAndAllocateNothing) {
  Plane plane(this->space(), 3000);
  auto plan = coloured_plan(plane);
  auto const once = plane.spread(plan);
  auto const allocations =
      allocations_during([&] { plan.spread_add(plane.strengths.span(), plane.grid.span()); });
  EXPECT_TRUE(allocations == 0 || (std::is_same_v<TypeParam, Recording>));
  auto const twice = plane.grid.to_host();
  for (std::size_t i = 0; i < once.size(); ++i) EXPECT_NEAR(twice[i], 2 * once[i], 1e-13 * once[i]);

  plan.set_points(plane.x.span().first(0), plane.y.span().first(0));
  plan.spread(plane.strengths.span().first(0), plane.grid.span());
  EXPECT_THAT(plane.grid.to_host(), ::testing::Each(0));
}

// With a window of two cells, a point on a node gives that node all of its strength.
TYPED_TEST(Spread, ColoursKeepTheWholeRangeOfAFloat) {
  using Value = std::complex<float>;
  auto const space = this->space();
  Axis const axis = Axis::periodic(128, 0, 128);
  auto plan = make_spread_plan<Value>(
      prefer(SpreadPolicy(space, axis, axis), Deterministic{}, TileShape{20, 128}),
      BSpline<float>(2));
  Buffer const x(space, std::vector<float>{5, 5, 5, 5, 50, 90});
  Buffer const y(space, std::vector<float>{10, 10, 40, 70, 10, 10});
  constexpr float infinity = std::numeric_limits<float>::infinity();
  Buffer const strengths(
      space, std::vector<Value>{0x1p-140F, 0x1p-141F, 3e38F, 1e-16F, infinity, std::nanf("")});
  Buffer<Value, TypeParam> grid(space, plan.nodes());
  plan.set_points(x.span(), y.span());
  plan.spread(strengths.span(), grid.span());
  EXPECT_EQ(explain(plan).colours > 1, TypeParam::is_gpu);
  auto const nodes = grid.to_host();
  EXPECT_EQ(nodes[5 + 128 * 10].real(), 0x3p-141F);
  EXPECT_FLOAT_EQ(nodes[5 + 128 * 40].real(), 3e38F);
  EXPECT_FLOAT_EQ(nodes[5 + 128 * 70].real(), 1e-16F);
  EXPECT_EQ(nodes[50 + 128 * 10].real(), infinity);
  EXPECT_TRUE(std::isnan(nodes[90 + 128 * 10].real()));
}

TYPED_TEST(Spread, SpreadingAndInterpolatingAllocateNothing) {
  if (std::is_same_v<TypeParam, Recording>) GTEST_SKIP() << "Recording keeps each plan";
  Plane plane(this->space(), 3000);
  for (SpreadMethod const method : spread_methods) {
    auto plan = plane_plan(this->space(), method, SubproblemSize(50));
    plan.set_points(plane.x.span(), plane.y.span());
    EXPECT_EQ(allocations_during([&] {
                plan.spread(plane.strengths.span(), plane.grid.span());
                plan.interpolate(plane.grid.span(), plane.x.span());
              }),
              0U)
        << method;
    plane = Plane(this->space(), 3000);
  }
}

#if BERTH_GPU_COMPILER

// A capture refuses to allocate or to wait.
TYPED_TEST(Spread, SpreadingAndInterpolatingCanBeCaptured) {
  auto const stream = new_stream();
  Gpu const space(stream.get());
  for (SpreadMethod const method : spread_methods) {
    Plane plane(space, 3000);
    auto plan = plane_plan(space, method, SubproblemSize(50));
    plan.set_points(plane.x.span(), plane.y.span());
    auto const graph = capture(stream.get(), [&] {
      plan.spread(plane.strengths.span(), plane.grid.span());
      plan.interpolate(plane.grid.span(), plane.x.span());
    });
    check(GPU_API(GraphLaunch)(graph.get(), stream.get()));
    auto const replayed = plane.x.to_host();
    plane.expect_total(plan);
    plan.interpolate(plane.grid.span(), plane.y.span());
    EXPECT_THAT(plane.y.to_host(), ::testing::Pointwise(::testing::DoubleNear(1e-9), replayed));
  }
}

TYPED_TEST(Spread, ColoursCanBeCaptured) {
  auto const stream = new_stream();
  Plane plane(Gpu(stream.get()), 50'000);
  auto plan = coloured_plan(plane);
  auto const graph =
      capture(stream.get(), [&] { plan.spread(plane.strengths.span(), plane.grid.span()); });
  check(GPU_API(GraphLaunch)(graph.get(), stream.get()));
  auto const replayed = plane.grid.to_host();
  EXPECT_EQ(plane.spread(plan), replayed);
  plane.expect_total(plan);
}

/// Expects colours to give what Auto does, for many points of which a third crowd in a corner.
void check_colours_against_auto(Gpu const& space, Axis const& last) {
  using Value = std::complex<float>;
  Scene scene{{Axis::periodic(41), Axis::periodic(32), last}};
  scene.add_points(1'000'000);
  scene.add_points(500'000, 0.99, 1);
  auto const along = [&](std::size_t d) { return coordinates<float>(space, scene, d); };
  Buffer const strengths(space, narrowed<Value>(random_values(scene.points.size(), true, 1)));
  auto const grid_with = [&](bool coloured, auto const&... hints) {
    SpreadPolicy const policy(space, scene.axes[0], scene.axes[1], last);
    auto plan = make_spread_plan<Value>(prefer(policy, hints...), BSpline<float>(6));
    plan.set_points(along(0).span(), along(1).span(), along(2).span());
    EXPECT_EQ(explain(plan).colours > 0, coloured) << explain(plan);
    Buffer<Value, Gpu> grid(space, plan.nodes());
    plan.spread(strengths.span(), grid.span());
    return grid.to_host();
  };
  auto const usual = grid_with(false, SpreadMethod::Auto);
  float largest = 0;
  for (Value const& node : usual) largest = std::max(largest, std::abs(node));
  auto const expect_usual = [&](std::vector<Value> const& grid) {
    for (std::size_t i = 0; i < grid.size(); ++i) {
      ASSERT_LE(std::abs(grid[i] - usual[i]), 3e-5F * largest) << i << " of " << grid.size();
    }
  };
  auto const first = grid_with(true, Deterministic{});
  expect_usual(first);
  EXPECT_TRUE(grid_with(true, Deterministic{}, DesiredOccupancy{10}) == first);
  // The segments are so many that a colour takes several rounds.
  expect_usual(grid_with(true, Deterministic{}, TileShape{7, 5, 256}, SubproblemSize{64}));
}

TYPED_TEST(Spread, DeterministicTakesColoursForManyDensePoints) {
  check_colours_against_auto(this->space(), Axis::bounded(300, 0, 1));
  // The windows go round these up to six times.
  for (int const nodes : {1, 2, 5, 6}) {
    check_colours_against_auto(this->space(), Axis::periodic(nodes));
  }
}

#if BERTH_APPS_CUDA || BERTH_HIP_ON_NVIDIA

TYPED_TEST(Spread, PointsAreSortedWhileTheUsersErrorFromRunningOutStaysPending) {
  Plane plane(this->space(), 50'000);
  auto plan = plane_plan(this->space(), SpreadMethod::BlockGather);
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, std::size_t{1} << 50), cudaErrorMemoryAllocation);
  plan.set_points(plane.x.span(), plane.y.span());
  plane.expect_total(plan);
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
}

#endif

TYPED_TEST(Spread, HostMemoryIsRefusedWhereTheGpuCannotReachIt) {
  int reaches = 0;
#if BERTH_APPS_HIP
  auto const attribute = hipDeviceAttributePageableMemoryAccess;
#else
  auto const attribute = cudaDevAttrPageableMemoryAccess;
#endif
  check(GPU_API(DeviceGetAttribute)(&reaches, attribute, this->space().device()));
  if (reaches != 0) GTEST_SKIP() << "this GPU reaches all host memory";
  std::vector<double> const host(10);
  auto plan = plane_plan(this->space());
  EXPECT_FAILS(plan.set_points(host, host), "cannot reach the coordinates in host memory");
}

/// Points that go round the period in steps of the golden angle, each of strength 1.
struct GoldenSteps {
  float* coordinates;
  float* parts;

  BERTH_FUNCTION void operator()(int i) const {
    coordinates[i] = static_cast<float>((std::fmod(i * std::numbers::phi, 1.0) - 0.5) * 2 * pi);
    parts[std::int64_t{2} * i] = 1;
  }
};

struct SumOfParts {
  float const* parts;

  BERTH_FUNCTION void operator()(std::int64_t i, double& sum) const { sum += parts[i]; }
};

TYPED_TEST(Spread, AHundredMillionPointsAreAllThereInTwentyFourBytesEach) {
  using Value = std::complex<float>;
  constexpr int points = 100'000'000;
  auto const space = this->space();
  Buffer<float, TypeParam> x(space, points + 2000);
  Buffer<Value, TypeParam> strengths(space, x.size());
  Buffer<Value, TypeParam> grid(space, 1 << 24);
  parallel_for(RangePolicy(space, 0, points + 2000),
               GoldenSteps{x.data(), reinterpret_cast<float*>(strengths.data())});
  Axis const axis = Axis::periodic(256);
  for (SpreadMethod const method : spread_methods) {
    auto plan = make_spread_plan<Value>(prefer(SpreadPolicy(space, axis, axis, axis), method),
                                        BSpline<float>(2));
    plan.set_points(x.span().first(points), x.span().subspan(777, points), x.span().last(points));
    plan.spread(strengths.span().first(points), grid.span());
    double sum = 0;
    parallel_reduce(RangePolicy(space, 0, 2 * plan.nodes()),
                    SumOfParts{reinterpret_cast<float const*>(grid.data())}, sum);
    EXPECT_NEAR(sum, points, 1e-3 * points) << method;
    EXPECT_LE(explain(plan).memory_bytes, std::int64_t{24} * points) << method;
  }
}

#endif

TYPED_TEST(Spread, FloatsKeepTheirPlaceInAGridOfAHundredMillion) {
  if (std::is_same_v<TypeParam, Recording>) GTEST_SKIP() << "millions of teams take too long";
  Scene scene{{Axis::periodic(100'000'000)}};
  scene.points = {{-pi}, {pi}, {1e-9}, {3.1}};
  scene.add_points(200);
  auto const space = this->space();
  auto const x = coordinates<float>(space, scene, 0);
  Buffer const strengths(space, std::vector<float>(x.size(), 1));
  Buffer<float, TypeParam> grid(space, 100'000'000, Uninitialized{});
  std::map<std::size_t, double> expected;
  for (float const point : x.to_host()) {
    visit_window(scene.axes, {point}, 6, b_spline(6),
                 [&](std::size_t node, double weight) { expected[node] += weight; });
  }
  std::vector<float> actual(grid.size());
  for (SpreadMethod const method : spread_methods) {
    auto plan = make_spread_plan<float>(prefer(SpreadPolicy(space, scene.axes[0]), method),
                                        BSpline<float>(6));
    plan.set_points(x.span());
    plan.spread(strengths.span(), grid.span());
    grid.copy_to(actual);
    for (auto const& [node, value] : expected) {
      EXPECT_NEAR(std::exchange(actual[node], 0), value, 1e-6) << method;
    }
    EXPECT_EQ(std::ranges::count(actual, 0), std::ssize(actual)) << method;
  }
}

TYPED_TEST(Spread, MeasureTimesTheMethodsOnceAndGivesTheDirectSum) {
  set_tuning_cache({});
  Scene scene{cube(2, 40)};
  scene.add_points(300);
  Spreader const each = spreader<double, 2>(this->space());
  Expected const expected(each, scene);
  SpreadReport const first = expected.check(SpreadMethod::Measure);
  EXPECT_THAT(spread_methods, ::testing::Contains(first.method));
  EXPECT_EQ(first.launch.outcomes[0].status, Status::honoured);
  EXPECT_THAT(
      first.launch.outcomes[0].reason,
      ::testing::HasSubstr(std::is_same_v<TypeParam, Recording> ? "Auto chose" : "it timed"));
}

TYPED_TEST(Spread, ATunedPlanKeepsItsChoiceAndAPolicyAcceptsIt) {
  auto const space = this->space();
  Scene scene{cube(1, 64)};
  scene.add_points(50);
  auto const x = coordinates<float>(space, scene, 0);
  Buffer const strengths(space, std::vector(50, 1.0F));
  Buffer<float, TypeParam> grid(space, 64);
  SpreadPolicy const policy(space, scene.axes[0]);
  auto plan = make_spread_plan<float>(policy, BSpline<float>(4));
  auto const sums_up = [&] {
    auto const cells = grid.to_host();
    return std::abs(std::accumulate(cells.begin(), cells.end(), 0.0) - 50) < 1e-3;
  };
  double now = 0;
  auto const clock = [&] {
    SpreadReport const report = explain(plan);
    return now += report.method == SpreadMethod::SortedAtomic && report.tile[0] == 16 ? 1e-3 : 2e-3;
  };
  Tuning const best = plan.tune({}, {x.span()}, strengths.span(), grid.span(),
                                {.candidates = {spread_methods, TileShape{16}},
                                 .reset = [&] { grid.zero(); },
                                 .validate = sums_up,
                                 .measure = {.clock = clock}});
  EXPECT_EQ(best.report().settings, "SortedAtomic, TileShape 16") << best;
  EXPECT_NE(best.report().trials.back().status, TrialStatus::invalid) << best;
  plan.set_points(x.span());
  plan.spread(strengths.span(), grid.span());
  EXPECT_TRUE(sums_up());
  EXPECT_EQ(explain(plan).method, SpreadMethod::SortedAtomic);
  EXPECT_EQ(explain(make_spread_plan<float>(prefer(policy, best), BSpline<float>(4))).tile[0], 16);
  EXPECT_FAILS(plan.tune({}, {x.span()}, strengths.span().first(9), grid.span()),
               "there must be 50");
}

}  // namespace
}  // namespace berth::test
