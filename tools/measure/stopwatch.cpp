#include <chrono>
#include <cstdio>

#include <berth/tools/measure/stopwatch.hpp>

namespace berth::detail {

double steady_seconds() {
  // Counted from the first call, so that a double holds every nanosecond.
  static auto const origin = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - origin).count();
}

Stopwatch::Stopwatch(Place const& place) : launcher_(place.launcher), device_(place.queue.device) {}

Stopwatch::~Stopwatch() {
  for (Event event : events_) {
    if (event == nullptr) continue;
    try {
      launcher_->with_runtime(device_, [&](GpuRuntime& runtime) { runtime.destroy_event(event); });
    } catch (std::exception const& error) {
      std::fprintf(stderr, "berth: %s\n", error.what());
    }
  }
}

void Stopwatch::mark(std::size_t end, Stream stream) {
  if (launcher_ == nullptr) {
    times_.at(end) = steady_seconds();
    return;
  }
  launcher_->with_runtime(device_, [&](GpuRuntime& runtime) {
    for (Event& event : events_) {
      if (event == nullptr) event = runtime.create_event();
    }
    runtime.record(events_.at(end), stream);
  });
}

void Stopwatch::start(Stream stream) {
  mark(0, stream);
}

void Stopwatch::stop(Stream stream) {
  mark(1, stream);
}

std::optional<double> Stopwatch::read() const {
  if (launcher_ == nullptr) return times_[1] - times_[0];
  std::optional<double> seconds;
  launcher_->with_runtime(device_, [&](GpuRuntime& runtime) {
    seconds = runtime.seconds_between(events_[0], events_[1]);
  });
  return seconds;
}

}  // namespace berth::detail
