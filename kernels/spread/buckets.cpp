#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include <berth/kernels/spread/buckets.hpp>

namespace berth::detail::spread {

KeyBins::KeyBins(GridLayout const& grid)
    : key_bits(
          static_cast<int>(std::bit_width(static_cast<std::uint64_t>(grid.keys() - 1) / most))) {}

bool buckets_may_pay(Problem const& problem, Shape const& shape, int capacity) {
  if (shape.method != SpreadMethod::OutputDriven) return false;
  // Fewer points than one wave of teams takes stay in the cache, where random reads cost little.
  if (problem.points < std::int64_t{capacity} * problem.device.multiprocessors) return false;
  // With more buckets, a team's points for each are too few to be written together.
  constexpr double most_buckets = 1536;
  double const buckets = std::min(most_buckets, static_cast<double>(shape.grid.keys()));
  return problem.points * problem.crowding() <= capacity * buckets && problem.spot <= capacity &&
         1 << KeyBins(shape.grid).key_bits <= Buckets::most_keys;
}

std::optional<Buckets> cut_into_buckets(GridLayout const& grid, std::span<int> counts, int capacity,
                                        int teams) {
  int const key_bits = KeyBins(grid).key_bits;
  auto const bins = static_cast<int>((grid.keys() - 1) >> key_bits) + 1;
  std::vector<int> starts(counts.size() + 1);
  std::inclusive_scan(counts.begin(), counts.end(), starts.begin() + 1);
  auto const start = [&](int bin) { return starts[static_cast<std::size_t>(std::min(bin, bins))]; };

  for (int width = std::min(extend::divide_up(bins, teams), Buckets::most_keys >> key_bits);
       width > 0; --width) {
    int fullest = 0;
    for (int bin = 0; bin < bins && fullest <= capacity; bin += width) {
      fullest = std::max(fullest, start(bin + width) - start(bin));
    }
    if (fullest > capacity) continue;
    int const count = extend::divide_up(bins, width);
    for (int i = 0; i < count; ++i) counts[static_cast<std::size_t>(i)] = start(i * width);
    return Buckets{count, width << key_bits, fullest};
  }
  return std::nullopt;
}

}  // namespace berth::detail::spread
