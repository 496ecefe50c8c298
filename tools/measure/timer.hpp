#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <berth/core/support/function_ref.hpp>
#include <berth/tools/measure/stopwatch.hpp>

namespace berth::detail {

/// Times work on one place, and waits for it.
class Timer {
 public:
  /// `clock`, if there is one, replaces both the device's events and the system's clock.
  Timer(Place const& place, std::function<double()> clock);
  Timer(Timer const&) = delete;
  Timer& operator=(Timer const&) = delete;
  ~Timer();

  [[nodiscard]] double now() const { return clock_ ? clock_() : steady_seconds(); }
  void fence() const;
  [[nodiscard]] double time(FunctionRef<void()> work);
  /// Overwrites the last-level cache, in the order of the place's stream.
  void evict();

 private:
  void evict_on_host();

  Place place_;
  std::function<double()> clock_;
  Stopwatch stopwatch_;
  void* device_filler_ = nullptr;
  std::size_t filler_bytes_ = 0;
  std::vector<unsigned char> host_filler_;
};

}  // namespace berth::detail
