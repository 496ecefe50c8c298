// For what happens once, or can be timed only from within. The rest uses the measurement engine.
#pragma once

#include <chrono>

namespace berth::apps {

class Stopwatch {
 public:
  /// The wall time since it was made.
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// The wall time of `function()`, which must wait for its own work.
template <class Function>
double seconds_for(Function const& function) {
  Stopwatch const watch;
  function();
  return watch.seconds();
}

}  // namespace berth::apps
