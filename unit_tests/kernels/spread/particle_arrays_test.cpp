// Particles and grids as users keep them: in structs, behind functors, and among ghost cells.

#include <numeric>

#include "support/allocations.hpp"
#include "support/particle_plans.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(SpreadArrays);

using TwoReals = std::array<double, 2>;

struct Ion {
  double x;
  int visits;
  double y;
  double charge;
  double u;
  double v;
};

struct IonPosition {
  Ion const* ions;

  BERTH_FUNCTION TwoReals operator()(int i) const { return {ions[i].x, ions[i].y}; }
};

struct IonCurrent {
  Ion const* ions;

  BERTH_FUNCTION TwoReals operator()(int i) const {
    return {ions[i].charge * ions[i].u, ions[i].charge * ions[i].v};
  }
};

struct IonCharge {
  Ion const* ions;

  BERTH_FUNCTION double operator()(int i) const { return ions[i].charge; }
};

struct PushIon {
  Ion* ions;

  BERTH_FUNCTION void operator()(int i, TwoReals const& field) const {
    Ion& ion = ions[i];
    atomic_add(&ion.visits, 1);
    ion.x += ion.u += ion.charge * field[0];
    ion.y += ion.v += ion.charge * field[1];
  }
};

struct KeepPotential {
  Ion* ions;

  BERTH_FUNCTION void operator()(int i, double potential) const {
    atomic_add(&ions[i].visits, 1);
    ions[i].u = potential;
  }
};

struct KeepSlopes {
  Ion* ions;

  BERTH_FUNCTION void operator()(int i, double /*potential*/, TwoReals const& gradient) const {
    atomic_add(&ions[i].visits, 1);
    ions[i].u = gradient[0];
    ions[i].v = gradient[1];
  }
};

/// Quadratic ions on a plane of 40 x 30 nodes, and the direct sums over them. Component `c` is
/// staggered along axis `c`, and the one with no staggering is called `nodal`.
struct IonPlane {
  static constexpr std::size_t nodes = std::size_t{40} * 30;
  static constexpr int nodal = -1;

  std::vector<Axis> axes{Axis::periodic(40, 0, 20), Axis::bounded(30, -5, 24)};
  std::vector<Ion> ions;
  std::vector<double> fields = narrowed<double>(random_values(2 * nodes, false, 1));

  explicit IonPlane(int count = 700) {
    Scene scene{axes};
    scene.add_points(count, -0.1, 1.1);
    std::mt19937 random(2);
    std::uniform_real_distribution draw(-1.0, 1.0);
    for (auto const& point : scene.points) {
      ions.push_back({point[0], 0, point[1], draw(random), draw(random), draw(random)});
    }
  }

  template <class Space, class... Properties>
  [[nodiscard]] auto vector_plan(Space const& space, Properties const&... properties) const {
    Component<double> const shape(BSpline<double>(3));
    return make_spread_plan<double>(prefer(SpreadPolicy(space, axes[0], axes[1]), properties...),
                                    std::array{shape.staggered(0), shape.staggered(1)});
  }

  template <class Space>
  [[nodiscard]] auto scalar_plan(Space const& space, SpreadMethod method) const {
    return make_spread_plan<double>(prefer(SpreadPolicy(space, axes[0], axes[1]), method),
                                    BSpline<double>(3));
  }

  template <class Visit>
  void visit(Ion const& ion, int component, Visit const& each) const {
    visit_window(
        axes, {ion.x, ion.y},
        {AxisProfile{3, b_spline(3), component == 0}, AxisProfile{3, b_spline(3), component == 1}},
        each);
  }

  /// Appends the component's grid.
  void deposit(std::vector<double>& grids, int component,
               std::function<double(Ion const&)> const& strength) const {
    std::size_t const first = grids.size();
    grids.resize(first + nodes);
    for (Ion const& ion : ions) {
      visit(ion, component, [&](std::size_t node, double weight) {
        grids[first + node] += strength(ion) * weight;
      });
    }
  }

  [[nodiscard]] std::vector<double> currents() const {
    std::vector<double> grids;
    deposit(grids, 0, [](Ion const& ion) { return ion.charge * ion.u; });
    deposit(grids, 1, [](Ion const& ion) { return ion.charge * ion.v; });
    return grids;
  }

  [[nodiscard]] double felt(Ion const& ion, int component) const {
    double sum = 0;
    std::size_t const first = component == 1 ? nodes : 0;
    visit(ion, component,
          [&](std::size_t node, double weight) { sum += fields[first + node] * weight; });
    return sum;
  }
};

auto AreNear(std::vector<double> const& expected) {
  return ::testing::Pointwise(::testing::DoubleNear(1e-10), expected);
}

std::vector<double> members_of(std::vector<Ion> const& ions) {
  std::vector<double> all;
  for (Ion const& ion : ions) {
    all.insert(all.end(),
               {ion.x, static_cast<double>(ion.visits), ion.y, ion.charge, ion.u, ion.v});
  }
  return all;
}

template <class Space>
auto positions_of(Buffer<Ion, Space> const& ions) {
  return coordinates_of(ions, &Ion::x, &Ion::y);
}

TYPED_TEST(SpreadArrays, MembersOfStructsAreReadAndWrittenInPlace) {
  IonPlane const plane;
  std::vector<double> grids;
  plane.deposit(grids, 0, &Ion::v);
  plane.deposit(grids, 1, &Ion::charge);
  std::vector<Ion> after = plane.ions;
  for (Ion& ion : after) {
    ion.v = plane.felt(ion, 0);
    ion.u = plane.felt(ion, 1);
  }
  Buffer const fields(this->space(), plane.fields);
  for (SpreadMethod const method : spread_methods) {
    Buffer ions(this->space(), plane.ions);
    Buffer out(this->space(), plane.fields);
    auto plan = plane.vector_plan(this->space(), method);
    auto const at = plan.move_points(positions_of(ions));
    at.spread(values_of(std::as_const(ions).span(), &Ion::v, &Ion::charge), out.span());
    at.interpolate(fields.span(), values_of(ions.span(), &Ion::v, &Ion::u));
    EXPECT_THAT(out.to_host(), AreNear(grids)) << method;
    EXPECT_THAT(members_of(ions.to_host()), AreNear(members_of(after))) << method;
  }
}

TYPED_TEST(SpreadArrays, AFunctorCanGiveTheCoordinates) {
  IonPlane const plane;
  auto const currents = plane.currents();
  Buffer const ions(this->space(), plane.ions);
  auto const points = coordinates_from(ions.size(), IonPosition{ions.data()});
  for (SpreadMethod const method : spread_methods) {
    Buffer out(this->space(), plane.fields);
    auto plan = plane.vector_plan(this->space(), method);
    plan.move_points(points, 100).spread(IonCurrent{ions.data()}, out.span());
    EXPECT_THAT(out.to_host(), AreNear(currents)) << method;
    plan.set_points(points);
    plan.spread(IonCurrent{ions.data()}, out.span());
    EXPECT_THAT(out.to_host(), AreNear(currents)) << method;
  }
}

TYPED_TEST(SpreadArrays, AFunctorPushesEachParticleOnceInEveryStep) {
  constexpr int steps = 5;
  IonPlane const start;
  IonPlane plane = start;
  std::vector<double> currents;
  for (int step = 0; step < steps; ++step) {
    currents = plane.currents();
    for (int i = 0; Ion const& ion : plane.ions) {
      PushIon{plane.ions.data()}(i++, {plane.felt(ion, 0), plane.felt(ion, 1)});
    }
  }
  Buffer const fields(this->space(), plane.fields);
  for (SpreadMethod const method : spread_methods) {
    Buffer ions(this->space(), start.ions);
    Buffer out(this->space(), plane.fields);
    auto plan = plane.vector_plan(this->space(), method);
    for (int step = 0; step < steps; ++step) {
      auto const at = plan.move_points(positions_of(ions));
      at.spread(IonCurrent{ions.data()}, out.span());
      at.interpolate(fields.span(), PushIon{ions.data()});
    }
    EXPECT_THAT(out.to_host(), AreNear(currents)) << method;
    EXPECT_THAT(members_of(ions.to_host()), AreNear(members_of(plane.ions))) << method;
  }
}

TYPED_TEST(SpreadArrays, FunctorsOfOneComponentTakePlainValues) {
  IonPlane const plane;
  std::vector<double> density;
  plane.deposit(density, IonPlane::nodal, &Ion::charge);
  std::vector<Ion> after = plane.ions;
  for (int i = 0; Ion const& ion : plane.ions) {
    KeepPotential{after.data()}(i++, plane.felt(ion, IonPlane::nodal));
  }
  for (SpreadMethod const method : spread_methods) {
    Buffer ions(this->space(), plane.ions);
    Buffer grid(this->space(), std::span(plane.fields).first(IonPlane::nodes));
    StridedGrid<double> const strided(grid.span(), {1, 40});
    auto plan = plane.scalar_plan(this->space(), method);
    auto const at = plan.move_points(positions_of(ions));
    at.interpolate(strided, KeepPotential{ions.data()});
    at.spread(IonCharge{ions.data()}, strided);
    EXPECT_THAT(grid.to_host(), AreNear(density)) << method;
    EXPECT_THAT(members_of(ions.to_host()), AreNear(members_of(after))) << method;
  }
}

// B-splines reproduce a linear field, so this needs no sum of the test's own.
TYPED_TEST(SpreadArrays, ALinearFieldsGradientIsItsSlopePerUnitOfLength) {
  IonPlane plane;
  std::erase_if(plane.ions,
                [](Ion const& ion) { return ion.x < 1 || ion.x > 18 || ion.y < -3 || ion.y > 22; });
  std::vector<double> linear;
  for (int j = 0; j < 30; ++j) {
    for (int i = 0; i < 40; ++i) linear.push_back(3 * (i * 0.5) - 7 * (j - 5));
  }
  std::vector<Ion> after = plane.ions;
  for (int i = 0; i < std::ssize(after); ++i) KeepSlopes{after.data()}(i, 0, {3, -7});
  Buffer const field(this->space(), linear);
  for (SpreadMethod const method : spread_methods) {
    Buffer ions(this->space(), plane.ions);
    auto plan = plane.scalar_plan(this->space(), method);
    plan.move_points(positions_of(ions))
        .interpolate_gradient(field.span(), KeepSlopes{ions.data()});
    EXPECT_THAT(members_of(ions.to_host()), AreNear(members_of(after))) << method;
  }
}

TYPED_TEST(SpreadArrays, EachComponentCanHaveItsOwnArrayOrShareOneByTurns) {
  IonPlane const plane;
  auto const currents = plane.currents();
  std::vector<double> by_turns;
  for (std::size_t i = 0; i < IonPlane::nodes; ++i) {
    by_turns.insert(by_turns.end(), {currents[i], currents[IonPlane::nodes + i]});
  }
  Buffer const ions(this->space(), plane.ions);
  for (SpreadMethod const method : spread_methods) {
    auto plan = plane.vector_plan(this->space(), method);
    auto const at = plan.move_points(positions_of(ions));
    Buffer<double, TypeParam> along_x(this->space(), IonPlane::nodes);
    Buffer<double, TypeParam> along_y(this->space(), IonPlane::nodes);
    at.spread(IonCurrent{ions.data()}, std::array{along_x.span(), along_y.span()});
    auto both = along_x.to_host();
    std::ranges::copy(along_y.to_host(), std::back_inserter(both));
    EXPECT_THAT(both, AreNear(currents)) << method;

    Buffer shared(this->space(), plane.fields);
    at.spread(IonCurrent{ions.data()}, std::array{StridedGrid<double>(shared.span(), {2, 80}),
                                                  StridedGrid<double>(shared.span(), {2, 80}, 1)});
    EXPECT_THAT(shared.to_host(), AreNear(by_turns)) << method;
  }
}

TYPED_TEST(SpreadArrays, FlatArraysCanHoldSeveralBatchesOfComponents) {
  IonPlane const plane;
  std::vector<double> strengths;
  std::vector<double> grids;
  std::vector<double> values;
  std::vector<double> fields;
  for (int part = 0; auto const member : {&Ion::u, &Ion::v, &Ion::charge, &Ion::x}) {
    int const component = part % 2;
    double const factor = part++ < 2 ? 1 : -2;
    plane.deposit(grids, component, member);
    for (Ion const& ion : plane.ions) {
      strengths.push_back(ion.*member);
      values.push_back(factor * plane.felt(ion, component));
    }
    if (component == 1) {
      for (double const node : plane.fields) fields.push_back(factor * node);
    }
  }
  Buffer const ions(this->space(), plane.ions);
  for (SpreadMethod const method : spread_methods) {
    Buffer at_points(this->space(), strengths);
    Buffer at_nodes(this->space(), fields);
    auto plan = plane.vector_plan(this->space(), method);
    auto const at = plan.move_points(positions_of(ions));
    at.spread(at_points.span(), at_nodes.span());
    EXPECT_THAT(at_nodes.to_host(), AreNear(grids)) << method;
    at_nodes.copy_from(fields);
    at.interpolate(at_nodes.span(), at_points.span());
    EXPECT_THAT(at_points.to_host(), AreNear(values)) << method;
  }
}

TYPED_TEST(SpreadArrays, GhostCellsFoldIntoThePeriodicGrid) {
  IonPlane plane;
  std::erase_if(plane.ions, [](Ion const& ion) { return ion.x < 0 || ion.x >= 20; });
  auto const periodic = plane.currents();
  plane.axes[0] = plane.axes[0].with_ghosts(2);
  Buffer const ions(this->space(), plane.ions);
  for (SpreadMethod const method : spread_methods) {
    auto plan = plane.vector_plan(this->space(), method);
    Buffer<double, TypeParam> out(this->space(), 2 * 44 * 30);
    plan.move_points(positions_of(ions)).spread(IonCurrent{ions.data()}, out.span());
    std::vector<double> folded(periodic.size());
    for (std::size_t i = 0; double const value : out.to_host()) {
      folded[i / 44 * 40 + (i % 44 + 38) % 40] += value;
      ++i;
    }
    EXPECT_THAT(folded, AreNear(periodic)) << method;
  }
}

TYPED_TEST(SpreadArrays, AnAxisWithGhostsIsBoundedAndKeepsItsSpacing) {
  auto const facts = [](Axis const& axis) {
    return std::tuple(axis.nodes(), axis.lower(), axis.upper(), axis.spacing(), axis.is_periodic());
  };
  EXPECT_EQ(facts(Axis::periodic(8, 1, 5).with_ghosts(2)), std::tuple(12, 0, 5.5, 0.5, false));
  EXPECT_EQ(facts(Axis::periodic(8, 1, 5).with_ghosts(0)), std::tuple(8, 1, 4.5, 0.5, false));
  EXPECT_EQ(facts(Axis::bounded(9, 1, 5).with_ghosts(3)), std::tuple(15, -0.5, 6.5, 0.5, false));
  EXPECT_FAILS(Axis::periodic(8).with_ghosts(-1), "ghost", "-1");
}

TYPED_TEST(SpreadArrays, DeterministicGivesTheSameBitsWhateverCameBefore) {
  IonPlane const plane(GpuExecutionSpace<TypeParam> ? 50'000 : 5000);
  Buffer const ions(this->space(), plane.ions);
  auto const bits = [&](bool after_others, auto const&... hints) {
    auto plan = plane.vector_plan(this->space(), Deterministic{}, SubproblemSize(300), hints...);
    if (after_others) static_cast<void>(plan.move_points(coordinates_of(ions, &Ion::y, &Ion::x)));
    Buffer out(this->space(), plane.fields);
    plan.move_points(positions_of(ions)).spread(IonCurrent{ions.data()}, out.span());
    EXPECT_EQ(explain(plan).method, SpreadMethod::BlockGather);
    return out.to_host();
  };
  auto const first = bits(false, ThreadCount(1));
  EXPECT_THAT(first, AreNear(plane.currents()));
  EXPECT_EQ(bits(true, ThreadCount(2)), first);
  EXPECT_EQ(bits(false, DesiredOccupancy{5}, Schedule{Dynamic{3}}), first);
}

TYPED_TEST(SpreadArrays, TheCallsOfAStepAllocateNothing) {
  if (std::is_same_v<TypeParam, Recording>) GTEST_SKIP() << "Recording keeps each plan";
  IonPlane const plane(3000);
  for (SpreadMethod const method : spread_methods) {
    Buffer ions(this->space(), plane.ions);
    Buffer grids(this->space(), plane.fields);
    auto vector_plan = plane.vector_plan(this->space(), method, SubproblemSize(50));
    auto scalar_plan = plane.scalar_plan(this->space(), method);
    auto const allocations_of_a_step = [&] {
      auto const vectors = vector_plan.move_points(positions_of(ions), 100);
      auto const scalars = scalar_plan.move_points(positions_of(ions), 100);
      return allocations_during([&] {
        vectors.spread(IonCurrent{ions.data()}, grids.span());
        vectors.spread_add(IonCurrent{ions.data()}, grids.span());
        scalars.interpolate_gradient(grids.span().first(IonPlane::nodes), KeepSlopes{ions.data()});
        vectors.interpolate(grids.span(), PushIon{ions.data()});
      });
    };
    // A plan cannot know the functors beforehand, so a GPU loads their kernels in the first step.
    if (TypeParam::is_gpu) allocations_of_a_step();
    EXPECT_EQ(allocations_of_a_step(), 0U) << method;
  }
}

TYPED_TEST(SpreadArrays, AMovedPointThatIsNotFiniteIsNamed) {
  IonPlane const plane(9000);
  Buffer const good(this->space(), plane.ions);
  Buffer out(this->space(), plane.fields);
  auto const currents = plane.currents();
  for (SpreadMethod const method : spread_methods) {
    auto plan = plane.vector_plan(this->space(), method);
    for (double const bad : {std::nan(""), -HUGE_VAL}) {
      std::vector<Ion> ions = plane.ions;
      ions[4321].y = ions[8999].x = bad;
      Buffer const spoilt(this->space(), ions);
      EXPECT_FAILS(plan.move_points(positions_of(spoilt)), "point 4321 ", "NaN or infinite");
      plan.move_points(positions_of(good)).spread(IonCurrent{good.data()}, out.span());
      EXPECT_THAT(out.to_host(), AreNear(currents)) << method;
    }
  }
}

TYPED_TEST(SpreadArrays, PointsThatAreOutOfDateAreRefused) {
  IonPlane const plane(50);
  Buffer ions(this->space(), plane.ions);
  Buffer grids(this->space(), plane.fields);
  IonCurrent const current{ions.data()};
  auto plan = plane.vector_plan(this->space(), SpreadMethod::Auto);
  EXPECT_FAILS(plan.move_points(positions_of(ions), 0), "uses");

  auto const first = plan.move_points(positions_of(ions));
  EXPECT_FAILS(plan.spread(current, grids.span()), "move_points");
  EXPECT_FAILS(plan.interpolate(grids.span(), PushIon{ions.data()}), "move_points");
  auto const second = plan.move_points(positions_of(ions));
  EXPECT_FAILS(first.spread(current, grids.span()), "move_points");
  EXPECT_FAILS(first.interpolate(grids.span(), PushIon{ions.data()}), "move_points");
  plan.set_points(positions_of(ions));
  EXPECT_FAILS(second.spread_add(current, grids.span()), "other points");
  plan.spread(current, grids.span());
  EXPECT_THAT(grids.to_host(), AreNear(plane.currents()));
}

TYPED_TEST(SpreadArrays, GridsAndValuesThatDoNotFitAreRefused) {
  IonPlane const plane(50);
  Buffer ions(this->space(), plane.ions);
  Buffer grids(this->space(), plane.fields);
  Buffer<double, TypeParam> flat(this->space(), 100);
  IonCurrent const current{ions.data()};
  auto plan = plane.vector_plan(this->space(), SpreadMethod::Auto);
  auto const at = plan.move_points(positions_of(ions));
  auto const one = grids.span().first(IonPlane::nodes);
  auto const spread_into = [&](std::int64_t x, std::int64_t y, std::int64_t first) {
    at.spread(current, std::array{StridedGrid<double>(grids.span().last(IonPlane::nodes), {1, 40}),
                                  StridedGrid<double>(one, {x, y}, first)});
  };
  EXPECT_FAILS(spread_into(1, 40, 1), "1200");
  EXPECT_FAILS(spread_into(1, 41, 0), "1200");
  EXPECT_FAILS(spread_into(1, 40, -1), "-1");
  EXPECT_FAILS(spread_into(0, 40, 0), "stride");
  EXPECT_FAILS(spread_into(-1, 40, 39), "stride");
  EXPECT_FAILS(spread_into(1, std::int64_t{1} << 62, 0), "");
  EXPECT_FAILS(at.spread(current, one), "1200");
  EXPECT_FAILS(at.spread(current, std::array{one, grids.span().last(1199)}), "1199");
  EXPECT_FAILS(at.spread(flat.span().first(50), grids.span()), "strengths", "50");
  EXPECT_FAILS(at.interpolate(grids.span(), flat.span().first(99)), "values", "99");
  EXPECT_FAILS(at.interpolate(grids.span(), values_of(ions.span().first(49), &Ion::u, &Ion::v)),
               "49");
  EXPECT_EQ(grids.to_host(), plane.fields);
}

TYPED_TEST(SpreadArrays, ComponentsThatDoNotFitThePlanAreRefused) {
  BSpline<double> const window(3);
  auto const plan_with = [&](Component<double> const& component) {
    return make_spread_plan<double>(
        SpreadPolicy(this->space(), Axis::periodic(20), Axis::periodic(20)),
        std::array{Component<double>(window), component});
  };
  EXPECT_FAILS(BSpline<double>(0), "width", "0");
  EXPECT_FAILS(Component<double>(window).staggered(3), "axis", "3");
  EXPECT_FAILS(plan_with(Component<double>(window).staggered(2)), "stagger");
  EXPECT_FAILS(plan_with(Component<double>(window, window, window)), "window");
  EXPECT_FAILS(plan_with(Component<double>(BSpline<double>(16)).staggered(0)), "15");
}

}  // namespace
}  // namespace berth::test
