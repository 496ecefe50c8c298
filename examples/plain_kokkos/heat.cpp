// Heat spreads from a hot edge into a square plate. This is plain Kokkos.
// Usage: heat [SIDE [STEPS]]

#include <cstdio>
#include <exception>
#include <string>
#include <utility>

#include <Kokkos_Core.hpp>
#include <Kokkos_Timer.hpp>

namespace {

using Plate = Kokkos::View<double**>;
using Cells = Kokkos::MDRangePolicy<Kokkos::Rank<2>>;

/// Returns the heat in the plate after so many steps.
double simulate(int side, int steps) {
  auto const with_edges = static_cast<std::size_t>(side) + 2;
  Plate now("now", with_edges, with_edges);
  Plate next("next", with_edges, with_edges);
  Kokkos::parallel_for(
      "heat the edge", with_edges, KOKKOS_LAMBDA(int j) { now(0, j) = next(0, j) = 1; });

  Cells const inside({1, 1}, {side + 1, side + 1});
  for (int step = 0; step < steps; ++step) {
    Kokkos::parallel_for(
        "diffuse", inside, KOKKOS_LAMBDA(int i, int j) {
          next(i, j) = 0.25 * (now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1));
        });
    std::swap(now, next);
  }

  double heat = 0;
  Kokkos::parallel_reduce(
      "total", inside, KOKKOS_LAMBDA(int i, int j, double& sum) { sum += now(i, j); }, heat);
  return heat;
}

}  // namespace

int main(int argc, char** argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  int const side = argc > 1 ? std::stoi(argv[1]) : 1000;
  int const steps = argc > 2 ? std::stoi(argv[2]) : 1000;
  if (side < 1 || side > 30'000 || steps < 0) {
    std::fputs("heat: SIDE must be from 1 to 30000, and STEPS at least 0\n", stderr);
    return 2;
  }
  Kokkos::Timer const timer;
  double const heat = simulate(side, steps);
  std::printf("heat %.6f after %d steps, in %.3f s on %s\n", heat, steps, timer.seconds(),
              Kokkos::DefaultExecutionSpace::name());
} catch (std::exception const& error) {
  std::fprintf(stderr, "heat: %s\nusage: heat [SIDE [STEPS]]\n", error.what());
  return 2;
}
