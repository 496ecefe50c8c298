// The clocks of the threads within one launch on the host.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <berth/backends/profiled.hpp>
#include <berth/core/host_planner.hpp>
#include <berth/tools/profile/profile.hpp>

namespace berth::detail::profile {

/// One thread's part in a parallel region. Only that thread touches it until the region ends.
struct alignas(cache_line) Lane {
  Row const* region = nullptr;  ///< That the launch lies in.
  Dealt dealt = Dealt::nothing;
  bool started = false;
  Nanoseconds start = 0;
  Nanoseconds end = 0;
  Nanoseconds waited = 0;
  Nanoseconds waiting_since = 0;  ///< 0 unless it waits.
};

class Forks {
 public:
  /// With `traced`, it also keeps spans, which lack their row and owner.
  explicit Forks(bool traced) : traced_(traced) {}

  /// A lane for each thread, until `join`. `running` also counts the threads of other launches.
  Lane* fork(int threads, int running, Row const* region, Nanoseconds time);
  void join(Nanoseconds time);
  /// Of the last fork.
  [[nodiscard]] int threads() const { return static_cast<int>(lanes_.size()); }

  /// Returns false if a merge is under way already.
  bool begin_merge(Nanoseconds time);
  void end_merge(Nanoseconds time);

  /// Adds the launch, which took `duration`.
  void add_to(ThreadUse& use, Nanoseconds duration, LaunchPlan const& plan) const;
  [[nodiscard]] std::span<Span const> spans() const { return spans_; }

 private:
  void keep(Span const& span);
  void judge(ThreadUse& use, Nanoseconds duration, LaunchPlan const& plan) const;

  bool traced_;
  bool merging_ = false;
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
