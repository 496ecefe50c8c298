// `berth inspect`: lists the kernels of compiled files, and holds them against a CI's limits.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <berth/core/device/facts.hpp>

namespace berth::apps::inspector {

struct Options {
  std::vector<std::string> files;
  std::optional<DeviceFacts> device;  ///< With none, each architecture has its own known device.
  int block_size = 0;                 ///< 0 for the best that a kernel allows.
  int dynamic_shared = 0;
  std::vector<std::string> kernels;  ///< Globs. With none, every kernel is selected.
  std::vector<std::string> excluded;
  std::string sort = "name";
  std::optional<double> min_occupancy;
  std::optional<int> max_spills;
  std::optional<int> max_local_memory;
  std::optional<std::string> baseline;
};

/// Prints the report, and returns the exit status.
int inspect_files(Options const& options, bool json);

}  // namespace berth::apps::inspector
