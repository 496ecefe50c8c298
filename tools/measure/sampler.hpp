// The measurement engine, which the tuner and berth-bench share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <berth/backends/launch/place.hpp>
#include <berth/tools/measure/random.hpp>
#include <berth/tools/measure/timing.hpp>

namespace berth::detail {

class Timer;

/// Something to time. It has `run` or `timed_run`.
struct Subject {
  /// Does the work once, or puts it on the place's stream.
  std::function<void()> run{};
  /// For work that the place's timer cannot see. Does it once, and returns the seconds that count.
  std::function<double()> timed_run{};
  std::function<void()> reset{};   ///< Before each run, untimed.
  std::function<void()> select{};  ///< Before each sample, untimed.
};

/// Takes samples within one budget. An exception from a subject passes through it.
class Sampler {
 public:
  /// Throws Error for an option that is out of range.
  Sampler(Place const& place, MeasureOptions options);
  Sampler(Sampler const&) = delete;
  Sampler& operator=(Sampler const&) = delete;
  ~Sampler();

  [[nodiscard]] MeasureOptions const& options() const { return options_; }
  [[nodiscard]] double elapsed() const;
  [[nodiscard]] bool spent() const { return elapsed() >= options_.budget_seconds; }

  /// The seconds of one run, from a batch that takes about `share` of the usual time. `batch`
  /// starts at 1, and grows as needed.
  double sample(Subject const& subject, std::int64_t& batch, double share = 1);

  /// Runs the subject until the device is up to speed.
  void warm_up(Subject const& subject, std::int64_t& batch);

  /// A new order of `[0, size)`, so that no subject always follows the same other.
  std::vector<std::size_t> shuffled(std::size_t size);

  /// Warms up, and then samples all subjects in turns, so that drift hits them alike, until each
  /// meets the stopping rule or the budget is spent.
  std::vector<Timing> measure(std::span<Subject const> subjects);

  /// Does the work once, untimed, and waits for it.
  void run_once(Subject const& subject);

 private:
  double time_batch(Subject const& subject, std::int64_t batch);
  /// Notes a reading, and returns how long a batch must take to be many ticks of the clock.
  double least_readable(double reading);

  MeasureOptions options_;
  std::unique_ptr<Timer> timer_;
  double start_;
  bool warm_ = false;
  bool coarse_ = false;  ///< Whether the clock is so coarse that some work read as 0.
  double least_reading_ = 0;
  Random random_;
};

}  // namespace berth::detail
