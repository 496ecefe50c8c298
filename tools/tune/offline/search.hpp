// Decides which candidates are measured.
#pragma once

#include <berth/tools/tune/offline/candidate_set.hpp>
#include <berth/tools/tune/offline/elimination.hpp>
#include <berth/tools/tune/offline/progress.hpp>

namespace berth::detail {

struct SearchResult {
  Candidate* incumbent;  ///< The default; or if that is invalid, the leader.
  Candidate* leader;
  bool cut_short;  ///< By the budget.
};

/// Measures all candidates if they are few, or with `exhaustive`. Otherwise it is a coordinate
/// search: it measures those along each axis through the leader, the fastest so far, and some off
/// the axes, until the leader no longer changes. The best few are then compared on fresh samples.
/// Throws Error if every candidate is invalid.
SearchResult search(CandidateSet& set, Elimination& elimination, Progress& progress,
                    bool exhaustive);

}  // namespace berth::detail
