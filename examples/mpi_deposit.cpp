// Each MPI rank deposits two species into its own slab of a periodic grid, and adds what fell into
// its ghost cells to its neighbours' slabs:
//   mpirun -n 2 example_mpi_deposit

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <random>
#include <span>
#include <vector>

#include <mpi.h>

#include <berth/spread.hpp>

namespace {

// Cells are 1 long. The slabs are stacked along z, so a halo is contiguous.
constexpr int side = 24;
constexpr int slab = 8;
constexpr int ghosts = 2;  // A quadratic window reaches 1.5 cells.
constexpr std::size_t layer = std::size_t{side} * side;

struct Particle {
  double x, y, z;
  double charge;
};

using Species = std::array<std::vector<Particle>, 2>;

/// Adds the electrons and ions of a rank's slab.
void add_particles(Species& species, int rank) {
  std::mt19937 random(static_cast<unsigned>(rank));
  std::uniform_real_distribution across(0.0, double{side});
  std::uniform_real_distribution up(1.0 * rank * slab, (rank + 1.0) * slab);
  auto const draw = [&](double charge) {
    return Particle{across(random), across(random), up(random), charge};
  };
  for (int i = 0; i < 20'000; ++i) species[0].push_back(draw(-1));
  for (int i = 0; i < 10'000; ++i) species[1].push_back(draw(2));
}

std::vector<double> deposit(Species const& species, berth::Axis const& along_z) {
  berth::Axis const across = berth::Axis::periodic(side, 0, side);
  auto plan = berth::make_spread_plan<double>(
      berth::SpreadPolicy(berth::DefaultHostSpace{}, across, across, along_z),
      berth::BSpline<double>(3));
  std::vector<double> grid(static_cast<std::size_t>(plan.nodes()));
  for (auto const& particles : species) {
    auto const points = berth::coordinates_of(particles, &Particle::x, &Particle::y, &Particle::z);
    auto const at = plan.move_points(points, /*uses=*/1);
    at.spread_add(berth::values_of(particles, &Particle::charge), std::span(grid));
  }
  return grid;
}

/// Sends a halo to one rank, and adds that of another to `edge`.
void pass_halo(std::span<double const> halo, int to, std::span<double> edge, int from) {
  std::vector<double> received(edge.size());
  int const count = static_cast<int>(edge.size());
  MPI_Sendrecv(halo.data(), count, MPI_DOUBLE, to, 0, received.data(), count, MPI_DOUBLE, from, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  std::ranges::transform(edge, received, edge.begin(), std::plus{});
}

/// Returns whether all ranks agree with one plan on the whole grid.
bool simulate(int rank, int ranks) {
  Species mine;
  add_particles(mine, rank);
  auto const my_axis = berth::Axis::periodic(slab, rank * slab, (rank + 1) * slab);
  std::vector<double> block = deposit(mine, my_axis.with_ghosts(ghosts));

  std::size_t const halo = ghosts * layer;
  auto const own = std::span(block).subspan(halo, slab * layer);
  int const below = (rank + ranks - 1) % ranks;
  int const above = (rank + 1) % ranks;
  pass_halo(std::span(block).first(halo), below, own.last(halo), above);
  pass_halo(std::span(block).last(halo), above, own.first(halo), below);

  Species all;
  for (int each = 0; each < ranks; ++each) add_particles(all, each);
  auto const whole = deposit(all, berth::Axis::periodic(ranks * slab, 0, ranks * slab));
  auto const expected = std::span(whole).subspan(static_cast<std::size_t>(rank) * own.size());
  auto const near = [](double a, double b) { return std::abs(a - b) < 1e-11; };
  int right = std::ranges::equal(own, expected.first(own.size()), near) ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) std::cout << right << " of " << ranks << " slabs equal the whole grid's.\n";
  return right == ranks;
}

}  // namespace

int main(int argc, char** argv) try {
  // By default, an MPI call that fails ends the job.
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  bool const right = simulate(rank, ranks);
  MPI_Finalize();
  return right ? 0 : 1;
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
