#include "harness/thread_scaling.hpp"

#include <berth/config.hpp>

#include "harness/raw_loops.hpp"

#if BERTH_HAS_OPENMP
#include <omp.h>
#endif

namespace berth::bench {

void use_threads([[maybe_unused]] detail::Place const& place, [[maybe_unused]] int threads) {
#if BERTH_HAS_OPENMP
  if (place.threads > 1) omp_set_num_threads(threads);
#endif
}

Case case_on_threads(std::string const& series, int threads) {
  return {
      .name = series + "/threads=" + std::to_string(threads), .series = series, .threads = threads};
}

Contender machine_contender(int threads, std::int64_t thousands) {
  return {std::string(machine_row), [=] { raw_host_arithmetic(threads, thousands); },
          [] { return ""; }};
}

}  // namespace berth::bench
