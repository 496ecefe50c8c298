// The hooks through which launches reach the profiler. tools/profile defines what they call, so a
// program that launches anything links it. While it is off, each hook tests one flag or pointer.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include <berth/backends/launch/place.hpp>
#include <berth/core/plan.hpp>
#include <berth/core/support/function_ref.hpp>

namespace berth::detail {

namespace profile {
struct Lane;
class Launch;
}  // namespace profile

/// True until the environment has been read, and from then on if it asks for a profile.
extern std::atomic<bool> profiler_wanted;

inline bool may_profile() {
  return profiler_wanted.load(std::memory_order_relaxed);
}

/// The plan of work that has none.
inline constexpr auto no_plan = [] { return LaunchPlan{}; };

/// What a launch puts on a GPU's stream.
enum class Parts : bool {
  any,        ///< All that is queued while the scope lives counts.
  one_kernel  ///< Only what is queued within a QueuedKernel does.
};

/// Reports its own lifetime as one launch. Launches within it, on this thread or on those that it
/// starts, are its parts; but within one on the host, a launch on a GPU counts by itself.
class Profiled {
 public:
  /// The callable behind `plan` must outlive this. It is called as the scope ends, and gives the
  /// plan with its outcomes, or `LaunchPlan{}` for work that has none.
  Profiled(std::string_view label, Place const& place, FunctionRef<LaunchPlan()> plan,
           Parts parts = Parts::any)
      : launch_(may_profile() ? begin(label, place, plan, parts) : nullptr) {}

  template <ExecutionSpace Space>
  Profiled(std::string_view label, Space const& space, FunctionRef<LaunchPlan()> plan,
           Parts parts = Parts::any)
      : launch_(may_profile() ? begin_on(label, space, plan, parts) : nullptr) {}

  Profiled(Profiled const&) = delete;
  Profiled& operator=(Profiled const&) = delete;
  ~Profiled() {
    if (launch_ != nullptr) end(*launch_);
  }

 private:
  template <class Space>
  [[gnu::noinline]] static profile::Launch* begin_on(std::string_view label, Space const& space,
                                                     FunctionRef<LaunchPlan()> plan, Parts parts) {
    return begin(label, place_of(space), plan, parts);
  }

  static profile::Launch* begin(std::string_view label, Place const& place,
                                FunctionRef<LaunchPlan()> plan, Parts parts) noexcept;
  static void end(profile::Launch& launch) noexcept;

  profile::Launch* launch_;
};

/// On the thread that launches: its lifetime is merge cost of the current launch on the host.
class Merging {
 public:
  Merging() : launch_(may_profile() ? begin() : nullptr) {}
  Merging(Merging const&) = delete;
  Merging& operator=(Merging const&) = delete;
  ~Merging() {
    if (launch_ != nullptr) end(*launch_);
  }

 private:
  static profile::Launch* begin() noexcept;
  static void end(profile::Launch& launch) noexcept;

  profile::Launch* launch_;
};

/// On a thread that runs a piece of a launch: its lifetime is waiting, not work.
class Waiting {
 public:
  Waiting() : lane_(may_profile() ? begin() : nullptr) {}
  Waiting(Waiting const&) = delete;
  Waiting& operator=(Waiting const&) = delete;
  ~Waiting() {
    if (lane_ != nullptr) end(*lane_);
  }

 private:
  static profile::Lane* begin() noexcept;
  static void end(profile::Lane& lane) noexcept;

  profile::Lane* lane_;
};

/// On the thread that launches, around a parallel region of at most `threads` threads.
class Forked {
 public:
  explicit Forked(int threads) : lanes_(may_profile() ? begin(threads) : nullptr) {}
  Forked(Forked const&) = delete;
  Forked& operator=(Forked const&) = delete;
  ~Forked() {
    if (lanes_ != nullptr) end();
  }

  /// For each thread's Working. Null if the region is not measured.
  [[nodiscard]] profile::Lane* lanes() const { return lanes_; }

 private:
  static profile::Lane* begin(int threads) noexcept;
  static void end() noexcept;

  profile::Lane* lanes_;
};

/// How a thread of a parallel region comes by its work.
enum class Dealt : std::uint8_t { nothing, share, tickets };

/// For the `taker`th of those among whom `items` are dealt, in chunks unless `chunk` is 0.
constexpr Dealt dealt_to(int taker, std::int64_t items, int chunk) {
  if (chunk > 0) return Dealt::tickets;
  return taker < items ? Dealt::share : Dealt::nothing;
}

/// On each thread of a parallel region, around all its work.
class Working {
 public:
  Working(profile::Lane* lanes, int thread, Dealt dealt)
      : lane_(lanes != nullptr ? begin(lanes, thread, dealt) : nullptr) {}
  Working(Working const&) = delete;
  Working& operator=(Working const&) = delete;
  ~Working() {
    if (lane_ != nullptr) end(*lane_);
  }

 private:
  static profile::Lane* begin(profile::Lane* lanes, int thread, Dealt dealt) noexcept;
  static void end(profile::Lane& lane) noexcept;

  profile::Lane* lane_;
};

/// Around the call that queues a launch's kernel, so that its time holds neither planning nor a
/// wait.
class QueuedKernel {
 public:
  QueuedKernel() : launch_(may_profile() ? begin() : nullptr) {}
  QueuedKernel(QueuedKernel const&) = delete;
  QueuedKernel& operator=(QueuedKernel const&) = delete;
  ~QueuedKernel() {
    if (launch_ != nullptr) end(*launch_);
  }

 private:
  static profile::Launch* begin() noexcept;
  static void end(profile::Launch& launch) noexcept;

  profile::Launch* launch_;
};

}  // namespace berth::detail
