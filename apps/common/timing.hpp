#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <vector>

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

/// The median of a list that is not empty.
inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace berth::apps
