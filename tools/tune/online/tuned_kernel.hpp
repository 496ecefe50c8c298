// What is learnt about one launch: its name, types, device, fixed settings and size class.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <berth/core/hooks.hpp>
#include <berth/tools/measure/stopwatch.hpp>
#include <berth/tools/tune/cache/entry.hpp>
#include <berth/tools/tune/online/learner.hpp>

namespace berth::detail {

class TunedKernel;

using LaunchCount = std::atomic<std::int64_t>;

/// One launch that asks to be tuned.
struct TunedCall {
  LaunchContext const& context;
  void const* operation;  ///< The same for all launches with one type of operation.
  std::int64_t items;
  /// With the properties and the rules. It has no items, and a scatter's target is rounded down to
  /// a power of two, so that launches whose sizes vary learn together.
  LaunchRequest const& request;
  int box_rank;  ///< Of a box that may be tiled; else 0.
  FunctionRef<LaunchPlan(Settings const&)> plan;
};

/// A launch that is being timed.
struct TimedLaunch final : LaunchObserver {
  explicit TimedLaunch(Place const& place) : stopwatch(place) {}

  bool begin(ObservedLaunch const& launch, std::uint64_t& event) override;
  void end(ObservedLaunch const& launch, std::uint64_t event, bool completed) noexcept override;

  /// Set until the launch returns, so that its TunedKernel lasts even if the registry drops it
  /// meanwhile.
  std::shared_ptr<TunedKernel> kernel;
  Stopwatch stopwatch;
  std::uint64_t ticket = 0;  ///< 0 while it is not in use.
  std::int64_t items = 0;
  bool stopped = false;
};

/// What the tuning cache has for a call on a posed device, or one that is not to be learnt.
TunerSettings stored_settings(TunedCall const& call);

/// Joins a Learner to the device's clock and to the tuning cache. Safe to use from several threads.
class TunedKernel {
 public:
  struct Advice {
    TunerSettings now;
    TunerSettings later;  ///< For the next `skip` launches, which need not ask.
    int skip = 0;
    TimedLaunch* timed = nullptr;  ///< If so, it must observe the launch.
  };

  /// `suggestion` is what did well for another size. `all_sizes` counts the launches of all size
  /// classes.
  TunedKernel(TunedCall const& call, std::optional<Settings> const& suggestion,
              std::shared_ptr<LaunchCount> all_sizes);

  [[nodiscard]] bool serves(TunedCall const& call, int size_class) const {
    auto const& [label, kernel] = call.context.identity;
    Place const& place = call.context.place;
    return kernel_ == kernel && operation_ == call.operation && size_class_ == size_class &&
           place_.facts == place.facts && place_.threads == place.threads &&
           box_rank_ == call.box_rank && label_ == label && request_ == call.request;
  }

  /// `launches` counts this one, and those that did not ask. With 0, it only looks.
  Advice advise(TunedCall const& call, int launches);
  /// Calls `mark`, which starts or stops a stopwatch. If that fails, it stops learning.
  bool try_timing(FunctionRef<void()> mark) noexcept;
  void end(TimedLaunch& timed, bool completed) noexcept;

  [[nodiscard]] Settings best();

 private:
  Learner& learner_for(TunedCall const& call);
  void start_free_search(TunedCall const& call, Learner& learner);
  [[nodiscard]] TunerSettings best_of(Learner const& learner) const;
  void decide(TunedCall const& call, int launches, Learner& learner, Advice& advice);
  void collect(Learner& learner);
  std::optional<double> await(Stopwatch const& stopwatch);
  void store(Learner const& learner);

  std::string const label_;
  std::string const name_;
  KernelType const* const kernel_;
  void const* const operation_;
  Place const place_;
  LaunchRequest const request_;
  int const size_class_;
  int const box_rank_;
  std::shared_ptr<LaunchCount> const all_sizes_;

  std::mutex mutex_;
  std::optional<Settings> suggestion_;
  std::optional<Learner> learner_;
  CacheKey key_;
  std::optional<CacheEntry> resumed_;
  std::uint64_t generation_ = 0;
  std::uint64_t tunings_seen_ = 0;
  int searches_stored_ = 0;
  std::int64_t pairs_stored_ = 0;
  std::list<TimedLaunch> timed_;
  bool waits_ = false;   ///< Whether a launch waits for the times of those before it.
  bool broken_ = false;  ///< Whether the device's events have failed.
};

}  // namespace berth::detail
