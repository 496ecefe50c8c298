#include <algorithm>
#include <cmath>
#include <cstdint>

#include <berth/tools/tune/online/stored_comparisons.hpp>

namespace berth::detail {
namespace {

constexpr double nanoseconds_per_second = 1e9;

std::int64_t whole_nanoseconds(Reading const& reading) {
  return std::max<std::int64_t>(std::llround(reading.seconds * nanoseconds_per_second), 1);
}

Reading reading_of(std::int64_t items, std::int64_t nanoseconds) {
  return {items, static_cast<double>(nanoseconds) / nanoseconds_per_second};
}

}  // namespace

std::vector<StoredComparison> stored_form(std::vector<TimedComparison> const& comparisons) {
  std::vector<StoredComparison> stored;
  for (auto const& [best, challenger, pairs] : comparisons) {
    if (pairs.empty()) continue;
    stored.push_back({named(best), named(challenger)});
    for (auto const& [own, other] : pairs) {
      stored.back().pairs.push_back(
          {own.items, whole_nanoseconds(own), other.items, whole_nanoseconds(other)});
    }
  }
  return stored;
}

std::vector<TimedComparison> comparisons_from(std::vector<StoredComparison> const& stored) {
  std::vector<TimedComparison> comparisons;
  for (StoredComparison const& each : stored) {
    auto const best = settings_named(each.best);
    auto const challenger = settings_named(each.challenger);
    if (!best || !challenger) continue;
    comparisons.push_back({*best, *challenger});
    for (auto const& pair : each.pairs) {
      comparisons.back().pairs.push_back(
          {reading_of(pair[0], pair[1]), reading_of(pair[2], pair[3])});
    }
  }
  return comparisons;
}

}  // namespace berth::detail
