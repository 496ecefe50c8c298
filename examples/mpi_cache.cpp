// MPI ranks that share one tuning cache. The first run tunes, and later ones start tuned:
//   BERTH_TUNING_CACHE=tunings.json mpirun -n 8 example_mpi_cache

#include <cmath>
#include <cstdint>
#include <iostream>

#include <mpi.h>

#include <berth/berth.hpp>

namespace {

int sum_over_ranks(bool counts) {
  int sum = counts ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

void simulate(int rank, int ranks) {
  // The ranks' shares come in four sizes, so they find four different tunings.
  berth::DefaultHostSpace const space;
  std::int64_t const n = std::int64_t{4096} << (rank % 4);
  berth::Buffer<double, berth::DefaultHostSpace> roots(space, n);
  double* const out = roots.data();
  auto const root = [out](std::int64_t i) { out[i] = std::sqrt(static_cast<double>(i)); };
  berth::RangePolicy const range(space, 0, n);
  auto const tuned = berth::prefer(range, berth::Tuned{});

  auto const outcome = berth::explain("root", tuned, root).outcome("Tuned");
  bool const cached = outcome && outcome->reason.ends_with("come from the tuning cache");
  int const ranks_cached = sum_over_ranks(cached);

  // Each rank merges its result into the file. They need no messages to take turns at it.
  if (!cached) {
    auto const best = berth::tune("root", range, root, {.measure = {.budget_seconds = 0.2}});
    if (rank == 0) std::cout << best;
  }

  for (int step = 0; step < 10; ++step) berth::parallel_for("root", tuned, root);
  int const ranks_right = sum_over_ranks(out[144] == 12);
  int const ranks_saved = sum_over_ranks(berth::save_tuning_cache());
  if (rank == 0) {
    std::cout << "Of " << ranks << " ranks, " << ranks_cached << " started from the cache, "
              << ranks_right << " got the right answer, and " << ranks - ranks_saved
              << " could not save.\n";
  }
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
  simulate(rank, ranks);
  return MPI_Finalize();
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
