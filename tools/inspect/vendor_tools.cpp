#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <system_error>
#include <vector>

#include <unistd.h>

#include <berth/core/error.hpp>
#include <berth/tools/inspect/vendor_tools.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail {
namespace {

std::string variable_or_empty(char const* name) {
  char const* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_program(std::string const& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) && access(path.c_str(), X_OK) == 0;
}

/// Looks in the toolkit that `variable` names, or else in the one at `usual`.
std::optional<std::string> find_in_toolkit(char const* variable, char const* usual,
                                           std::string const& relative) {
  for (std::string const& root : {variable_or_empty(variable), std::string(usual)}) {
    if (!root.empty() && is_program(root + relative)) return root + relative;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_in_path(std::string const& name) {
  std::istringstream folders(variable_or_empty("PATH"));
  for (std::string path; std::getline(folders, path, ':');) {
    if (!path.empty() && is_program(path.append("/").append(name))) return path;
  }
  return std::nullopt;
}

std::string find_cuobjdump() {
  if (std::string const named = variable_or_empty("BERTH_CUOBJDUMP"); !named.empty()) {
    if (is_program(named) || find_in_path(named)) return named;
    fail("BERTH_CUOBJDUMP is '", printable(named), "', which is not a program");
  }
  if (auto const found = find_in_path("cuobjdump")) return *found;
  if (auto const found = find_in_toolkit("CUDA_HOME", "/usr/local/cuda", "/bin/cuobjdump")) {
    return *found;
  }
  fail(
      "reading NVIDIA's code needs cuobjdump, which was not found; install the CUDA toolkit or "
      "conda-forge's cuda-cuobjdump, and put it in PATH or name it in BERTH_CUOBJDUMP");
}

std::string find_llvm_tool(std::string const& name) {
  if (std::string const folder = variable_or_empty("BERTH_LLVM_BIN"); !folder.empty()) {
    if (is_program(folder + '/' + name)) return folder + '/' + name;
    fail("BERTH_LLVM_BIN is '", printable(folder), "', which has no ", name);
  }
  // Debian gives the plain name to an old release, which cannot read all that a newer one writes.
  constexpr int newest = 40;
  constexpr int oldest = 14;
  for (int version = newest; version >= oldest; --version) {
    if (auto const found = find_in_path(name + '-' + std::to_string(version))) return *found;
  }
  if (auto const found = find_in_path(name)) return *found;
  if (auto const found = find_in_toolkit("ROCM_PATH", "/opt/rocm", "/llvm/bin/" + name)) {
    return *found;
  }
  fail("reading AMD's code needs ", name,
       ", which was not found; install ROCm, or LLVM and Clang's tools, and put their folder in "
       "PATH or name it in BERTH_LLVM_BIN");
}

}  // namespace berth::detail
