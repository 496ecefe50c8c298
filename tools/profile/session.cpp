#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <set>
#include <utility>

#include <pthread.h>
#include <unistd.h>

#include <berth/backends/host/keep_loaded.hpp>
#include <berth/tools/profile/observer.hpp>
#include <berth/tools/profile/processors.hpp>
#include <berth/tools/profile/recorder.hpp>
#include <berth/tools/profile/region.hpp>
#include <berth/tools/profile/reports.hpp>
#include <berth/tools/profile/session.hpp>
#include <berth/tools/profile/settings.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail::profile {

constinit std::atomic<bool> wanted = true;

namespace {

constexpr char const* profile_variable = "BERTH_PROFILE";

constinit std::atomic<Recorder*> recorder_in_use = nullptr;

Recorder* switch_to(Recorder* recorder) {
  Recorder* const before = recorder_in_use.exchange(recorder);
  wanted.store(recorder != nullptr, std::memory_order_relaxed);
  hooks.set_observer(ObserverSlot::profiler, recorder != nullptr ? &observer() : nullptr);
  return before;
}

void complain(std::string const& text) {
  std::fprintf(stderr, "berth: %s: %s\n", profile_variable, text.c_str());
}

/// Returns whether `act` succeeded. If not, it reports the error after `subject`.
bool attempt(std::string const& subject, FunctionRef<void()> act) {
  try {
    act();
    return true;
  } catch (std::exception const& error) {
    complain(printable(subject) + " " + error.what());
    return false;
  }
}

/// While it lives, a closed pipe or a limit on the size of files is an error, not the end.
class IgnoredSignal {
 public:
  explicit IgnoredSignal(int number) : number_(number) {
    Disposition ignore{};
    ignore.sa_handler = SIG_IGN;
    changed_ = sigaction(number, &ignore, &before_) == 0;
  }
  IgnoredSignal(IgnoredSignal const&) = delete;
  IgnoredSignal& operator=(IgnoredSignal const&) = delete;
  ~IgnoredSignal() {
    if (changed_) sigaction(number_, &before_, nullptr);
  }

 private:
  using Disposition = struct sigaction;

  int number_;
  Disposition before_{};
  bool changed_ = false;
};

class Session {
 public:
  explicit Session(ProfileSettings const& settings)
      : summary_(claim(settings.summary)),
        json_(claim(settings.json)),
        trace_(claim(settings.trace)),
        recorder_({.trace = !trace_.empty(), .every = settings.every}) {}

  [[nodiscard]] Recorder& recorder() { return recorder_; }
  /// False in a child of `fork`, whose profile would replace its parent's.
  [[nodiscard]] bool is_own() const { return getpid() == process_; }

  /// True the first time that it is asked about this launcher.
  [[nodiscard]] bool is_new(GpuLauncher const* launcher) {
    std::scoped_lock const lock(launchers_mutex_);
    return launchers_.insert(launcher).second;
  }

  void report() {
    std::fflush(stdout);
    IgnoredSignal const closed_pipe(SIGPIPE);
    IgnoredSignal const too_large(SIGXFSZ);
    recorder_.finish([&](Profile& profile) {
      profile.program = program_invocation_short_name;
      profile.rank = rank_;
      profile.processors = usable_processors();
      if (!write(summary_, write_summary, profile)) {
        std::string text;  // In one piece, so that the tables of ranks do not mix.
        write_summary(profile, [&](std::string_view more) { text += more; });
        std::fputs(text.c_str(), stderr);
      }
      write(json_, write_profile_json, profile);
      write(trace_, write_trace, profile);
    });
  }

 private:
  /// The path from any folder, or nothing if another output has it. A file that cannot be written
  /// is reported now, and tried again at exit, since the program may yet make its folder.
  std::string claim(std::string const& pattern) {
    if (pattern.empty()) return {};
    std::string const file = file_for_process(pattern, rank_, process_);
    std::error_code error;
    std::string path = std::filesystem::current_path(error) / file;
    std::filesystem::path real = std::filesystem::weakly_canonical(path, error);
    if (!error && !std::filesystem::is_other(real, error)) {
      if (std::ranges::find(claimed_, real) != claimed_.end()) {
        complain(printable(file) + " is named for two outputs, and gets only the first");
        return {};
      }
      claimed_.push_back(std::move(real));
    }
    attempt(path, [&] { check_output(path); });
    return path;
  }

  static bool write(std::string const& path, void (*writer)(Profile const&, Sink),
                    Profile const& profile) {
    return !path.empty() &&
           attempt(path, [&] { write_output(path, [&](Sink sink) { writer(profile, sink); }); });
  }

  int process_ = getpid();
  std::optional<int> rank_ = mpi_rank();
  std::vector<std::filesystem::path> claimed_;
  std::string summary_;
  std::string json_;
  std::string trace_;
  Recorder recorder_;
  std::mutex launchers_mutex_;
  std::set<GpuLauncher const*> launchers_;
};

// Never destroyed: other threads may still launch while the process exits.
constinit Session* session = nullptr;

void collect_gpu_times() {
  constexpr Nanoseconds patience = 1000 * millisecond;
  if (!session->is_own()) return;
  attempt("the GPUs' times:", [] { session->recorder().gpu_times.finish(patience); });
}

void report_at_exit() {
  if (!session->is_own()) return;
  switch_to(nullptr);
  attempt("the report:", [] { session->report(); });
}

Recorder* start_session() {
  char const* const value = std::getenv(profile_variable);
  ProfileSettings const settings = parse_profile_settings(value != nullptr ? value : "");
  for (std::string const& complaint : settings.complaints) complain(complaint);
  if (!settings.on) return nullptr;
  if (!attempt("the profiler cannot start:", [&] { session = new Session(settings); })) {
    return nullptr;
  }
  // If this library were unloaded, the profile would end there, and loading it again would start
  // another that replaces it.
  keep_loaded(static_cast<void const*>(&session));
  if (std::atexit(report_at_exit) != 0 ||
      pthread_atfork(nullptr, nullptr, [] { switch_to(nullptr); }) != 0) {
    complain("there is no memory to start the profiler");
    return nullptr;
  }
  return &session->recorder();
}

// A mistake in the variable is reported before the program has spent any time. If it is not set
// yet, the program may still set it before its first launch.
[[maybe_unused]] Recorder const* const recorder_at_start =
    std::getenv(profile_variable) != nullptr ? active_recorder() : nullptr;

}  // namespace

Recorder* active_recorder() {
  [[maybe_unused]] static Recorder const* const before = switch_to(start_session());
  return recorder_in_use.load(std::memory_order_acquire);
}

void install_observer() {
  if (may_profile()) hooks.set_observer(ObserverSlot::profiler, &observer());
}

Recorder* exchange_recorder(Recorder* recorder) {
  active_recorder();
  return switch_to(recorder);
}

void collect_gpu_times_at_exit(GpuLauncher const* launcher) {
  constinit thread_local GpuLauncher const* last = nullptr;
  if (std::exchange(last, launcher) == launcher || session == nullptr) return;
  // Each shared library can have a runtime of its own, which gives its handler when it starts.
  // Handlers run in the reverse of that order, so one is needed after each.
  if (session->is_new(launcher) && std::atexit(collect_gpu_times) != 0) {
    complain("there is no memory to read the GPU's times at exit");
  }
}

}  // namespace berth::detail::profile
