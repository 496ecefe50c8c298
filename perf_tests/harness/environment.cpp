#include "harness/environment.hpp"

#include <fstream>

#include <fmt/core.h>

#include "commit.hpp"
#include "common/spaces.hpp"
#include "versions.hpp"

#if BERTH_APPS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace berth::bench {
namespace {

#if BERTH_APPS_CUDA
std::string cuda_version(cudaError_t (*ask)(int*)) {
  int version = 0;
  if (cudaError_t const result = ask(&version); result != cudaSuccess) {
    throw Error(std::string("cannot get CUDA's version: ") + cudaGetErrorString(result));
  }
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

/// The runtime knows only which CUDA the driver supports. A container may hide the release.
std::string driver_version() {
  std::string const cuda = "CUDA " + cuda_version(cudaDriverGetVersion);
  std::ifstream file("/proc/driver/nvidia/version");
  for (std::string word; file >> word;) {
    if (word.find('.') != std::string::npos &&
        word.find_first_not_of("0123456789.") == std::string::npos) {
      return fmt::format("{} ({})", word, cuda);
    }
  }
  return "for " + cuda;
}
#endif

}  // namespace

Harness make_harness(std::string const& suite, Options const& options) {
  return apps::on_space(options.space, [&]<class Space>(Space const& space) {
    Report report{.suite = suite,
                  .commit = commit,
                  .modified = modified,
                  .device = apps::device_name(space),
                  .versions = built_with(),
                  .options = options};
#if BERTH_APPS_CUDA
    if (Space::is_gpu) {
      report.driver = driver_version();
      report.versions.emplace_back("CUDA runtime", cuda_version(cudaRuntimeGetVersion));
    }
#else
    if constexpr (Space::is_gpu) {
      Space::launcher().with_runtime(space.device(),
                                     [&](auto& runtime) { report.driver = runtime.driver(); });
    }
#endif
    return Harness(report, detail::place_of(space));
  });
}

}  // namespace berth::bench
