// A plugin with its own copy of Berth, built twice. Only the second scatters, so it holds parts of
// Berth that the first cannot stand in for.

#include <cstdio>
#include <string>

#include "common/gpu.hpp"

namespace berth::test {

/// One type in both plugins, so the loader binds some of the second's launch code to the first's.
struct AddOne {  // NOLINT(misc-use-internal-linkage)
  int* counts;

  BERTH_FUNCTION void operator()(int i) const { counts[i] += 1; }
  BERTH_FUNCTION void operator()(int i, Scatter<int> const& scatter) const { scatter.add(i, 1); }
};

}  // namespace berth::test

namespace {

using namespace berth;
using test::AddOne;

/// nvcc 12.4 exports this despite its namespace, so `Number` keeps the two plugins' apart.
template <class Space, int Number = BERTH_TEST_PLUGIN_NUMBER>
int launch_on(Space const& space) {
  std::string const number = std::to_string(Number);
  Buffer<int, Space> counts(space, 64);
  RangePolicy const range(space, 0, 64);
  parallel_for("loop " + number, prefer(range, Tuned{}), AddOne{counts.data()});
  if constexpr (Number == 2) parallel_scatter("scatter " + number, range, AddOne{}, counts);
  return counts.to_host().back() == Number ? 0 : 1;
}

}  // namespace

/// Returns the status for the program: 77 if there is no GPU to launch on.
extern "C" int run_plugin(bool on_gpu) try {
  if (!on_gpu) return launch_on(Serial{});
#if BERTH_GPU_COMPILER
  if (apps::Gpu::device_count() > 0) return launch_on(apps::Gpu{});
#endif
  return 77;
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
