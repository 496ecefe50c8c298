// The comparisons of an unfinished search, to and from the form that the tuning cache holds.
#pragma once

#include <vector>

#include <berth/tools/tune/cache/entry.hpp>
#include <berth/tools/tune/online/learner.hpp>

namespace berth::detail {

/// It leaves out those without a pair of launches.
std::vector<StoredComparison> stored_form(std::vector<TimedComparison> const& comparisons);

/// It leaves out those with a setting that this Berth does not know.
std::vector<TimedComparison> comparisons_from(std::vector<StoredComparison> const& stored);

}  // namespace berth::detail
