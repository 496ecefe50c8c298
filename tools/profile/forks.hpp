// The clocks of the threads within one launch on the host.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <berth/backends/launch/phases.hpp>
#include <berth/core/planner/host_planner.hpp>
#include <berth/tools/profile/profile.hpp>

namespace berth::detail::profile {

class Forks;

/// One thread's part in a parallel region. Only that thread writes it, so it stays in that thread's
/// cache. Processors fetch cache lines in pairs.
struct alignas(2 * cache_line) Lane {
  Forks const* forks = nullptr;
  WorkShare share = WorkShare::nothing;
  Nanoseconds start = -1;  ///< Before the region's own if the thread was not started.
  Nanoseconds end = 0;
  Nanoseconds waited = 0;
  Nanoseconds waiting_since = 0;  ///< 0 unless it waits.
};

/// It serves one launch after another, and keeps its memory.
class Forks {
 public:
  Forks() = default;
  Forks(Forks const&) = delete;
  Forks& operator=(Forks const&) = delete;
  ~Forks() = default;

  /// For a launch in `region`. With `traced`, it also keeps spans, which lack their row and owner.
  void reset(Row const* region, bool traced);
  [[nodiscard]] Row const* region() const { return region_; }

  /// A lane for each thread, until `join`. `running` also counts the threads of other launches.
  Lane* fork(int threads, int running, Nanoseconds time);
  void join(Nanoseconds time);
  /// Of the last fork.
  [[nodiscard]] int threads() const { return threads_; }

  /// Returns false if a merge is under way already.
  bool begin_merge(Nanoseconds time);
  void end_merge(Nanoseconds time);

  /// Adds the launch, which took `duration`.
  void add_to(ThreadUse& use, Nanoseconds duration, LaunchPlan const& plan) const;
  [[nodiscard]] std::span<Span const> spans() const { return spans_; }

 private:
  void keep(Span const& span);
  void judge(ThreadUse& use, Nanoseconds duration, LaunchPlan const& plan) const;

  Row const* region_ = nullptr;
  bool traced_ = false;
  bool merging_ = false;
  int threads_ = 0;
  int running_ = 0;
  int working_ = 0;  ///< The most threads that had work at once.
  Nanoseconds forked_at_ = 0;
  Nanoseconds merged_at_ = 0;
  Nanoseconds merge_ = 0;
  Balance balance_;
  std::vector<Lane> lanes_;
  std::vector<ThreadTime> times_;
  std::vector<Span> spans_;
};

}  // namespace berth::detail::profile
