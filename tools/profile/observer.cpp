// What the observer and Region do while the profiler is on.

#include <array>
#include <exception>
#include <optional>

#include <unistd.h>

#include <berth/tools/profile/observer.hpp>
#include <berth/tools/profile/recorder.hpp>
#include <berth/tools/profile/region.hpp>
#include <berth/tools/profile/session.hpp>

namespace berth::detail::profile {
namespace {

class Launch;

// None has a destructor, so static objects can still launch.
constinit thread_local Launch* current_launch = nullptr;
constinit thread_local Lane* current_lane = nullptr;

/// 0 for the main thread. No number is used twice.
std::uint64_t thread_number() {
  static constinit std::atomic<std::uint64_t> others = 0;
  thread_local std::uint64_t const number = gettid() == getpid() ? 0 : ++others;
  return number;
}

/// Where memory runs out, the profile misses something and the program goes on.
template <class Record>
auto or_nothing(Record const& record) noexcept -> decltype(record()) {
  try {
    return record();
  } catch (std::exception const&) {
    return decltype(record())();
  }
}

class Launch {
 public:
  Launch(Recorder& its_recorder, Call const& call, ObservedLaunch const& observed)
      : recorder(its_recorder), forks(*call.forks), call_(call), observed_(observed) {}

  [[nodiscard]] Row const& row() const { return *call_.ticket.row; }
  [[nodiscard]] bool awaits_kernel() const { return row().on_gpu() && !queued_; }

  void begin() {
    push_marker(row().shown);
    call_.start = now();
    if (row().on_gpu() && !observed_.context.traits.one_kernel) start_events();
  }

  void end() {
    call_.failed = failing();
    if (awaits_kernel() && !call_.failed) {  // It had no items.
      start_events();
      stop_events();
    } else if (row().on_gpu() && !observed_.context.traits.one_kernel) {
      stop_events();
    }
    call_.end = now();
    pop_marker();
    recorder.end(call_, call_.failed ? LaunchPlan{} : or_nothing(observed_.report));
  }

  void start_events() {
    queued_ = true;
    call_.captured = !recorder.gpu_times.start(observed_.context.place, call_.ticket);
  }

  void stop_events() {
    recorder.gpu_times.stop(observed_.context.place, call_.ticket, !failing());
    collect_gpu_times_at_exit(observed_.context.place.launcher);
  }

  Recorder& recorder;
  Forks& forks;
  Launch* const outer = current_launch;

 private:
  [[nodiscard]] bool failing() const { return std::uncaught_exceptions() > exceptions_; }

  Call call_;
  ObservedLaunch const& observed_;
  bool queued_ = false;
  int exceptions_ = std::uncaught_exceptions();
};

/// For a launch, and for one on a GPU within it.
constinit thread_local std::array<std::optional<Launch>, 2> launch_slots;

/// The launch on the host that this thread is making, unless it is running a piece of it.
Launch* host_launch() {
  bool const found =
      current_launch != nullptr && current_lane == nullptr && !current_launch->row().on_gpu();
  return found ? current_launch : nullptr;
}

Launch* begin_launch(ObservedLaunch const& observed) {
  Place const& place = observed.context.place;
  Recorder* const recorder = active_recorder();
  if (recorder == nullptr) return nullptr;
  Call call{.nested = current_launch != nullptr || current_lane != nullptr};
  Row const* region = nullptr;
  if (call.nested) {
    // What a host's functor queues on a GPU is not within the host's time, so it has its own row.
    if (place.launcher == nullptr) return nullptr;
    if (current_launch != nullptr && current_launch->row().on_gpu()) return nullptr;
    region = current_lane != nullptr ? current_lane->forks->region() : current_launch->row().parent;
  }
  call.thread = thread_number();
  recorder->begin(call, observed.context.identity, place, region);
  Launch& launch = launch_slots[call.nested ? 1 : 0].emplace(*recorder, call, observed);
  launch.begin();
  return current_launch = &launch;
}

Launch* begin_merge() {
  Launch* const launch = host_launch();
  return launch != nullptr && launch->forks.begin_merge(now()) ? launch : nullptr;
}

Lane* begin_wait() {
  Lane* const lane = current_lane;
  if (lane == nullptr || lane->waiting_since != 0) return nullptr;
  lane->waiting_since = now();
  return lane;
}

/// Returns a Lane for each thread.
Lane* begin_fork(int threads) {
  Launch* const launch = host_launch();
  if (launch == nullptr || threads < 1) return nullptr;
  std::atomic<int>& running = launch->recorder.running_threads;
  Lane* const lanes = launch->forks.fork(threads, running + threads, now());
  if (lanes != nullptr) running += threads;
  return lanes;
}

void end_fork() {
  Launch& launch = *current_launch;
  or_nothing([&] { launch.forks.join(now()); });
  launch.recorder.running_threads -= launch.forks.threads();
}

Lane* begin_work(Lane& lane, WorkShare share) {
  lane.waited = 0;
  lane.share = share;
  lane.start = now();
  return current_lane = &lane;
}

Launch* begin_queueing() {
  Launch* const launch = current_launch;
  if (launch == nullptr || !launch->awaits_kernel()) return nullptr;
  or_nothing([&] { launch->start_events(); });
  return launch;
}

class Profiler final : public LaunchObserver {
 public:
  bool begin(ObservedLaunch const& observed, std::uint64_t& /*event*/) override {
    return or_nothing([&] { return begin_launch(observed); }) != nullptr;
  }

  void end(ObservedLaunch const& /*observed*/, std::uint64_t /*event*/,
           bool /*completed*/) noexcept override {
    Launch& launch = *current_launch;
    or_nothing([&] { launch.end(); });
    current_launch = launch.outer;
  }

  void* begin_phase(PhaseStart const& start) noexcept override {
    switch (start.phase) {
      case Phase::queue_kernel: return begin_queueing();
      case Phase::fork: return or_nothing([&] { return begin_fork(start.threads); });
      case Phase::work:
        return begin_work(static_cast<Lane*>(start.fork)[start.thread], start.share);
      case Phase::wait: return begin_wait();
      case Phase::merge: break;
    }
    return begin_merge();
  }

  /// The event is what the function that began the phase returned.
  void end_phase(Phase phase, void* event) noexcept override {
    auto* const launch = static_cast<Launch*>(event);
    auto* const lane = static_cast<Lane*>(event);
    switch (phase) {
      case Phase::queue_kernel: or_nothing([&] { launch->stop_events(); }); break;
      case Phase::fork: end_fork(); break;
      case Phase::work:
        lane->end = now();
        current_lane = nullptr;
        break;
      case Phase::wait: lane->waited += now() - std::exchange(lane->waiting_since, 0); break;
      case Phase::merge: or_nothing([&] { launch->forks.end_merge(now()); }); break;
    }
  }
};

constinit Profiler profiler;

}  // namespace

LaunchObserver& observer() {
  return profiler;
}

}  // namespace berth::detail::profile

namespace berth {

void Region::begin(std::string_view name) noexcept {
  namespace profile = detail::profile;
  if (profile::current_launch != nullptr || profile::current_lane != nullptr) return;
  profile::or_nothing([&] {
    profile::Recorder* const recorder = profile::active_recorder();
    if (recorder == nullptr) return;
    thread_ = profile::thread_number();
    serial_ = recorder->open_region(thread_, name);
    recorder_ = recorder;
  });
}

void Region::end() noexcept {
  // After a fork, another thread of the parent may seem to hold the recorder for ever.
  if (!detail::profile::may_profile()) return;
  detail::profile::or_nothing([&] { recorder_->close_region(thread_, serial_); });
}

}  // namespace berth
