// For what happens once, or can be timed only from within. The rest uses the measurement engine.
#pragma once

#include <berth/tools/measure/stopwatch.hpp>

namespace berth::apps {

/// The wall time of `function()`, which must wait for its own work.
template <class Function>
double seconds_for(Function const& function) {
  double const start = detail::steady_seconds();
  function();
  return detail::steady_seconds() - start;
}

}  // namespace berth::apps
