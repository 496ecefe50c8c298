#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string_view>

#include <berth/extend.hpp>

namespace berth {

/// How a SpreadPlan spreads its points, and why.
struct SpreadReport {
  SpreadMethod method{};  ///< Never Auto.
  std::string_view reason{};
  int dimensions = 0;
  std::array<int, 3> nodes{};  ///< 1 along the axes that the grid lacks.
  int width = 0;
  std::array<int, 3> tile{};
  int subproblem_size = 0;
  std::int64_t points = 0;
  double density = 0;  ///< Points per node.
  // These two come from a sample of the points, counted in coarse bins.
  double occupied = 0;  ///< The share of the grid that has points.
  double crowding = 0;  ///< The density around the average point, over `density`.
  /// What Auto compares, in the order of `spread_methods`. None if a method cannot run.
  std::array<std::optional<double>, spread_methods.size()> estimated_seconds{};
  std::int64_t memory_bytes = 0;  ///< All that the plan holds in its execution space.
  LaunchPlan launch{};            ///< Of the spreading kernel, with each property's outcome.
  int uses = 0;                   ///< As told to `move_points`; 0 for fixed points.
  std::int64_t sorts = 0;         ///< That the plan has made.
  double strays = 0;  ///< The share of a sample of moving points that has left its tile.
  int colours = 0;    ///< Of the tiles, if BlockGather takes them colour by colour.

  [[nodiscard]] std::optional<Outcome> outcome(std::string_view property) const {
    return launch.outcome(property);
  }
};

std::ostream& operator<<(std::ostream& out, SpreadMethod method);
/// Prints the report as a short table, and then its launch.
std::ostream& operator<<(std::ostream& out, SpreadReport const& report);

namespace detail::spread {

struct Problem;
struct Choice;

SpreadReport make_report(Problem const& problem, Choice const& choice, LaunchPlan const& launch,
                         std::int64_t memory_bytes);

}  // namespace detail::spread
}  // namespace berth
