// Several components, staggering, strides and gradients: every method against the direct sum, with
// points that are set and points that are moved.

#include <numeric>

#include "support/particle_plans.hpp"
#include "support/particle_sums.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(SpreadComponents);

template <class Space>
std::vector<ParticlePlanType> component_plan_types(Space const& space) {
  return {particle_plan_type<float, 1, 16, 16>(space), particle_plan_type<double, 2, 2, 2>(space),
          particle_plan_type<float, 3, 4, 6>(space), particle_plan_type<double, 3, 1, 1>(space),
          particle_plan_type<std::complex<float>, 2, 2, 1>(space)};
}

using MakeParticleScenes = std::function<std::vector<ParticleScene>(ParticlePlanType const&)>;
using CheckParticlePlan = std::function<void(ParticleSums&, ParticlePlan&)>;

std::string describe_case(ParticlePlanType const& type, std::size_t scene) {
  return "scene " + std::to_string(scene) + (type.single ? ", float, " : ", double, ") +
         (type.complex ? "complex, " : "") + std::to_string(type.spread) + " components";
}

/// On Recording, a method takes the points in only one of the two ways, by turns.
void check_each_method(ParticlePlanType const& type, ParticleScene const& scene, std::size_t turn,
                       CheckParticlePlan const& check) {
  ParticleSums sums(type, scene);
  std::vector methods(spread_methods.begin(), spread_methods.end());
  methods.push_back(SpreadMethod::Auto);
  for (SpreadMethod const method : methods) {
    auto const plan = type.make(scene, method);
    ++turn;
    for (bool const moved : {false, true}) {
      if (type.recorded && moved == (turn % 2 == 0)) continue;
      SCOPED_TRACE(moved ? "move_points" : "set_points");
      moved ? plan->move_points(scene.points, 2) : plan->set_points(scene.points);
      check(sums, *plan);
      // Wider windows need not fit a team's scratch memory.
      SpreadReport const report = plan->report();
      if (method != SpreadMethod::Auto && report.width <= 8) {
        EXPECT_EQ(report.method, method) << report;
      }
    }
  }
}

void expect_both_directions(ParticleSums& sums, ParticlePlan& plan) {
  sums.expect_both(plan);
}

template <class Space>
void check_particle_scenes(Space const& space, MakeParticleScenes const& make,
                           CheckParticlePlan const& check = expect_both_directions) {
  for (ParticlePlanType const& type : component_plan_types(space)) {
    auto const scenes = make(type);
    for (std::size_t i = 0; i < scenes.size(); ++i) {
      SCOPED_TRACE(describe_case(type, i));
      check_each_method(type, scenes[i], i, check);
    }
  }
}

std::vector<Axis> first_axes(std::vector<Axis> axes, ParticlePlanType const& type) {
  axes.erase(axes.begin() + type.dimensions, axes.end());
  return axes;
}

/// Uneven axes, of which one is bounded, with points inside and outside.
ParticleScene uneven_scene(ParticlePlanType const& type, ComponentShapes const& shapes) {
  ParticleScene scene(
      first_axes({Axis::periodic(21, -1, 2), Axis::bounded(13, 0.5, 7), Axis::periodic(10)}, type),
      shapes);
  scene.add_points(60);
  scene.add_points(30, -0.4, 1.4);
  return scene;
}

/// Along its staggered axes, a component's order is one less.
ComponentShapes energy_conserving_shapes(int order) {
  ComponentShapes shapes = yee_shapes(order);
  for (auto* const direction : {&shapes.spread, &shapes.interpolated}) {
    for (ComponentShape& shape : *direction) {
      for (std::size_t d = 0; d < 3; ++d) shape.widths.at(d) -= shape.staggered.at(d) ? 1 : 0;
    }
  }
  return shapes;
}

/// Past a width of 4, half of the windows are semicircles.
ComponentShapes random_shapes(ParticlePlanType const& type, int widest, std::mt19937& random) {
  auto const draw = [&] {
    ComponentShape shape;
    for (std::size_t d = 0; d < 3; ++d) {
      int const width = shape.widths.at(d) = draw_between(random, 1, widest);
      shape.staggered.at(d) = width < 16 && draw_between(random, 0, 1) == 0;
      shape.semicircle.at(d) =
          width > 4 && (width <= 8 || !type.single) && draw_between(random, 0, 1) == 0;
    }
    return shape;
  };
  ComponentShapes shapes;
  std::generate_n(std::back_inserter(shapes.spread), type.spread, draw);
  std::generate_n(std::back_inserter(shapes.interpolated), type.interpolated, draw);
  return shapes;
}

ParticleScene random_particle_scene(ParticlePlanType const& type, int widest,
                                    std::mt19937& random) {
  auto const draw = [&](int from, int to) { return draw_between(random, from, to); };
  ParticleScene scene({}, random_shapes(type, widest, random));
  int const most_nodes = std::array{300, 50, 18}.at(static_cast<std::size_t>(type.dimensions - 1));
  for (int d = 0; d < type.dimensions; ++d) scene.axes.push_back(random_axis(random, most_nodes));
  scene.add_points(draw(1, 60), -1, 2);
  scene.add_points(draw(0, 100), 0.4, 0.45);
  if (draw(0, 1) == 0) scene.tile = TileShape(draw(2, 40), draw(2, 20), draw(1, 20));
  if (draw(0, 1) == 0) scene.subproblem = SubproblemSize(draw(1, 100));
  return scene;
}

/// B-splines of low order, which have kernels of their own, and wider windows.
std::vector<ParticleScene> narrow_and_wide_scenes(ParticlePlanType const& type) {
  std::mt19937 random(7);
  return {uneven_scene(type, yee_shapes(3)), uneven_scene(type, random_shapes(type, 4, random)),
          uneven_scene(type, random_shapes(type, 7, random))};
}

TYPED_TEST(SpreadComponents, OnAYeeGridOfEachOrder) {
  check_particle_scenes(this->space(), [](ParticlePlanType const& type) {
    std::vector<ParticleScene> scenes;
    for (int order = 1; order <= 5; ++order)
      scenes.push_back(uneven_scene(type, yee_shapes(order)));
    return scenes;
  });
}

TYPED_TEST(SpreadComponents, WithALowerOrderAlongTheStaggeredAxes) {
  check_particle_scenes(this->space(), [](ParticlePlanType const& type) {
    std::vector<ParticleScene> scenes;
    for (int order = 2; order <= 5; ++order) {
      scenes.push_back(uneven_scene(type, energy_conserving_shapes(order)));
    }
    return scenes;
  });
}

TYPED_TEST(SpreadComponents, OnRandomCasesOfMixedWindows) {
  std::mt19937 random(5);
  check_particle_scenes(this->space(), [&](ParticlePlanType const& type) {
    std::vector<ParticleScene> scenes;
    for (int const widest : {2, 3, 4, 4, 6, 8, 16}) {
      // Recording takes its time over the thousands of threads of a wide window.
      if (type.recorded && type.dimensions == 3 && widest > 8) break;
      scenes.push_back(random_particle_scene(type, widest, random));
    }
    return scenes;
  });
}

TYPED_TEST(SpreadComponents, TheWidestStaggeredWindowRuns) {
  check_particle_scenes(this->space(), [](ParticlePlanType const& type) {
    std::vector const shapes{spline_shape(15, 7), spline_shape(16)};
    ParticleScene scene(cube(type.dimensions, 18), {shapes, shapes});
    scene.add_points(6);
    return std::vector(type.recorded && type.dimensions == 3 ? 0 : 1, scene);
  });
}

TYPED_TEST(SpreadComponents, OnAxesShorterThanAWindow) {
  check_particle_scenes(this->space(), [](ParticlePlanType const& type) {
    std::vector<ParticleScene> scenes;
    for (int const order : {4, 6}) {
      for (auto const& axes :
           {std::vector{Axis::periodic(1), Axis::periodic(3), Axis::periodic(2)},
            std::vector{Axis::periodic(3), Axis::bounded(2, 0, 1), Axis::periodic(1)}}) {
        scenes.emplace_back(first_axes(axes, type), yee_shapes(order)).add_points(30, -1, 2);
      }
    }
    return scenes;
  });
}

TYPED_TEST(SpreadComponents, PointsBeyondBoundedAxesLoseWhatLiesOutside) {
  check_particle_scenes(this->space(), [](ParticlePlanType const& type) {
    std::vector<ParticleScene> scenes;
    for (int const order : {1, 4, 5}) {
      Axis const axis = Axis::bounded(9, -1, 1);
      auto& scene = scenes.emplace_back(first_axes({axis, axis, axis}, type), yee_shapes(order));
      scene.add_points(120, -0.45, 1.45);
      for (double const far : {-3e38, -1e10, 50.0, 3e9}) {
        scene.points.push_back({far, 0.1, 0.1});
        scene.points.push_back({0.1, far, far});
      }
    }
    return scenes;
  });
}

TYPED_TEST(SpreadComponents, PointsManyPeriodsAwayAreWrapped) {
  check_particle_scenes(this->space(), [](ParticlePlanType const& type) {
    ParticleScene scene(cube(type.dimensions, 12), yee_shapes(3));
    for (double const x : {std::numbers::pi, -1e-40, 700.0, 1e10, 3e38}) {
      scene.points.push_back({x, -x, x});
      scene.points.push_back({-x, 1, -x});
    }
    return std::vector{scene};
  });
}

// At width 1, a tie moves all of a point's strength.
TYPED_TEST(SpreadComponents, PointsExactlyOnNodesAndHalfNodes) {
  check_particle_scenes(this->space(), [](ParticlePlanType const& type) {
    std::vector<ParticleScene> scenes;
    auto const axes = first_axes(
        {Axis::periodic(16, 0, 16), Axis::bounded(9, 0, 8), Axis::periodic(8, 0, 8)}, type);
    for (auto const& shapes :
         {yee_shapes(1), energy_conserving_shapes(2), yee_shapes(3), energy_conserving_shapes(5)}) {
      auto& points = scenes.emplace_back(axes, shapes).points;
      for (int i = -3; i <= 33; ++i) points.push_back({i / 2.0, i % 19 / 2.0, i % 5 * 2.5 - 2});
    }
    return scenes;
  });
}

TYPED_TEST(SpreadComponents, NoPointsGiveZerosAndAddNothing) {
  check_particle_scenes(
      this->space(),
      [](ParticlePlanType const& type) {
        return std::vector{ParticleScene(cube(type.dimensions, 9), yee_shapes(3))};
      },
      [](ParticleSums& sums, ParticlePlan& plan) {
        sums.expect_both(plan);
        sums.expect_added(plan);
        sums.expect_with_padding(plan);
      });
}

TYPED_TEST(SpreadComponents, SpreadAddKeepsWhatTheGridsHeld) {
  check_particle_scenes(this->space(), narrow_and_wide_scenes,
                        [](ParticleSums& sums, ParticlePlan& plan) { sums.expect_added(plan); });
}

TYPED_TEST(SpreadComponents, StridedGridsLeaveTheirPaddingAlone) {
  check_particle_scenes(
      this->space(),
      [](ParticlePlanType const& type) {
        auto scenes = narrow_and_wide_scenes(type);
        // A crowded tile is shared between teams, whose parts are added in a step of their own.
        ParticleScene& crowded = scenes.emplace_back(uneven_scene(type, yee_shapes(2)));
        crowded.subproblem = SubproblemSize(40);
        crowded.add_points(300, 0.5, 0.55);
        return scenes;
      },
      [](ParticleSums& sums, ParticlePlan& plan) { sums.expect_with_padding(plan); });
}

TYPED_TEST(SpreadComponents, GradientsEqualTheExactDerivatives) {
  check_particle_scenes(
      this->space(),
      [](ParticlePlanType const& type) {
        auto scenes = narrow_and_wide_scenes(type);
        for (int const order : {1, 2, 4, 6})
          scenes.push_back(uneven_scene(type, yee_shapes(order)));
        return scenes;
      },
      [](ParticleSums& sums, ParticlePlan& plan) {
        sums.expect_gradients(plan, plan.report().method == SpreadMethod::Subproblem);
      });
}

/// Calls `check(type, scene, plan)` for periodic grids whose components are the same both ways.
template <class Space, class Check>
void check_periodic_plans(Space const& space, Check const& check) {
  for (ParticlePlanType const& type : component_plan_types(space)) {
    for (int const order : {2, 4, 6}) {
      auto const shapes = energy_conserving_shapes(order).spread;
      ParticleScene scene(cube(type.dimensions, 11), {shapes, shapes});
      scene.add_points(150, -1, 2);
      for (SpreadMethod const method : spread_methods) {
        SCOPED_TRACE(describe_case(type, static_cast<std::size_t>(order)));
        auto const plan = type.make(scene, method);
        plan->move_points(scene.points, 2);
        check(type, scene, *plan);
      }
    }
  }
}

void expect_totals_kept(ParticlePlanType const& type, ParticleScene const& scene,
                        ParticlePlan& plan) {
  auto strengths = random_values(type.spread * scene.points.size(), type.complex, 4);
  for (Complex& each : strengths) each += 2;
  auto const grids =
      plan.spread(strengths, {std::vector<Complex>(type.spread * scene.nodes(), 1)}, false);
  auto const total = [&](std::vector<Complex> const& all, std::size_t component) {
    std::size_t const each = all.size() / type.spread;
    auto const part = std::span(all).subspan(component * each, each);
    return std::accumulate(part.begin(), part.end(), Complex{});
  };
  for (std::size_t c = 0; c < type.spread; ++c) {
    EXPECT_LE(std::abs(total(grids, c) / total(strengths, c) - 1.0), type.single ? 1e-6 : 1e-14)
        << plan.report();
  }
}

TYPED_TEST(SpreadComponents, EachGridHoldsItsComponentsTotalCharge) {
  check_periodic_plans(this->space(), expect_totals_kept);
}

void expect_adjoint(ParticlePlanType const& type, ParticleScene const& scene, ParticlePlan& plan) {
  auto const strengths = random_values(type.spread * scene.points.size(), type.complex, 5);
  auto const fields = random_values(type.interpolated * scene.nodes(), type.complex, 6);
  auto const grids =
      plan.spread(strengths, {std::vector<Complex>(type.spread * scene.nodes())}, false);
  auto const values = plan.interpolate({fields});
  // Over the components that both directions have.
  auto const dot = [](std::vector<Complex> const& a, std::vector<Complex> const& b) {
    Complex sum;
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) sum += std::conj(a[i]) * b[i];
    return sum;
  };
  EXPECT_GT(std::abs(dot(fields, grids)), 0.01);
  EXPECT_LE(std::abs(dot(fields, grids) - dot(values, strengths)), type.single ? 5e-5 : 1e-13)
      << plan.report();
}

TYPED_TEST(SpreadComponents, InterpolationIsTheAdjointOfSpreading) {
  check_periodic_plans(this->space(), expect_adjoint);
}

}  // namespace
}  // namespace berth::test
