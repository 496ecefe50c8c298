// Points that move from step to step: the sums stay right, and the plan sorts only when that pays.

#include <numeric>

#include "support/particle_plans.hpp"
#include "support/particle_sums.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(SpreadMoving);

template <class Space>
ParticlePlanType yee_plan_type(Space const& space) {
  return particle_plan_type<float, 3, 4, 6>(space);
}

template <class Space>
ParticlePlanType planar_plan_type(Space const& space) {
  return particle_plan_type<double, 2, 2, 2>(space);
}

/// Cells that are 1 long, in several tiles along each axis. The second axis is bounded.
ParticleScene tiled_scene(ParticlePlanType const& type, int order) {
  if (type.dimensions == 2) {
    return {{Axis::periodic(90, 0, 90), Axis::bounded(71, 0, 70)}, yee_shapes(order)};
  }
  return {{Axis::periodic(26, 0, 26), Axis::bounded(21, 0, 20), Axis::periodic(19, 0, 19)},
          yee_shapes(order)};
}

/// Moves every `nth` point by up to `cells` along each axis.
void jostle(Positions& points, double cells, unsigned seed, std::size_t nth = 1) {
  std::mt19937 random(seed);
  std::uniform_real_distribution step(-cells, cells);
  for (std::size_t i = 0; i < points.size(); i += nth) {
    for (double& x : points[i]) x += step(random);
  }
}

Positions in_order(Positions const& points, std::vector<int> const& order) {
  Positions ordered;
  ordered.reserve(order.size());
  for (int const i : order) ordered.push_back(points.at(static_cast<std::size_t>(i)));
  return ordered;
}

void sort_by_cell(Positions& points) {
  std::ranges::sort(points, {}, [](auto const& point) {
    return std::array{std::floor(point[2]), std::floor(point[1]), std::floor(point[0])};
  });
}

/// A plan of each method, which all follow the same points.
class PlansInStep {
 public:
  PlansInStep(ParticlePlanType const& type, ParticleScene const& scene) : type_(type) {
    plans_.push_back(type.make(scene, SpreadMethod::Auto));
    for (SpreadMethod const method : spread_methods) {
      // These two start anew at each step, and Recording takes seconds over them in a volume.
      bool const exact =
          method == SpreadMethod::OutputDriven || method == SpreadMethod::BlockGather;
      if (!exact || !type.recorded || type.dimensions < 3)
        plans_.push_back(type.make(scene, method));
    }
  }

  void check_step(ParticleScene const& scene) {
    SCOPED_TRACE("step " + std::to_string(steps_++) + " in " + std::to_string(type_.dimensions) +
                 " dimensions");
    ParticleSums const sums(type_, scene);
    for (auto const& plan : plans_) {
      plan->move_points(scene.points, 1);  // With few uses, a plan puts up with the most strays.
      sums.expect_both(*plan);
      SpreadReport const report = plan->report();
      EXPECT_EQ(report.points, std::ssize(scene.points));
      if (report.method == SpreadMethod::Subproblem && report.strays > 0) met_strays_ = true;
    }
  }

  /// Whether Subproblem has run with points outside their tile.
  [[nodiscard]] bool met_strays() const { return met_strays_; }

 private:
  ParticlePlanType type_;
  std::vector<std::unique_ptr<ParticlePlan>> plans_;
  int steps_ = 0;
  bool met_strays_ = false;
};

template <class Space>
void for_moving_types(Space const& space, std::function<void(ParticlePlanType const&)> const& run) {
  run(planar_plan_type(space));
  run(yee_plan_type(space));
}

TYPED_TEST(SpreadMoving, StayRightOverManySmallMoves) {
  for_moving_types(this->space(), [](ParticlePlanType const& type) {
    for (bool const ordered : {false, true}) {
      ParticleScene scene = tiled_scene(type, 3);
      scene.add_points(600);
      if (ordered) sort_by_cell(scene.points);
      PlansInStep plans(type, scene);
      for (unsigned step = 0; step < (type.recorded ? 4U : 8U); ++step) {
        plans.check_step(scene);
        jostle(scene.points, 0.9, step);
      }
    }
  });
}

TYPED_TEST(SpreadMoving, StraysFarFromTheirTileAreRight) {
  for_moving_types(this->space(), [](ParticlePlanType const& type) {
    for (int const order : {2, 4, 5}) {
      if (type.recorded && order > 4) break;  // A GPU sorts for so wide a window at each step.
      ParticleScene scene = tiled_scene(type, order);
      scene.tile = TileShape(6, 6, 6);
      scene.add_points(800);
      PlansInStep plans(type, scene);
      plans.check_step(scene);
      for (unsigned const nth : {799U, 97U, 1U}) {
        jostle(scene.points, nth == 1 ? 10 : 200, nth, nth);
        plans.check_step(scene);
      }
      EXPECT_TRUE(plans.met_strays() || order > 4) << order;
    }
  });
}

TYPED_TEST(SpreadMoving, TheirNumberCanChange) {
  for_moving_types(this->space(), [](ParticlePlanType const& type) {
    ParticleScene scene = tiled_scene(type, 3);
    PlansInStep plans(type, scene);
    for (int const count : {0, 500, 501, 499, 1, 0, 0, 1200, 33}) {
      scene.add_points(std::max(0, count - static_cast<int>(scene.points.size())));
      scene.points.resize(static_cast<std::size_t>(count));
      plans.check_step(scene);
    }
  });
}

TYPED_TEST(SpreadMoving, ThousandsCanGatherInOneCellAndDisperse) {
  for_moving_types(this->space(), [](ParticlePlanType const& type) {
    ParticleScene scene = tiled_scene(type, 3);
    scene.points.assign(std::is_same_v<TypeParam, Recording> ? 5000 : 12'000, {7.5, 8.5, 15.5});
    jostle(scene.points, 0.49, 1);
    PlansInStep plans(type, scene);
    plans.check_step(scene);
    jostle(scene.points, 9, 2);
    plans.check_step(scene);
    std::ranges::fill(scene.points, std::array{0.125, 19.25, 0.0});
    plans.check_step(scene);
  });
}

TYPED_TEST(SpreadMoving, DenseAndSparse) {
  for_moving_types(this->space(), [](ParticlePlanType const& type) {
    bool const flat = type.dimensions == 2;
    ParticleScene dense(cube(type.dimensions, flat ? 18 : 7), yee_shapes(4));
    dense.add_points(5000);
    ParticleScene sparse(cube(type.dimensions, flat ? 200 : 36), yee_shapes(4));
    sparse.add_points(40);
    for (ParticleScene* const scene : {&dense, &sparse}) {
      PlansInStep plans(type, *scene);
      plans.check_step(*scene);
      jostle(scene->points, scene->axes[0].spacing(), 1);
      plans.check_step(*scene);
    }
  });
}

TYPED_TEST(SpreadMoving, TakeAnyTileAndSubproblemSize) {
  for_moving_types(this->space(), [](ParticlePlanType const& type) {
    for (auto const& [tile, size] :
         {std::pair(TileShape(2, 3, 2), 1000), std::pair(TileShape(7, 5, 3), 3),
          std::pair(TileShape(16, 1, 4), 33), std::pair(TileShape(256, 256, 256), 100)}) {
      ParticleScene scene = tiled_scene(type, 3);
      scene.tile = tile;
      scene.subproblem = SubproblemSize(size);
      scene.add_points(200);
      scene.add_points(200, 0.4, 0.5);
      PlansInStep plans(type, scene);
      plans.check_step(scene);
      jostle(scene.points, 1.5, 1);
      plans.check_step(scene);
    }
  });
}

TYPED_TEST(SpreadMoving, APlanCanAlternateBetweenSettingAndMoving) {
  auto const type = planar_plan_type(this->space());
  for (SpreadMethod const method : spread_methods) {
    ParticleScene scene = tiled_scene(type, 3);
    scene.add_points(700);
    auto const plan = type.make(scene, method);
    for (unsigned step = 0; step < 5; ++step) {
      jostle(scene.points, 3, step);
      step % 2 == 0 ? plan->move_points(scene.points, 50) : plan->set_points(scene.points);
      ParticleSums(type, scene).expect_both(*plan);
    }
  }
}

/// Enough points in random order, on a large enough grid, that many uses repay a sort.
ParticleScene shuffled_scene() {
  Axis const axis = Axis::periodic(64, 0, 64);
  ParticleScene scene({axis, axis, axis}, yee_shapes(3));
  scene.add_points(100'000);
  return scene;
}

TYPED_TEST(SpreadMoving, AreSortedAgainOnlyOnceManyHaveLeftTheirTile) {
  ParticleScene scene = shuffled_scene();
  auto const plan = yee_plan_type(this->space()).make(scene, SpreadMethod::Subproblem);
  auto const after_move = [&] {
    plan->move_points(scene.points, 2);
    return plan->report();
  };
  EXPECT_EQ(plan->report().sorts, 0);
  EXPECT_EQ(after_move().sorts, 1);
  EXPECT_EQ(after_move().strays, 0);

  jostle(scene.points, 0.01, 1);
  EXPECT_EQ(after_move().sorts, 1);
  jostle(scene.points, 30, 2, 499);
  SpreadReport const few = after_move();
  EXPECT_EQ(few.sorts, 1) << few;
  EXPECT_GT(few.strays, 0) << few;
  EXPECT_LT(few.strays, 0.05) << few;

  jostle(scene.points, 30, 3);
  EXPECT_EQ(after_move().sorts, 2);
  EXPECT_EQ(after_move().sorts, 2);
}

TYPED_TEST(SpreadMoving, OtherUsesAloneCauseNoSort) {
  ParticleScene const scene = shuffled_scene();
  auto const plan = yee_plan_type(this->space()).make(scene, SpreadMethod::Subproblem);
  for (int const uses : {2, 3, 2, 1}) plan->move_points(scene.points, uses);
  EXPECT_EQ(plan->report().sorts, 1);
}

TYPED_TEST(SpreadMoving, MoreUsesMakeASortPaySooner) {
  auto const steps_without_sort = [&](int uses) {
    ParticleScene scene = shuffled_scene();
    auto const plan = yee_plan_type(this->space()).make(scene, SpreadMethod::Subproblem);
    plan->move_points(scene.points, uses);
    unsigned steps = 0;
    for (; steps < 30 && plan->report().sorts == 1; ++steps) {
      jostle(scene.points, 30, steps, 401 - 13 * steps);
      plan->move_points(scene.points, uses);
    }
    return steps;
  };
  EXPECT_LT(steps_without_sort(1000), steps_without_sort(1));
}

TYPED_TEST(SpreadMoving, AtomicNeverSortsAndTheExactMethodsAlwaysDo) {
  auto const type = planar_plan_type(this->space());
  ParticleScene scene = tiled_scene(type, 3);
  scene.add_points(2000);
  for (SpreadMethod const method :
       {SpreadMethod::Atomic, SpreadMethod::OutputDriven, SpreadMethod::BlockGather}) {
    auto const plan = type.make(scene, method);
    for (unsigned step = 0; step < 3; ++step) {
      jostle(scene.points, 0.1, step);
      plan->move_points(scene.points, 1000);
    }
    EXPECT_EQ(plan->report().sorts, method == SpreadMethod::Atomic ? 0 : 3) << method;
    if (method == SpreadMethod::Atomic) {
      EXPECT_THAT(plan->order(), ::testing::IsEmpty());
    }
  }
}

/// From each point to the next, on average.
double mean_hop(Positions const& points) {
  double sum = 0;
  for (std::size_t i = 1; i < points.size(); ++i) {
    auto const& [x, y, z] = points[i - 1];
    sum += std::hypot(points[i][0] - x, points[i][1] - y, points[i][2] - z);
  }
  return sum / static_cast<double>(points.size() - 1);
}

TYPED_TEST(SpreadMoving, TheOrderHasEachPointOnceAndKeepsNeighboursTogether) {
  ParticleScene scene = shuffled_scene();
  scene.tile = TileShape(8, 8, 8);
  std::vector<int> all(scene.points.size());
  std::iota(all.begin(), all.end(), 0);
  for (SpreadMethod const method : std::span(spread_methods).subspan(1)) {
    auto const plan = yee_plan_type(this->space()).make(scene, method);
    for (bool const moved : {true, false}) {
      moved ? plan->move_points(scene.points, 1000) : plan->set_points(scene.points);
      auto order = plan->order();
      ASSERT_EQ(order.size(), all.size()) << method << (moved ? ", moved" : ", set");
      EXPECT_LT(mean_hop(in_order(scene.points, order)), mean_hop(scene.points) / 3) << method;
      std::ranges::sort(order);
      EXPECT_TRUE(order == all) << method;
    }
  }
}

TYPED_TEST(SpreadMoving, ThoseThatTheUserPutsInOrderAreTakenAsTheyLie) {
  auto const type = planar_plan_type(this->space());
  for (SpreadMethod const method : {SpreadMethod::SortedAtomic, SpreadMethod::Subproblem}) {
    ParticleScene scene({Axis::periodic(300, 0, 300), Axis::periodic(200, 0, 200)}, yee_shapes(3));
    scene.add_points(10'000);
    auto const plan = type.make(scene, method);
    plan->move_points(scene.points, 2);
    ASSERT_EQ(plan->order().size(), scene.points.size()) << plan->report();
    scene.points = in_order(scene.points, plan->order());
    jostle(scene.points, 0.05, 1);
    plan->move_points(scene.points, 2);
    EXPECT_EQ(plan->report().sorts, 1) << method;
    EXPECT_THAT(plan->order(), ::testing::IsEmpty()) << method;
    ParticleSums(type, scene).expect_both(*plan);

    std::ranges::shuffle(scene.points, std::mt19937(2));
    plan->move_points(scene.points, 2);
    ParticleSums(type, scene).expect_both(*plan);
  }
}

TYPED_TEST(SpreadMoving, TakeAtMostSixteenBytesEach) {
  ParticleScene scene = shuffled_scene();
  for (SpreadMethod const method : {SpreadMethod::Auto, SpreadMethod::Atomic,
                                    SpreadMethod::SortedAtomic, SpreadMethod::Subproblem}) {
    auto const plan = yee_plan_type(this->space()).make(scene, method);
    for (unsigned step = 0; step < 3; ++step) {
      jostle(scene.points, 30, step);
      plan->move_points(scene.points, 2);
      EXPECT_LE(plan->report().memory_bytes, 16 * std::ssize(scene.points)) << plan->report();
    }
  }
}

}  // namespace
}  // namespace berth::test
