// Whether a program is faster in one configuration than in another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <berth/tools/measure/statistics.hpp>

#include "cli/tune/results.hpp"

namespace berth::apps::tuner {

/// With fewer rounds, even their all agreeing could well be chance.
inline constexpr std::size_t least_rounds = 6;

enum class Verdict : std::uint8_t { faster, slower, tie, too_few_runs };

struct ProgramComparison {
  Configuration subject;
  Configuration baseline;
  detail::Estimate speed_up;  ///< The baseline's time over the subject's, round by round.
  Verdict verdict;
};

/// Compares each configuration with those before it, by the sign test.
std::vector<ProgramComparison> compare_configurations(RunTimes const& times);

}  // namespace berth::apps::tuner
