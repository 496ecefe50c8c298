#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include <berth/kernels/spread/survey.hpp>

namespace berth::detail::spread {
namespace {

/// The bins that have at least `least` samples, and their samples.
std::pair<int, int> fuller_bins(std::span<int const> bins, int least) {
  int number = 0;
  int samples = 0;
  for (int const count : bins) {
    number += count >= least ? 1 : 0;
    samples += count >= least ? count : 0;
  }
  return {number, samples};
}

/// A region has the bins whose counts, as multiples of the mean, round to one power of four. The
/// device waits meanwhile, so this takes a few passes that the compiler can vectorise.
std::vector<Region> regions_of(std::span<int const> bins, double samples) {
  auto const size = static_cast<double>(bins.size());
  std::vector<Region> regions;
  double bound = samples / size / 8;
  for (auto rest = fuller_bins(bins, 1); rest.first > 0; bound *= 4) {
    auto const denser = fuller_bins(bins, static_cast<int>(std::ceil(bound)));
    if (denser != rest) {
      regions.push_back(
          {(rest.first - denser.first) / size, (rest.second - denser.second) / samples});
    }
    rest = denser;
  }
  return regions;
}

}  // namespace

int stride_bits_for(int points, int sample_bits) {
  return std::max(static_cast<int>(std::bit_width(static_cast<unsigned>(points))) - sample_bits, 0);
}

Survey::Survey(Problem const& problem) {
  constexpr int sample_bits = 16;
  constexpr int samples_per_bin = 8;  // With fewer, chance would look like clustering.
  stride_bits = stride_bits_for(problem.points, sample_bits);
  int const most = std::min((problem.points >> stride_bits) / samples_per_bin, max_bins);
  for (int total = 2; total <= most; total *= 2) {
    auto const length = [&](int d) { return problem.grid.axes[d].places / bins[d]; };
    int const longest = std::ranges::max({0, 1, 2}, {}, length);
    if (length(longest) < 2) break;
    bins[longest] *= 2;
  }
}

void fail_not_finite(int point) {
  extend::fail("point ", point, " (counted from 0) has a coordinate that is NaN or infinite");
}

void Survey::conclude(std::span<int const> counts, Problem& problem) const {
  if (counts.back() > 0) fail_not_finite(std::numeric_limits<int>::max() - counts.back());
  auto const coarse = counts.first(static_cast<unsigned>(bins[0] * bins[1] * bins[2]));
  // With no points, 1 keeps the divisions below from raising a floating-point exception.
  double const samples = std::max(std::accumulate(coarse.begin(), coarse.end(), 0), 1);
  problem.regions = regions_of(coarse, samples);
  problem.jumps = problem.moving() ? counts[jumps] / samples : 1;

  // Many boxes map to each counter. The fullest shows a crowded spot only if it exceeds the mean by
  // more than chance explains.
  double const mean = samples / max_bins;
  int fullest = 0;
  for (int const count : counts.subspan(max_bins, max_bins)) fullest = std::max(fullest, count);
  double const excess = fullest - mean;
  problem.spot = excess > 8 + 6 * std::sqrt(mean) ? excess * problem.points / samples : 0;
}

}  // namespace berth::detail::spread
