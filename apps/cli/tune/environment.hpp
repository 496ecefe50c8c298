// The variables that steer a program's launches: those of the user, and those that a run gets.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace berth::apps::tuner {

using Variables = std::map<std::string, std::string>;

/// Empty if it is not set.
std::string variable_or_empty(char const* name);

/// The rules of BERTH_HINTS on one line, without `tuned` and a `kokkos` for all launches, since
/// those are what the runs differ in. Throws an Error if a rule is bad.
std::string own_hints();

/// Whether mpirun or srun has started this process as one of several.
bool is_one_of_several_ranks();

/// A line for a POSIX shell that runs `command` with these variables.
std::string shell_line(Variables const& variables, std::vector<std::string> const& command);

}  // namespace berth::apps::tuner
