#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string_view>

#include <berth/extend.hpp>

namespace berth {

/// How an index holds its points, and why.
struct SearchReport {
  SearchMethod method{};  ///< Never Auto or Measure.
  std::string_view reason{};
  std::int64_t points = 0;  ///< Or boxes.
  SearchUse use{};
  // Of a cell list; else 0.
  double cell_side = 0;
  std::array<int, 3> slots{};     ///< Of its table, along each axis.
  bool shares_slots = false;      ///< Whether distant cells may share a slot.
  std::int64_t memory_bytes = 0;  ///< All that the index holds in its execution space.
  LaunchPlan launch{};  ///< Of the build's loop over the points, with each property's outcome.

  [[nodiscard]] std::optional<Outcome> outcome(std::string_view property) const {
    return launch.outcome(property);
  }
};

std::ostream& operator<<(std::ostream& out, SearchMethod method);
/// Prints the report as a short table, and then its launch.
std::ostream& operator<<(std::ostream& out, SearchReport const& report);

}  // namespace berth
