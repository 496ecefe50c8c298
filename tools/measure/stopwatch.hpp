#pragma once

#include <array>
#include <optional>

#include <berth/backends/launch/place.hpp>

namespace berth::detail {

/// The seconds on the system's steady clock.
double steady_seconds();

/// Times a stretch of work without waiting for it: by events on a GPU, and else by the clock.
class Stopwatch {
 public:
  explicit Stopwatch(Place const& place);
  Stopwatch(Stopwatch const&) = delete;
  Stopwatch& operator=(Stopwatch const&) = delete;
  ~Stopwatch();

  /// `stream` is any of the place's device.
  void start(Stream stream);
  void stop(Stream stream);
  /// None until the work is done.
  [[nodiscard]] std::optional<double> read() const;

 private:
  void mark(std::size_t end, Stream stream);

  GpuLauncher* launcher_;
  int device_;
  std::array<Event, 2> events_{};
  std::array<double, 2> times_{};
};

}  // namespace berth::detail
