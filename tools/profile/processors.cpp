#include <algorithm>
#include <cstdint>
#include <fstream>

#include <unistd.h>

#include <berth/config.hpp>
#include <berth/core/support/integers.hpp>
#include <berth/tools/profile/processors.hpp>

#if BERTH_HAS_OPENMP
#include <berth/backends/openmp/openmp.hpp>
#endif

namespace berth::detail::profile {

int usable_processors() {
#if BERTH_HAS_OPENMP
  std::int64_t count = openmp_processors();
#else
  std::int64_t count = sysconf(_SC_NPROCESSORS_ONLN);
#endif
  std::int64_t quota = 0;
  std::int64_t period = 0;
  std::ifstream limit("/sys/fs/cgroup/cpu.max");
  if (limit >> quota >> period && period > 0) count = std::min(count, divide_up(quota, period));
  return static_cast<int>(std::max<std::int64_t>(count, 1));
}

}  // namespace berth::detail::profile
