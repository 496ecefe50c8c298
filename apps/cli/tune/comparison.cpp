#include "cli/tune/comparison.hpp"

#include <algorithm>

namespace berth::apps::tuner {
namespace {

Verdict verdict_for(detail::Estimate const& speed_up, std::size_t rounds) {
  constexpr double least_difference = 1.01;
  if (rounds < least_rounds) return Verdict::too_few_runs;
  if (speed_up.lower > 1 && speed_up.median >= least_difference) return Verdict::faster;
  if (speed_up.upper < 1 && speed_up.median <= 1 / least_difference) return Verdict::slower;
  return Verdict::tie;
}

}  // namespace

std::vector<ProgramComparison> compare_configurations(RunTimes const& times) {
  constexpr double confidence = 0.99;
  std::vector<ProgramComparison> comparisons;
  for (auto subject = times.begin(); subject != times.end(); ++subject) {
    for (auto baseline = times.begin(); baseline != subject; ++baseline) {
      std::vector<double> ratios(std::min(subject->second.size(), baseline->second.size()));
      for (std::size_t round = 0; round < ratios.size(); ++round) {
        ratios[round] = baseline->second[round] / subject->second[round];
      }
      detail::Estimate const speed_up = detail::estimate_median(ratios, confidence);
      comparisons.push_back(
          {subject->first, baseline->first, speed_up, verdict_for(speed_up, ratios.size())});
    }
  }
  return comparisons;
}

}  // namespace berth::apps::tuner
