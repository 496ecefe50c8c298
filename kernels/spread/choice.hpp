// From the properties of a spreading policy to a method and its shape. Pure arithmetic.
#pragma once

#include <array>
#include <optional>

#include <berth/kernels/spread/shapes.hpp>

namespace berth::detail::spread {

struct Choice {
  Shape shape{};
  SettingOutcome method{};
  SettingOutcome tile{};
  SettingOutcome size{};
  /// In the order of `spread_methods`. None for a method that does not fit or is ruled out.
  std::array<std::optional<double>, spread_methods.size()> estimates{};
};

struct Decision {
  Choice choice;
  LaunchPlan launch;
};

/// Throws Error if no method can run.
Choice choose(Problem const& problem, LaunchRequest const& request);

/// Adds what became of the spreading settings to the plan of the chosen kernel.
void add_outcomes(Choice const& choice, LaunchRequest const& request, LaunchPlan& plan);

/// The settings that reach a kernel's launch as they are.
struct Forwarded {
  using category = Forwarded;
  static constexpr std::string_view name = "Forwarded";

  LaunchRequest const* from;

  void apply(LaunchRequest& request) const;
};

}  // namespace berth::detail::spread
