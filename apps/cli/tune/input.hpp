// Gives every run of a program the same standard input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <poll.h>

#include <berth/tools/tune/cache/descriptor.hpp>

namespace berth::apps::tuner {

/// A file is rewound for each run. What comes from a pipe is recorded as the runs ask for it, since
/// the pipe may never end. In place of a terminal, a run gets an empty input.
class RepeatedInput {
 public:
  RepeatedInput();

  /// Opens the standard input of a new run. Close it once the run has started.
  detail::Descriptor start();
  /// What `pass_on` is waiting for. Its descriptor is negative if there is nothing to do.
  [[nodiscard]] pollfd awaited() const;
  /// Reads or writes once. Call it when `awaited` is ready.
  void pass_on();

 private:
  enum class Source : std::uint8_t { none, file, stream };

  void record_more();
  void close_at_end();

  Source source_ = Source::none;
  std::int64_t file_start_ = 0;
  std::string recorded_;
  bool recorded_all_ = false;
  std::size_t sent_ = 0;                       ///< To the current run.
  std::optional<detail::Descriptor> writing_;  ///< This process's end of that run's pipe.
};

}  // namespace berth::apps::tuner
