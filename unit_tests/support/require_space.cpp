// Runs a test's command, or reports the test skipped if a space has no device here. It decides
// before the command starts, so nothing that the command does can turn a failure into a skip. A
// program that links the GPU's driver could not even start to decide for itself. Usage:
// require_space SPACE PROGRAM [ARGUMENT...]

#include <cstdio>
#include <exception>
#include <string>

#include <unistd.h>

#include <berth/berth.hpp>

namespace {

constexpr int skipped = 77;  // The tests' SKIP_RETURN_CODE.

bool is_present(std::string const& space) {
#if BERTH_HAS_CUDA
  if (space == "Cuda") return berth::Cuda::device_count() > 0;
#endif
#if BERTH_HAS_HIP
  if (space == "Hip") return berth::Hip::device_count() > 0;
#endif
  if (space == "Serial" || space == "OpenMP") return true;
  throw berth::Error("this build has no space '" + space + "'");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw berth::Error("usage: require_space SPACE PROGRAM [ARGUMENT...]");
  if (!is_present(argv[1])) {
    std::printf("Skipped: %s has no device here\n", argv[1]);
    return skipped;
  }
  execv(argv[2], argv + 2);
  std::perror(argv[2]);
  return 1;
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
