// Decides which candidates race.
#pragma once

#include <berth/tools/tune/field.hpp>
#include <berth/tools/tune/progress.hpp>
#include <berth/tools/tune/race.hpp>

namespace berth::detail {

struct SearchResult {
  Entrant* holder;  ///< The default; or if that is invalid, the leader.
  Entrant* leader;
  bool cut_short;  ///< By the budget.
};

/// Races all candidates if they are few, or with `exhaustive`. Otherwise it races those along each
/// axis through the leader, and others at random, until the leader stays. The leaders then meet in
/// a final. Throws Error if every candidate is invalid.
SearchResult search(Field& field, Referee& referee, Progress& progress, bool exhaustive);

}  // namespace berth::detail
