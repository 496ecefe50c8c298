// What BERTH_PROFILE asks for.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace berth::detail::profile {

struct ProfileSettings {
  bool on = false;
  bool every = false;
  // Files. An empty one is not written, and the summary then goes to standard error.
  std::string summary{};
  std::string json{};
  std::string trace{};
  std::vector<std::string> complaints{};  ///< About the parts that are left out.
};

ProfileSettings parse_profile_settings(std::string_view value);

/// As an MPI launcher tells it in the environment.
std::optional<int> mpi_rank();

/// Puts the rank for `%r` and the process for `%p`. A rank that has no place in the name goes
/// before the extension.
std::string file_for_process(std::string_view pattern, std::optional<int> rank, int process);

}  // namespace berth::detail::profile
