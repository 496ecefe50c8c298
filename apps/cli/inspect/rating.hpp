// What a compiled kernel can reach on a device.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <berth/core/device/compiled_kernel.hpp>

#include "cli/inspect/command.hpp"

namespace berth::apps::inspector {

struct RegisterStep {
  int fewer_registers = 0;
  double percent = 0;
};

struct HighestOccupancy {
  std::string_view device{};
  double percent = 0;  ///< 0 if the kernel cannot launch.
  int block_size = 0;  ///< The smallest that reaches it.
  std::string_view limit{};
  std::optional<RegisterStep> next_step{};  ///< Empty if fewer registers would not raise it.
};

struct RatedKernel {
  CompiledKernel kernel;
  std::optional<HighestOccupancy> occupancy{};  ///< Empty if no known device has its architecture.
  std::vector<std::string> failures{};          ///< Of the limits, such as --min-occupancy.
  std::vector<std::string> regressions{};       ///< Since the baseline.
  bool in_baseline = false;
};

RatedKernel rate(CompiledKernel kernel, Options const& options);

/// What --max-spills limits.
struct Spills {
  int count;
  char const* unit;
};

Spills spills_of(CompiledKernel const& kernel);

/// The name, and the form in brackets.
std::string title_of(CompiledKernel const& kernel);

/// It is rounded down, so that a kernel passes a gate at the figure that is printed for it.
std::string as_percent(double percent);

}  // namespace berth::apps::inspector
