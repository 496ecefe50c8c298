// Decides which candidates race.
#pragma once

#include <berth/tools/tune/offline/candidate_set.hpp>
#include <berth/tools/tune/offline/elimination.hpp>
#include <berth/tools/tune/offline/progress.hpp>

namespace berth::detail {

struct SearchResult {
  Candidate* holder;  ///< The default; or if that is invalid, the leader.
  Candidate* leader;
  bool cut_short;  ///< By the budget.
};

/// Races all candidates if they are few, or with `exhaustive`. Otherwise it races those along each
/// axis through the leader, and others at random, until the leader stays. The leaders then meet in
/// a final. Throws Error if every candidate is invalid.
SearchResult search(CandidateSet& field, Elimination& referee, Progress& progress, bool exhaustive);

}  // namespace berth::detail
