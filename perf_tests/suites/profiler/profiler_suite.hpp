#pragma once

#include <functional>
#include <string>

#include "harness/harness.hpp"

namespace berth::bench {

/// One launch, made in two ways.
struct ProfilerCase {
  std::string name;
  std::function<void()> bare;    ///< Straight to the back end, past the pipeline's hooks.
  std::function<void()> hooked;  ///< As a user makes it.
  /// Calls its argument on a cleared output, and tells whether the result is right.
  std::function<bool(std::function<void()> const&)> verify;
};

/// Times the launch bare, and with the profiler in each of its modes.
void compare_profiler_modes(Harness& harness, ProfilerCase const& problem);

}  // namespace berth::bench
