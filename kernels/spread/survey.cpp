#include <algorithm>
#include <bit>
#include <numeric>

#include <berth/kernels/spread/survey.hpp>

namespace berth::detail::spread {
namespace {

/// A region has the bins whose counts, as multiples of the mean, round to one power of four.
std::vector<Region> regions_of(std::span<int const> bins, double samples) {
  auto const size = static_cast<double>(bins.size());
  double const to_eighths = 8 * size / samples;
  std::vector<Region> regions(Survey::bin_bits);
  for (int const count : bins) {
    if (count == 0) continue;
    auto const eighths = static_cast<unsigned>(count * to_eighths);
    Region& region = regions.at((static_cast<std::size_t>(std::bit_width(eighths)) + 1) / 2);
    region.volume += 1;
    region.points += count;
  }
  std::erase_if(regions, [](Region const& region) { return region.points == 0; });
  for (Region& region : regions) region = {region.volume / size, region.points / samples};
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
  double const excess = std::ranges::max(counts.subspan(max_bins, max_bins)) - mean;
  problem.spot = excess > 8 + 6 * std::sqrt(mean) ? excess * problem.points / samples : 0;
}

}  // namespace berth::detail::spread
