// The two grid steps of a particle-in-cell code, with a window of its own: charges go to the grid,
// and a field comes back to the particles.

#include <cmath>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

#include <berth/spread.hpp>

namespace {

/// The triangular-shaped cloud.
struct Cloud {
  static int width() { return 3; }

  BERTH_FUNCTION double operator()(double distance) const {
    double const r = std::abs(distance);
    return r < 0.5 ? 0.75 - r * r : (1.5 - r) * (1.5 - r) / 2;
  }
};

}  // namespace

int main() try {
  // A beam in a channel that is periodic along x, and has walls along y.
  constexpr int particles = 200'000;
  std::mt19937 random(1);
  std::vector<double> x(particles);
  std::vector<double> y(particles);
  for (double& each : x) each = std::uniform_real_distribution(0.0, 4.0)(random);
  for (double& each : y) each = std::normal_distribution(0.0, 0.1)(random);

  berth::DefaultSpace const space;
  berth::SpreadPolicy const channel(berth::Axis::periodic(256, 0, 4),
                                    berth::Axis::bounded(129, -1, 1));
  auto plan = berth::make_spread_plan<double>(channel, Cloud{});
  plan.set_points(berth::Buffer(space, x).span(), berth::Buffer(space, y).span());

  berth::Buffer const charges(space, std::vector(particles, 1e-3));
  berth::Buffer<double> grid(space, plan.nodes());
  plan.spread(charges.span(), grid.span());
  berth::Buffer<double> felt(space, particles);
  plan.interpolate(grid.span(), felt.span());

  auto const sum = [](std::vector<double> const& all) {
    return std::reduce(all.begin(), all.end());
  };
  std::cout << berth::explain(plan) << "The grid holds a charge of " << sum(grid.to_host())
            << ", and a particle feels " << sum(felt.to_host()) / particles << " on average\n";
} catch (berth::Error const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
