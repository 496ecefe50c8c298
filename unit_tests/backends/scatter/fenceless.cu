// A test reads the PTX of these kernels.

#include <berth/berth.hpp>

namespace berth::test {
namespace {

struct AddsOne {
  double* target;

  BERTH_FUNCTION void operator()(int i) const { atomic_add(target + i, 1); }
  BERTH_FUNCTION void operator()(int i, Scatter<double> const& sums) const { sums.add(i, 1); }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): unused, it would have no kernels
void add_ones(RangePolicy<Cuda> const& range, std::span<double> target) {
  parallel_for(range, AddsOne{target.data()});
  parallel_scatter(range, AddsOne{target.data()}, target);
}

}  // namespace berth::test
