// The particles' part of a step on a Yee grid: their current goes to the grid, and the fields come
// back straight into their push. Nothing is copied out of the structs.

#include <array>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

#include <berth/spread.hpp>

namespace {

constexpr double time_step = 0.1;
constexpr double charge = 1e-5;
constexpr double charge_over_mass = 1;

struct Particle {
  double x, y, z;
  double u, v, w;
};

struct Current {
  Particle const* particles;

  BERTH_FUNCTION std::array<double, 3> operator()(int i) const {
    return {charge * particles[i].u, charge * particles[i].v, charge * particles[i].w};
  }
};

/// Euler's step under the Lorentz force. The grid is periodic, so positions need no wrapping.
struct Push {
  Particle* particles;

  BERTH_FUNCTION void operator()(int i, std::array<double, 6> const& fields) const {
    auto const [ex, ey, ez, bx, by, bz] = fields;
    Particle const old = particles[i];
    double const kick = charge_over_mass * time_step;
    double const u = old.u + kick * (ex + old.v * bz - old.w * by);
    double const v = old.v + kick * (ey + old.w * bx - old.u * bz);
    double const w = old.w + kick * (ez + old.u * by - old.v * bx);
    particles[i] = {old.x + time_step * u, old.y + time_step * v, old.z + time_step * w, u, v, w};
  }
};

}  // namespace

int main() try {
  std::mt19937 random(1);
  std::uniform_real_distribution place(0.0, 16.0);
  std::vector<Particle> at_rest(100'000);
  for (Particle& each : at_rest) each = {place(random), place(random), place(random), 0, 0, 0};
  berth::DefaultSpace const space;
  berth::Buffer particles(space, at_rest);

  // J and E lie on the cells' edges, and B on their faces.
  berth::Component<double> const node(berth::BSpline<double>(3));
  std::array const edges{node.staggered(0), node.staggered(1), node.staggered(2)};
  std::array const edges_and_faces{edges[0],
                                   edges[1],
                                   edges[2],
                                   node.staggered(1, 2),
                                   node.staggered(0, 2),
                                   node.staggered(0, 1)};
  berth::Axis const axis = berth::Axis::periodic(32, 0, 16);
  auto plan = berth::make_spread_plan<double>(berth::SpreadPolicy(space, axis, axis, axis), edges,
                                              edges_and_faces);

  // A field solver would advance these by the current. Here Ex is 2, and the other five are 0.
  auto const nodes = static_cast<std::size_t>(plan.nodes());
  std::vector uniform(nodes, 2.0);
  uniform.resize(6 * nodes);
  berth::Buffer const fields(space, uniform);
  berth::Buffer<double> current(space, 3 * nodes);

  for (int step = 0; step <= 10; ++step) {
    auto const at = plan.move_points(
        berth::coordinates_of(particles, &Particle::x, &Particle::y, &Particle::z));
    at.spread(Current{particles.data()}, current.span());
    at.interpolate(fields.span(), Push{particles.data()});
  }

  auto const grids = current.to_host();
  std::cout << berth::explain(plan) << "After 10 pushes, the current along x is "
            << std::reduce(grids.begin(), grids.begin() + plan.nodes()) << ".\n";
} catch (berth::Error const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
