// The verdicts of `berth tune` on a whole program's times.

#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include "cli/tune/comparison.hpp"

namespace berth::test {
namespace {

using apps::tuner::Configuration;
using apps::tuner::Verdict;

Verdict verdict_on(std::vector<double> const& tuned, std::vector<double> const& usual) {
  return apps::tuner::compare_configurations(
             {{Configuration::defaults, usual}, {Configuration::tuned, tuned}})
      .at(0)
      .verdict;
}

TEST(TuneVerdict, NeedsEnoughRoundsAndADifferenceOfOnePercent) {
  auto const of_steady = [](std::size_t rounds, double tuned) {
    return verdict_on(std::vector(rounds, tuned), std::vector(rounds, 1.0));
  };
  EXPECT_EQ(of_steady(5, 0.5), Verdict::too_few_runs);
  EXPECT_EQ(of_steady(6, 0.98), Verdict::faster);
  EXPECT_EQ(of_steady(6, 1.02), Verdict::slower);
  EXPECT_EQ(of_steady(50, 0.995), Verdict::tie);
}

TEST(TuneVerdict, SeesAGainThroughDriftAndOneStrayRound) {
  std::vector<double> usual;
  std::vector<double> tuned;
  for (int round = 0; round < 12; ++round) {
    usual.push_back(1 + 0.1 * round);
    tuned.push_back(round == 3 ? 9 : 0.95 * usual.back());
  }
  EXPECT_EQ(verdict_on(tuned, usual), Verdict::faster);
}

TEST(TuneVerdict, CallsEqualsATieWhateverTheirNoise) {
  std::mt19937 random(1);
  auto const noisy_runs = [&] {
    std::vector<double> seconds(12);
    for (double& each : seconds) each = std::exp(0.2 * std::normal_distribution()(random));
    return seconds;
  };
  int ties = 0;
  for (int i = 0; i < 1000; ++i)
    ties += verdict_on(noisy_runs(), noisy_runs()) == Verdict::tie ? 1 : 0;
  EXPECT_GE(ties, 980);
}

}  // namespace
}  // namespace berth::test
