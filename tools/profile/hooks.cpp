// What the hooks of backends/launch/phases.hpp and Region do while the profiler is on.

#include <array>
#include <exception>
#include <optional>

#include <unistd.h>

#include <berth/tools/profile/recorder.hpp>
#include <berth/tools/profile/region.hpp>
#include <berth/tools/profile/session.hpp>

namespace berth::detail::profile {
namespace {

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

}  // namespace

class Launch {
 public:
  Launch(Recorder& its_recorder, Call const& call, Place const& place,
         FunctionRef<LaunchPlan()> plan, Parts parts)
      : recorder(its_recorder),
        forks(*call.forks),
        call_(call),
        place_(place),
        plan_(plan),
        parts_(parts) {}

  [[nodiscard]] Row const& row() const { return *call_.ticket.row; }
  [[nodiscard]] bool awaits_kernel() const { return row().on_gpu() && !queued_; }

  void begin() {
    push_marker(row().shown);
    call_.start = now();
    if (row().on_gpu() && parts_ == Parts::any) start_events();
  }

  void end() {
    call_.failed = failing();
    if (awaits_kernel() && !call_.failed) {  // It had no items.
      start_events();
      stop_events();
    } else if (row().on_gpu() && parts_ == Parts::any) {
      stop_events();
    }
    call_.end = now();
    pop_marker();
    recorder.end(call_, call_.failed ? LaunchPlan{} : or_nothing(plan_));
  }

  void start_events() {
    queued_ = true;
    call_.captured = !recorder.gpu_times.start(place_, call_.ticket);
  }

  void stop_events() {
    recorder.gpu_times.stop(place_, call_.ticket, !failing());
    collect_gpu_times_at_exit(place_.launcher);
  }

  Recorder& recorder;
  Forks& forks;
  Launch* const outer = current_launch;

 private:
  [[nodiscard]] bool failing() const { return std::uncaught_exceptions() > exceptions_; }

  Call call_;
  Place place_;
  FunctionRef<LaunchPlan()> plan_;
  Parts parts_;
  bool queued_ = false;
  int exceptions_ = std::uncaught_exceptions();
};

namespace {

/// For a launch, and for one on a GPU within it.
constinit thread_local std::array<std::optional<Launch>, 2> launch_slots;

/// The launch on the host that this thread is making, unless it is running a piece of it.
Launch* host_launch() {
  bool const found =
      current_launch != nullptr && current_lane == nullptr && !current_launch->row().on_gpu();
  return found ? current_launch : nullptr;
}

Launch* begin_launch(std::string_view label, Place const& place, FunctionRef<LaunchPlan()> plan,
                     Parts parts) {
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
  recorder->begin(call, label, place, region);
  Launch& launch = launch_slots[call.nested ? 1 : 0].emplace(*recorder, call, place, plan, parts);
  launch.begin();
  return current_launch = &launch;
}

}  // namespace
}  // namespace berth::detail::profile

namespace berth::detail {

profile::Launch* Profiled::begin(std::string_view label, Place const& place,
                                 FunctionRef<LaunchPlan()> plan, Parts parts) noexcept {
  return profile::or_nothing([&] { return profile::begin_launch(label, place, plan, parts); });
}

void Profiled::end(profile::Launch& launch) noexcept {
  profile::or_nothing([&] { launch.end(); });
  profile::current_launch = launch.outer;
}

profile::Launch* Merging::begin() noexcept {
  profile::Launch* const launch = profile::host_launch();
  return launch != nullptr && launch->forks.begin_merge(profile::now()) ? launch : nullptr;
}

void Merging::end(profile::Launch& launch) noexcept {
  profile::or_nothing([&] { launch.forks.end_merge(profile::now()); });
}

profile::Lane* Waiting::begin() noexcept {
  profile::Lane* const lane = profile::current_lane;
  if (lane == nullptr || lane->waiting_since != 0) return nullptr;
  lane->waiting_since = profile::now();
  return lane;
}

void Waiting::end(profile::Lane& lane) noexcept {
  lane.waited += profile::now() - std::exchange(lane.waiting_since, 0);
}

profile::Lane* Forked::begin(int threads) noexcept {
  profile::Launch* const launch = profile::host_launch();
  if (launch == nullptr || threads < 1) return nullptr;
  std::atomic<int>& running = launch->recorder.running_threads;
  profile::Lane* const lanes = profile::or_nothing(
      [&] { return launch->forks.fork(threads, running + threads, profile::now()); });
  if (lanes != nullptr) running += threads;
  return lanes;
}

void Forked::end() noexcept {
  profile::Launch& launch = *profile::current_launch;
  profile::or_nothing([&] { launch.forks.join(profile::now()); });
  launch.recorder.running_threads -= launch.forks.threads();
}

profile::Lane* Working::begin(profile::Lane* lanes, int thread, Dealt dealt) noexcept {
  profile::Lane& lane = lanes[thread];
  lane.waited = 0;
  lane.dealt = dealt;
  lane.start = profile::now();
  return profile::current_lane = &lane;
}

void Working::end(profile::Lane& lane) noexcept {
  lane.end = profile::now();
  profile::current_lane = nullptr;
}

profile::Launch* QueuedKernel::begin() noexcept {
  profile::Launch* const launch = profile::current_launch;
  if (launch == nullptr || !launch->awaits_kernel()) return nullptr;
  profile::or_nothing([&] { launch->start_events(); });
  return launch;
}

void QueuedKernel::end(profile::Launch& launch) noexcept {
  profile::or_nothing([&] { launch.stop_events(); });
}

}  // namespace berth::detail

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
  if (!detail::may_profile()) return;
  detail::profile::or_nothing([&] { recorder_->close_region(thread_, serial_); });
}

}  // namespace berth
