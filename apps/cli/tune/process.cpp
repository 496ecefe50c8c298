#include "cli/tune/process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <utility>

#include <fcntl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <berth/tools/measure/stopwatch.hpp>
#include <berth/tools/process/spawn.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::apps::tuner {
namespace {

using detail::check_spawn;
using detail::steady_seconds;

constexpr char const* cannot_wait = "cannot wait for the program";

sigset_t watched_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (int const each : {SIGCHLD, SIGINT, SIGPIPE, SIGQUIT, SIGTERM}) sigaddset(&signals, each);
  struct sigaction hang_up{};
  bool const under_nohup =
      sigaction(SIGHUP, nullptr, &hang_up) == 0 && hang_up.sa_handler == SIG_IGN;
  if (!under_nohup) sigaddset(&signals, SIGHUP);
  return signals;
}

int open_signal_descriptor() {
  sigset_t const signals = watched_signals();
  return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

std::vector<std::string> environment_with(Variables const& variables) {
  std::vector<std::string> all = detail::own_environment();
  std::erase_if(all, [&](std::string const& entry) {
    return variables.contains(entry.substr(0, entry.find('=')));
  });
  for (auto const& [name, value] : variables) all.emplace_back(name).append("=").append(value);
  return all;
}

}  // namespace

ProgramRunner::ProgramRunner(std::vector<std::string> command)
    : command_(std::move(command)), signals_(open_signal_descriptor(), cannot_wait) {
  sigset_t const signals = watched_signals();
  // If SIGCHLD were ignored, a child's status would be lost.
  if (std::signal(SIGCHLD, SIG_DFL) == SIG_ERR ||
      sigprocmask(SIG_BLOCK, &signals, &mask_before_) != 0) {
    detail::fail_call(cannot_wait);
  }
}

ProgramRunner::~ProgramRunner() {
  stop_request();  // A signal that is still pending would end this process before its report.
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

RunEnd ProgramRunner::run(Variables const& variables, std::string const& output,
                          double most_seconds) {
  if (auto const signal = stop_request()) return {RunEnd::Cause::interrupted, *signal};
  // Freeing the last run's output takes time, which must not count for this one.
  if (unlink(output.c_str()) != 0 && errno != ENOENT) detail::fail_call("cannot remove a file");
  double const start = steady_seconds();
  pid_t const child = spawn(variables, output);
  try {
    RunEnd end = await_end(child, start + most_seconds);
    end.seconds = steady_seconds() - start;
    if (end.cause != RunEnd::Cause::exited && end.cause != RunEnd::Cause::killed) {
      stop(child, end.cause == RunEnd::Cause::interrupted ? end.number : SIGTERM);
    }
    return end;
  } catch (...) {
    stop(child, SIGTERM);
    throw;
  }
}

pid_t ProgramRunner::spawn(Variables const& variables, std::string const& output) try {
  detail::Descriptor const input = input_.start();
  detail::SpawnActions actions;
  check_spawn(posix_spawn_file_actions_adddup2(&actions.value, input.get(), STDIN_FILENO));
  check_spawn(posix_spawn_file_actions_addopen(&actions.value, STDOUT_FILENO, output.c_str(),
                                               O_WRONLY | O_CREAT | O_APPEND, 0600));
  check_spawn(posix_spawn_file_actions_adddup2(&actions.value, STDOUT_FILENO, STDERR_FILENO));

  // In a process group of its own, the program gets a Ctrl-C once, from this process. A second one
  // would make mpirun quit without stopping its ranks.
  detail::SpawnAttributes attributes;
  sigset_t const watched = watched_signals();
  check_spawn(posix_spawnattr_setflags(
      &attributes.value, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF));
  check_spawn(posix_spawnattr_setsigmask(&attributes.value, &mask_before_));
  check_spawn(posix_spawnattr_setsigdefault(&attributes.value, &watched));

  return detail::spawn_program(command_, environment_with(variables), actions, attributes);
} catch (Error const& error) {
  std::string const& program = command_.front();
  bool const needs_path =
      program.find('/') == std::string::npos && access(program.c_str(), F_OK) == 0;
  detail::fail("cannot run '", detail::printable(program), "': ", error.what(),
               needs_path ? "; for the file in this folder, put ./ before its name" : "");
}

RunEnd ProgramRunner::await_end(pid_t child, double deadline) {
  while (true) {
    if (auto const signal = stop_request()) return {RunEnd::Cause::interrupted, *signal};
    int status = 0;
    pid_t const changed = waitpid(child, &status, WNOHANG | WUNTRACED);
    if (changed < 0) detail::fail_call(cannot_wait);
    if (changed == child) {
      if (WIFEXITED(status)) return {RunEnd::Cause::exited, WEXITSTATUS(status)};
      if (WIFSIGNALED(status)) return {RunEnd::Cause::killed, WTERMSIG(status)};
      if (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU) {
        return {RunEnd::Cause::needs_terminal};
      }
    }
    double const left = deadline - steady_seconds();
    if (left <= 0) return {RunEnd::Cause::out_of_time};
    std::array awaited{pollfd{signals_.get(), POLLIN, 0}, input_.awaited()};
    auto const milliseconds = static_cast<int>(std::ceil(1000 * std::min(left, 3600.0)));
    if (poll(awaited.data(), awaited.size(), milliseconds) < 0 && errno != EINTR) {
      detail::fail_call(cannot_wait);
    }
    if (awaited[1].revents != 0) input_.pass_on();
  }
}

/// Signals the child's process group, and kills what is left of it after a while, or at a further
/// request to stop.
void ProgramRunner::stop(pid_t child, int signal) {
  constexpr double patience_seconds = 5;
  constexpr int interval_milliseconds = 10;
  double const deadline = steady_seconds() + patience_seconds;
  kill(-child, signal);
  kill(-child, SIGCONT);
  bool reaped = false;
  while (steady_seconds() < deadline && !stop_request()) {
    reaped = reaped || waitpid(child, nullptr, WNOHANG) != 0;
    if (reaped && kill(-child, 0) != 0) return;
    poll(nullptr, 0, interval_milliseconds);
  }
  kill(-child, SIGKILL);
  if (!reaped) waitpid(child, nullptr, 0);
}

std::optional<int> ProgramRunner::stop_request() {
  std::optional<int> request;
  signalfd_siginfo arrived{};
  while (read(signals_.get(), &arrived, sizeof arrived) > 0) {
    auto const signal = static_cast<int>(arrived.ssi_signo);
    if (signal != SIGCHLD && signal != SIGPIPE) request = signal;
  }
  return request;
}

}  // namespace berth::apps::tuner
