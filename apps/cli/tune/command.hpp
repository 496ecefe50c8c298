// `berth tune`.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace berth::apps::tuner {

struct Options {
  std::vector<std::string> command;  ///< The program and its arguments.
  std::optional<std::string> cache;  ///< With none, BERTH_TUNING_CACHE or a file in this folder.
  double budget_seconds = 600;
  std::optional<int> runs;  ///< The timed runs in each configuration.
};

/// Returns the exit status.
int tune_program(Options const& options, bool json);

}  // namespace berth::apps::tuner
