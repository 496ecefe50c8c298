// What becomes of the spreading properties, and what Auto chooses, on GPUs that Recording poses as.

#include <set>

#include <berth/kernels/spread/colours.hpp>

#include "support/spreading.hpp"

namespace berth::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

auto box_on_h200(int nodes = 64, int shared_per_block = 232'448) {
  DeviceFacts device = known_device("h200");
  device.max_shared_per_block = shared_per_block;
  Axis const axis = Axis::periodic(nodes);
  return SpreadPolicy(Recording(device), axis, axis, axis);
}

/// Of complex doubles, with no points yet.
template <class P>
SpreadReport report_of(P const& policy, int width = 6) {
  return explain(make_spread_plan<std::complex<double>>(policy, BSpline<double>(width)));
}

void expect_outcome(SpreadReport const& report, char const* property, Status status,
                    char const* reason = "") {
  Outcome const outcome = report.outcome(property).value_or(Outcome{.property = "none"});
  EXPECT_EQ(outcome.property, property) << report;
  EXPECT_EQ(outcome.status, status) << report;
  EXPECT_THAT(std::string(outcome.reason), HasSubstr(reason));
}

TEST(SpreadProperties, AreReadBackAndTheLastOneWins) {
  auto const policy = prefer(box_on_h200(), SpreadMethod::Atomic, TileShape{4, 8},
                             SubproblemSize{99}, SpreadMethod::Subproblem);
  EXPECT_EQ(query(policy, SpreadMethod{}), SpreadMethod::Subproblem);
  SpreadReport const report = report_of(policy);
  EXPECT_EQ(report.method, SpreadMethod::Subproblem);
  EXPECT_EQ(report.tile, (std::array{4, 8, 8}));
  EXPECT_EQ(report.subproblem_size, 99);
  for (auto const* name : {"SpreadMethod", "TileShape", "SubproblemSize"}) {
    expect_outcome(report, name, Status::honoured);
  }
}

TEST(SpreadProperties, AreIgnoredByOtherPolicies) {
  auto const policy = prefer(RangePolicy(Serial{}, 0, 1), SpreadMethod::Atomic);
  EXPECT_EQ(explain(policy, [](int) {}).outcomes[0].status, Status::ignored);
  static_assert(!std::is_invocable_v<decltype(require), decltype(policy), TileShape>);
}

TEST(SpreadProperties, AMethodThatDoesNotFitFallsBackOrIsRefused) {
  // Its smallest tile, 16^3 complex doubles, takes all of this GPU's shared memory.
  auto const small = box_on_h200(64, 65'536);
  SpreadReport const report = report_of(prefer(small, SpreadMethod::Subproblem), 16);
  EXPECT_NE(report.method, SpreadMethod::Subproblem);
  expect_outcome(report, "SpreadMethod", Status::ignored, "does not fit in shared memory");
  EXPECT_FAILS(report_of(require(small, SpreadMethod::Subproblem), 16),
               "require(SpreadMethod) cannot be met", "does not fit in shared memory");
  EXPECT_EQ(report_of(require(box_on_h200(), SpreadMethod::Subproblem), 16).method,
            SpreadMethod::Subproblem);
}

TEST(SpreadProperties, ATileThatDoesNotFitShrinksOrPicksAnotherMethod) {
  auto const owners = prefer(box_on_h200(), SpreadMethod::OutputDriven);
  TileShape const large{40, 40, 40};
  SpreadReport const shrunk = report_of(prefer(owners, large));
  EXPECT_EQ(shrunk.method, SpreadMethod::OutputDriven);
  EXPECT_LT(shrunk.tile[0], 40);
  expect_outcome(shrunk, "TileShape", Status::clamped, "would not fit");

  SpreadReport const kept = report_of(require(owners, large));
  EXPECT_EQ(kept.method, SpreadMethod::SortedAtomic);
  EXPECT_EQ(kept.tile, large.value());
  EXPECT_FAILS(report_of(require(box_on_h200(), SpreadMethod::OutputDriven, large)),
               "require(TileShape)");
  expect_outcome(report_of(prefer(box_on_h200(600), TileShape{500})), "TileShape", Status::clamped);
  expect_outcome(report_of(prefer(owners, SpreadMethod::Atomic, large)), "TileShape",
                 Status::ignored, "does not sort");
}

TEST(SpreadProperties, DeterministicRulesOutAtomics) {
  auto const box = box_on_h200();
  EXPECT_EQ(report_of(prefer(box, Deterministic{})).method, SpreadMethod::BlockGather);
  for (SpreadMethod const method : spread_methods) {
    if (method == SpreadMethod::BlockGather) continue;
    SpreadReport const both = report_of(prefer(box, method, Deterministic{}));
    EXPECT_EQ(both.method, SpreadMethod::BlockGather);
    expect_outcome(both, "SpreadMethod", Status::ignored, "against Deterministic");
    expect_outcome(both, "Deterministic", Status::honoured);
    expect_outcome(report_of(prefer(require(box, method), Deterministic{})), "Deterministic",
                   Status::ignored);
    EXPECT_FAILS(report_of(require(box, method, Deterministic{})), "against Deterministic");
  }
}

TEST(SpreadProperties, LaunchHintsReachTheKernelOfEveryMethod) {
  for (SpreadMethod const method : spread_methods) {
    auto const policy = prefer(box_on_h200(8), method, DesiredOccupancy{25}, LaunchBounds<64>{});
    auto plan = make_spread_plan<std::complex<double>>(policy, BSpline<double>(4));
    std::vector const x{0.5};
    std::vector<std::complex<double>> grid(512);
    plan.set_points(x, x, x);
    policy.space().clear();
    plan.spread(std::vector<std::complex<double>>(1), grid);
    LaunchPlan const& launched = policy.space().launches().back();
    EXPECT_EQ(launched.label, "berth::spread");
    EXPECT_EQ(launched.occupancy(), 25) << method;
    EXPECT_EQ(launched.dynamic_shared, explain(plan).launch.dynamic_shared);
    expect_outcome(explain(plan), "DesiredOccupancy", Status::honoured);
    expect_outcome(explain(plan), "LaunchBounds", Status::ignored);
  }
  auto const atomic = require(box_on_h200(), SpreadMethod::Atomic, BlockSize{64});
  EXPECT_EQ(report_of(atomic).launch.block_size, 64);
}

TEST(SpreadProperties, BadValuesAreErrors) {
  EXPECT_FAILS(TileShape(8, 0), "TileShape", "but is 0");
  EXPECT_FAILS(SubproblemSize(-1), "SubproblemSize");
  EXPECT_FAILS(Axis::periodic(0), "nodes of a periodic axis");
  EXPECT_FAILS(Axis::periodic(1LL << 31), "1073741824");
  EXPECT_FAILS(Axis::bounded(1, 0, 1), "must be from 2");
  EXPECT_FAILS(Axis::periodic(8, 1, 1), "above its lower end");
  EXPECT_FAILS(Axis::bounded(8, 0, std::nan("")), "finite");
  EXPECT_FAILS(box_on_h200(1 << 30), "at most 2^36 nodes");
  EXPECT_FAILS(make_spread_plan<float>(box_on_h200(), Lopsided{17}), "width must be from 1 to 16");
}

SpreadReport choice_for(int nodes, int points, double side) {
  Scene scene{cube(3, nodes)};
  scene.add_points(points, 0.5, 0.5 + side);
  auto const policy = box_on_h200(nodes);
  auto plan = make_spread_plan<std::complex<float>>(policy, ExpSemicircle<float>(1e-5));
  auto const along = [&](std::size_t d) { return coordinates<float>(policy.space(), scene, d); };
  plan.set_points(along(0).span(), along(1).span(), along(2).span());
  return explain(plan);
}

TEST(SpreadAuto, FollowsThePointsAndSaysWhy) {
  SpreadReport const sparse = choice_for(256, 200'000, 1);
  EXPECT_EQ(sparse.method, SpreadMethod::BlockGather);
  EXPECT_NEAR(sparse.occupied, 1, 0.01);
  EXPECT_NEAR(sparse.crowding, 1, 0.2);
  SpreadReport const clustered = choice_for(256, 200'000, 1.0 / 8);
  EXPECT_EQ(clustered.method, SpreadMethod::OutputDriven);
  EXPECT_LT(clustered.occupied, 0.01);
  EXPECT_GT(clustered.crowding, 200);
  EXPECT_EQ(choice_for(64, 200'000, 1).method, SpreadMethod::OutputDriven);
  EXPECT_LE(clustered.memory_bytes, 24 * clustered.points);
  EXPECT_THAT(::testing::PrintToString(clustered),
              AllOf(HasSubstr("200000 points into 256 x 256 x 256 nodes, width 6"),
                    HasSubstr("OutputDriven: Auto expects it to be the fastest"),
                    HasSubstr("BlockGather"), HasSubstr("launch 'berth::spread' on")));
}

/// The cells in a tile, for 16 moving points in each cell that lie cell by cell or are shuffled.
int tile_cells_for_moving_points(bool shuffled) {
  constexpr int side = 24;
  std::vector<std::array<float, 3>> points;
  for (int i = 0; i < 16 * side * side * side; ++i) {
    auto const middle = [&](int stride) {
      int const cell = i / 16 / stride % side;
      return static_cast<float>(cell) + 0.5F;
    };
    points.push_back({middle(1), middle(side), middle(side * side)});
  }
  if (shuffled) std::ranges::shuffle(points, std::mt19937(1));

  DeviceFacts device = known_device("h200");
  device.multiprocessors = 1;  // Otherwise the tiles shrink until each has one.
  Axis const axis = Axis::periodic(side, 0, side);
  SpreadPolicy const policy(Recording(device), axis, axis, axis);
  auto plan = make_spread_plan<float>(prefer(policy, SpreadMethod::Subproblem), BSpline<float>(3));
  (void)plan.move_points(coordinates_from(
      std::ssize(points), [&](int i) { return points[static_cast<std::size_t>(i)]; }));
  auto const [x, y, z] = explain(plan).tile;
  return x * y * z;
}

TEST(SpreadAuto, MovingPointsInNoOrderGetSmallerTiles) {
  EXPECT_LE(2 * tile_cells_for_moving_points(true), tile_cells_for_moving_points(false));
}

/// Complex floats with a window of 6 cells, uniform on the grid.
detail::spread::Problem uniform_problem(std::vector<Axis> const& axes, int points,
                                        DeviceFacts const& device = known_device("h200")) {
  return {.grid = detail::spread::lay_out(axes.data(), static_cast<int>(axes.size()), 6),
          .parts = 2,
          .points = points,
          .regions = {{1, 1}},
          .gpu = true,
          .device = device,
          .max_scratch = device.max_shared_per_block};
}

detail::spread::Shape shape_for(detail::spread::Problem const& problem, bool deterministic) {
  LaunchRequest request;
  request.deterministic = deterministic;
  return detail::spread::choose(problem, request).shape;
}

TEST(SpreadColours, AreTakenForManyDensePointsButNeverInPlaceOfOutputDriven) {
  auto const dense = uniform_problem(cube(3, 128), 20'971'520);
  EXPECT_TRUE(shape_for(dense, true).coloured);
  EXPECT_EQ(shape_for(dense, true).method, SpreadMethod::BlockGather);
  EXPECT_FALSE(shape_for(uniform_problem(cube(3, 512), 2'000'000), true).coloured);
  EXPECT_FALSE(shape_for(uniform_problem(cube(3, 32), 10'000), true).coloured);
  EXPECT_FALSE(shape_for(uniform_problem(cube(3, 5), 20'971'520), true).coloured);
  for (int const dimensions : {2, 3}) {
    for (int points = 1; points < 1 << 28; points *= 3) {
      EXPECT_FALSE(shape_for(uniform_problem(cube(dimensions, 300), points), false).coloured);
    }
  }
}

TEST(SpreadColours, AreNotTakenForTheSakeOfASubproblemSize) {
  LaunchRequest request;
  request.deterministic = true;
  request.spread.subproblem_size = 300;
  auto const choice = detail::spread::choose(uniform_problem(cube(3, 512), 2'000'000), request);
  EXPECT_FALSE(choice.shape.coloured);
  EXPECT_EQ(choice.size.status, Status::clamped);
}

TEST(SpreadColours, DeterministicMakesTheSameChoiceOnEveryGpu) {
  auto const what_sets_the_bits = [](int points, DeviceFacts const& device) {
    auto const problem = uniform_problem(cube(3, 100), points, device);
    auto const shape = shape_for(problem, true);
    auto const& axes = shape.grid.axes;
    return std::array{axes[0].tile, axes[1].tile, axes[2].tile, shape.chunk,
                      shape.coloured ? detail::spread::usual_segments(problem, shape) : 0};
  };
  for (int points = 1000; points < 1 << 28; points *= 2) {
    for (DeviceFacts const& device : known_devices()) {
      EXPECT_EQ(what_sets_the_bits(points, device),
                what_sets_the_bits(points, known_device("h200")))
          << device.name << ", " << points;
    }
  }
}

/// Expects each tile of a plane to have one slot, and no node to be reached twice in one colour.
void expect_proper_colouring(Axis const& axis, int tile) {
  auto const shape = detail::spread::shape_of(uniform_problem({axis, Axis::periodic(6)}, 1),
                                              SpreadMethod::BlockGather, {{tile, 6, 1}, true}, {});
  ASSERT_EQ(shape.has_value(), !axis.is_periodic() || axis.nodes() >= tile + 5);
  if (!shape) return;
  auto const colouring = detail::spread::Colouring::of(*shape);
  std::multiset<int> tiles;
  std::set<std::pair<int, int>> reached;
  for (int slot = 0; slot < colouring.slots(); ++slot) {
    int const number = colouring.tile(slot);
    if (number < 0) continue;
    tiles.insert(number);
    for (int place = number * tile; place < (number + 1) * tile + 5; ++place) {
      int const node = shape->grid.axes[0].node(place);
      EXPECT_TRUE(node < 0 || reached.emplace(slot / colouring.slots_per_colour(), node).second);
    }
  }
  EXPECT_EQ(std::ssize(tiles), shape->grid.tiles());
  for (int const number : tiles) EXPECT_EQ(tiles.count(number), 1U);
}

TEST(SpreadColours, NoTwoTilesOfAColourReachTheSameNode) {
  for (int nodes = 2; nodes < 80; ++nodes) {
    for (int tile = 1; tile <= std::min(nodes, 12); ++tile) {
      SCOPED_TRACE(std::to_string(nodes) + " nodes, tiles of " + std::to_string(tile));
      expect_proper_colouring(Axis::periodic(nodes), tile);
      expect_proper_colouring(Axis::bounded(nodes, 0, 1), tile);
    }
  }
}

TEST(SpreadColours, AColourWithTooManySegmentsTakesEvenRounds) {
  std::vector<std::array<int, 2>> rounds;
  for (auto const [first, size] : detail::spread::cut_into_rounds(std::array{0, 10, 10, 31}, 10)) {
    rounds.push_back({first, size});
  }
  EXPECT_EQ(rounds, (std::vector<std::array<int, 2>>{{0, 10}, {10, 7}, {17, 7}, {24, 7}}));
}

TEST(SpreadAuto, FewerTeamsAddToAGridThatTheWindowWrapsAround) {
  auto const chunk_for = [](int nodes) {
    auto problem = uniform_problem(cube(3, nodes), 1 << 18);
    problem.spot = problem.points;
    return shape_for(problem, false).chunk;
  };
  EXPECT_LE(chunk_for(8), 256);
  EXPECT_GE(chunk_for(3), 512);
}

TEST(SpreadSurvey, SamplesOnePointOfEachStride) {
  constexpr int bits = 4;
  constexpr int points = 5000;
  std::vector<int> in_stride(points >> bits);
  std::set<int> offsets;
  for (int item = 0; item < points; ++item) {
    int const point = detail::spread::sampled_point(item, bits, points);
    ASSERT_LT(point, points);
    if (point < 0 || point >> bits == points >> bits) continue;  // The last stride is short.
    ++in_stride.at(static_cast<std::size_t>(point >> bits));
    offsets.insert(point % (1 << bits));
  }
  EXPECT_THAT(in_stride, ::testing::Each(1));
  EXPECT_EQ(offsets.size(), 1U << bits);
}

}  // namespace
}  // namespace berth::test
