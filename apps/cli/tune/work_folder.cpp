#include "cli/tune/work_folder.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include <unistd.h>

#include <berth/tools/tune/cache/descriptor.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::apps::tuner {

detail::TemporaryFolder make_work_folder(std::string const& cache) {
  std::filesystem::path parent = std::filesystem::weakly_canonical(cache).parent_path();
  while (!std::filesystem::exists(parent)) parent = parent.parent_path();
  if ((access(cache.c_str(), W_OK) != 0 && errno != ENOENT) ||
      access(parent.c_str(), W_OK | X_OK) != 0) {
    std::string const cause = std::generic_category().message(errno);
    detail::fail(detail::printable(cache), " cannot be written: ", cause,
                 "; name another file with --cache");
  }
  // BERTH_PROFILE cannot name a file with these characters.
  if (parent.native().find_first_of(",%") != std::string::npos) {
    parent = std::filesystem::absolute(std::filesystem::temp_directory_path());
  }
  return {parent, ".berth-tune-"};
}

}  // namespace berth::apps::tuner
