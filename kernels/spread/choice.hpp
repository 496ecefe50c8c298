// From the properties of a spreading policy to a method and its shape. Pure arithmetic.
#pragma once

#include <array>
#include <optional>

#include <berth/kernels/spread/shapes.hpp>

namespace berth::detail::spread {

struct Choice {
  Shape shape{};
  extend::SettingOutcome method{};
  extend::SettingOutcome tile{};
  extend::SettingOutcome size{};
  /// In the order of `spread_methods`. None for a method that does not fit or is ruled out.
  std::array<std::optional<double>, spread_methods.size()> estimates{};
};

struct Decision {
  Choice choice;
  LaunchPlan launch;
};

/// Throws Error if no method can run.
Choice choose(Problem problem, LaunchRequest const& request);

/// Says what became of the spreading settings, in the plan of the chosen kernel.
void report_choice(Choice const& choice, LaunchPlan& plan);

}  // namespace berth::detail::spread
