#include "raw_loops.hpp"

namespace berth::bench {

template <class Work>
void raw_host_loop(bool parallel, std::int64_t items, Work const& work) {
  Work const mine = work;
  if (parallel) {
#if BERTH_HAS_OPENMP
#pragma omp parallel for schedule(static) firstprivate(mine)
    for (std::int64_t i = 0; i < items; ++i) mine(i);
#endif
  } else {
    for (std::int64_t i = 0; i < items; ++i) mine(i);
  }
}

template void raw_host_loop(bool, std::int64_t, Mark const&);
template void raw_host_loop(bool, std::int64_t, Triad<float> const&);
template void raw_host_loop(bool, std::int64_t, Triad<double> const&);

}  // namespace berth::bench
