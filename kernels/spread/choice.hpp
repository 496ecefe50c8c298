// From the properties of a spreading policy to a method and its shape. Pure arithmetic.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <berth/kernels/spread/shapes.hpp>

namespace berth::detail::spread {

struct Choice {
  Shape shape{};
  Verdict method{};
  Verdict tile{};
  Verdict size{};
  /// In the order of `spread_methods`. None for a method that does not fit or is ruled out.
  std::array<std::optional<double>, spread_methods.size()> estimates{};
};

/// Throws Error if no method can run.
Choice choose(Problem const& problem, LaunchRequest const& request);

/// Adds what became of the spreading settings to the plan of the chosen kernel.
void add_outcomes(Choice const& choice, LaunchRequest const& request, LaunchPlan& plan);

/// Where a sample of the points is counted: a coarse grid of at most `max_bins` bins.
struct Survey {
  static constexpr int max_bins = 4096;

  PerAxis<int> bins{1, 1, 1};
  int stride_bits = 0;  ///< One of every 2^stride_bits points is in the sample.

  explicit Survey(Problem const& problem);

  [[nodiscard]] std::vector<Region> regions(std::span<int const> counts) const;
};

/// The settings that reach a kernel's launch as they are.
struct Forwarded {
  using category = Forwarded;
  static constexpr std::string_view name = "Forwarded";

  LaunchRequest const* from;

  void apply(LaunchRequest& request) const;
};

}  // namespace berth::detail::spread
