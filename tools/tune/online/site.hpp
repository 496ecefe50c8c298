// What is learnt about one launch: its label, types, device, fixed settings and size class.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <berth/backends/guidance.hpp>
#include <berth/tools/measure/stopwatch.hpp>
#include <berth/tools/tune/cache/entry.hpp>
#include <berth/tools/tune/online/learner.hpp>

namespace berth::detail {

class Site;

using LaunchCount = std::atomic<std::int64_t>;

/// A launch that is being timed.
struct TimedLaunch {
  explicit TimedLaunch(Place const& place) : stopwatch(place) {}

  /// Set until the launch returns, so that its Site lasts even if the registry drops it meanwhile.
  std::shared_ptr<Site> site;
  Stopwatch stopwatch;
  Stream stream = nullptr;
  std::uint64_t ticket = 0;  ///< 0 while it is not in use.
  std::int64_t items = 0;
  bool stopped = false;
};

/// What the tuning cache has for a call on a posed device, or one that is not to be learnt.
Guide stored_guide(LaunchCall const& call);

/// Joins a Learner to the device's clock and to the tuning cache. Safe to use from several threads.
class Site {
 public:
  struct Advice {
    Guide now;
    Guide later;  ///< For the next `skip` launches, which need not ask.
    int skip = 0;
    TimedLaunch* timed = nullptr;  ///< If so, its stopwatch has started, and `end` must follow.
  };

  /// `suggestion` is what did well for another size. `all_sizes` counts the launches of all size
  /// classes.
  Site(LaunchCall const& call, std::optional<Settings> const& suggestion,
       std::shared_ptr<LaunchCount> all_sizes);

  [[nodiscard]] bool serves(LaunchCall const& call, int size_class) const {
    return code_ == call.code && size_class_ == size_class && place_.facts == call.place.facts &&
           place_.threads == call.place.threads && box_rank_ == call.box_rank &&
           label_ == call.label && request_ == call.request;
  }

  /// `launches` counts this one, and those that did not ask. With 0, it only looks.
  Advice advise(LaunchCall const& call, int launches);
  void end(TimedLaunch& timed, bool launched) noexcept;

  [[nodiscard]] Settings best();

 private:
  Learner& learner_for(LaunchCall const& call);
  [[nodiscard]] Guide guide(Learner const& learner) const;
  void take_turn(LaunchCall const& call, int launches, Learner& learner, Advice& advice);
  void collect(Learner& learner);
  void store(Learner const& learner);

  std::string const label_;
  void const* const code_;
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
  std::list<TimedLaunch> timed_;
  bool broken_ = false;  ///< Whether the device's events have failed.
};

}  // namespace berth::detail
