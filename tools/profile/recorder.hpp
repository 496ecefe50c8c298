// Collects the launches and regions of all threads into one Profile.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <berth/core/identity.hpp>
#include <berth/tools/profile/forks.hpp>
#include <berth/tools/profile/gpu_times.hpp>
#include <berth/tools/profile/markers.hpp>

namespace berth::detail::profile {

struct RecorderOptions {
  bool trace = false;
  bool every = false;  ///< Whether short launches on a GPU are all timed.
};

/// One launch that is under way.
struct Call {
  std::uint64_t thread = 0;
  bool nested = false;  ///< Whether a functor on the host makes it.
  bool captured = false;
  bool failed = false;
  GpuTicket ticket{};      ///< Its row and whether it is traced also hold on the host.
  Forks* forks = nullptr;  ///< Lent to it until it ends.
  Nanoseconds start = 0;
  Nanoseconds end = 0;
};

/// Safe to use from several threads.
class Recorder {
 public:
  explicit Recorder(RecorderOptions const& options = {});

  /// Gives the call its ticket and its forks. A nested call lies in `region`, and others in their
  /// thread's.
  void begin(Call& call, LaunchIdentity const& identity, Place const& place, Row const* region);
  void end(Call const& call, LaunchPlan const& plan);

  /// Returns the number that closes it.
  std::uint64_t open_region(std::uint64_t thread, std::string_view name);
  void close_region(std::uint64_t thread, std::uint64_t serial);

  /// Closes what is open, and lets `read` see the profile. It takes the GPUs' times as they are.
  void finish(FunctionRef<void(Profile&)> read);

  GpuTimes gpu_times;
  std::atomic<int> running_threads = 0;

 private:
  struct OpenRegion {
    std::uint64_t serial;
    Row* row;
    bool traced;
    Marker marker;
    Nanoseconds start;
  };

  [[nodiscard]] Row const* region_of(std::uint64_t thread) const;
  [[nodiscard]] int weight_for(Row const& row);
  void close(std::uint64_t thread, OpenRegion const& region, Nanoseconds time);
  void add_kernel(GpuTicket const& ticket, Nanoseconds start, Nanoseconds duration);
  void add_span(Span span, Row const& row, std::uint64_t owner);

  RecorderOptions options_;
  std::mutex mutex_;
  Profile profile_;
  std::unordered_map<std::uint64_t, std::vector<OpenRegion>> open_;  ///< By thread; none is empty.
  std::deque<Forks> forks_;
  std::vector<Forks*> spare_forks_;
  std::uint64_t regions_opened_ = 0;
  std::size_t launch_spans_ = 0;
  std::uint64_t random_ = 0;
};

}  // namespace berth::detail::profile
