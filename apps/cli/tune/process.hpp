// Runs a program as a child process, and stops it when this process is told to stop.
#pragma once

#include <csignal>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include <berth/tools/tune/cache/descriptor.hpp>

#include "cli/tune/environment.hpp"
#include "cli/tune/input.hpp"

namespace berth::apps::tuner {

struct RunEnd {
  enum class Cause : std::uint8_t {
    exited,          ///< `number` is its status.
    killed,          ///< `number` is the signal.
    interrupted,     ///< This process got the signal `number`.
    needs_terminal,  ///< It tried to use the terminal, which only this process may.
    out_of_time
  };

  Cause cause;
  int number = 0;
  double seconds = 0;
};

/// While it lives, a signal that would end this process ends the current or the next run instead.
class ProgramRunner {
 public:
  explicit ProgramRunner(std::vector<std::string> command);
  ProgramRunner(ProgramRunner const&) = delete;
  ProgramRunner& operator=(ProgramRunner const&) = delete;
  ~ProgramRunner();

  /// Runs the program with `variables` added to the environment, and with its standard output and
  /// error in the file `output`. Throws an Error if it cannot be started.
  RunEnd run(Variables const& variables, std::string const& output, double most_seconds);

 private:
  pid_t spawn(Variables const& variables, std::string const& output);
  RunEnd await_end(pid_t child, double deadline);
  void stop(pid_t child, int signal);
  /// Takes the signals that have arrived, and returns one that asks to stop, if any does.
  std::optional<int> stop_request();

  std::vector<std::string> command_;
  RepeatedInput input_;
  detail::Descriptor signals_;
  sigset_t mask_before_{};
};

}  // namespace berth::apps::tuner
