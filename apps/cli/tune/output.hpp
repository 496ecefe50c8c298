// Reads the file that holds what a run printed.
#pragma once

#include <string>
#include <vector>

namespace berth::apps::tuner {

/// Its last lines, indented, and without control characters.
std::string last_output(std::string const& file);

/// The first few warnings that the program's own copy of Berth printed, each once.
std::vector<std::string> warnings_in_output(std::string const& file);

}  // namespace berth::apps::tuner
