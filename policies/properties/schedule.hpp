// Schedule, with its two values Static and Dynamic.
#pragma once

#include <string_view>

#include <berth/core/request.hpp>
#include <berth/core/support/integers.hpp>
#include <berth/policies/properties/count.hpp>

namespace berth {

/// Each thread or block has its share of the items from the start.
struct Static {};

/// Whoever is free takes the next chunk of items: a host thread, a warp, or a team's block.
class Dynamic {
 public:
  /// Leaves the chunk to the planner.
  constexpr Dynamic() = default;

  /// Throws Error unless `chunk` is positive. A GPU rounds it up to whole warps.
  constexpr explicit Dynamic(Integer auto chunk)
      : chunk_(detail::checked("the chunk of a dynamic schedule", chunk, 1)) {}

  [[nodiscard]] constexpr int chunk() const { return chunk_; }

 private:
  int chunk_ = 0;
};

/// How items are shared out: `Schedule{Static{}}`, `Schedule{Dynamic{}}`, `Schedule{Dynamic{64}}`.
class Schedule {
 public:
  using category = Schedule;
  static constexpr std::string_view name = "Schedule";

  constexpr Schedule() = default;
  constexpr explicit Schedule(Static /*kind*/) {}
  constexpr explicit Schedule(Dynamic dynamic)
      : kind_(ScheduleKind::dynamic), chunk_(dynamic.chunk()) {}

  [[nodiscard]] constexpr bool is_dynamic() const { return kind_ == ScheduleKind::dynamic; }
  /// 0 if none was given.
  [[nodiscard]] constexpr int chunk() const { return chunk_; }

  static constexpr auto candidates() {
    return detail::candidates_of<detail::Setting::dynamic>(
        [](int dynamic) { return dynamic > 0 ? Schedule(Dynamic{}) : Schedule(Static{}); });
  }

  constexpr void apply(LaunchRequest& request) const {
    request.schedule = kind_;
    request.chunk = chunk_;
  }

 private:
  ScheduleKind kind_ = ScheduleKind::fixed;
  int chunk_ = 0;
};

}  // namespace berth
