// The settings that a search moves along.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <berth/backends/launch/place.hpp>
#include <berth/core/settings.hpp>
#include <berth/tools/tune/options.hpp>

namespace berth::detail {

/// Values of one setting, in order. `values[home]` is empty: the default.
struct SettingAxis {
  std::vector<Settings> values{Settings{}};
  std::size_t home = 0;
  // Online, it is only for launches whose time lies between these.
  double above_seconds = 0;
  double below_seconds = HUGE_VAL;

  /// Where `settings` lie along it; at home if they have none of its values.
  [[nodiscard]] std::size_t position(Settings const& settings) const;
  /// `settings` with the value at `index` in place of their own.
  [[nodiscard]] Settings moved(Settings settings, std::size_t index) const;
};

/// `settings`, with the values of `over` where that has any.
Settings merged(Settings settings, Settings const& over);

/// `work` is the request of the launch. Throws Error for a property that no setting can stand for.
SettingAxis axis_of(Candidates const& candidates, LaunchRequest const& work);

/// An axis for each setting that `plan`, the default's, leaves open. The safest come first.
std::vector<SettingAxis> usual_axes(LaunchPlan const& plan, int box_rank);

/// The same for a launch that learns.
std::vector<SettingAxis> online_axes(LaunchPlan const& plan, int box_rank, Learning learning);

/// Launches of one kernel over the same work that agree in this run alike.
using LaunchSignature = std::array<std::int64_t, 16>;

/// With `settled`, the plan's request has the operation's own settings as they are in effect.
LaunchSignature signature_of(LaunchPlan const& plan, Settings const& settings, int box_rank,
                             bool settled = false);

}  // namespace berth::detail
