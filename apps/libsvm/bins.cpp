#include "libsvm/bins.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <span>

namespace berth::apps {
namespace {

/// `sorted` has at least one value.
std::vector<double> cuts_of(std::span<double const> sorted) {
  std::vector<double> cuts;
  std::ranges::unique_copy(sorted, std::back_inserter(cuts));
  if (cuts.size() <= max_bins) return cuts;

  // Each bin takes an even share of what is left, so a common value does not use up several.
  cuts.clear();
  while (!sorted.empty()) {
    std::size_t const bins_left = max_bins - cuts.size();
    cuts.push_back(sorted[(sorted.size() - 1) / bins_left]);
    sorted = std::span(std::ranges::upper_bound(sorted, cuts.back()), sorted.end());
  }
  return cuts;
}

}  // namespace

Binning bin_features(SparseRows const& rows) {
  auto const feature_of = [&](std::size_t entry) {
    return static_cast<std::size_t>(rows.features[entry]);
  };
  std::size_t const entries = rows.values.size();

  // A counting sort by feature, which moves each of `ends` from its column's start to its end.
  std::vector<std::size_t> ends(rows.feature_numbers.size());
  for (std::size_t entry = 0; entry < entries; ++entry) ++ends[feature_of(entry)];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
  std::vector<double> columns(entries);
  for (std::size_t entry = 0; entry < entries; ++entry) {
    columns[ends[feature_of(entry)]++] = rows.values[entry];
  }

  Binning binning;
  std::vector<std::size_t> first_cuts;
  std::size_t begin = 0;
  for (std::size_t const end : ends) {
    auto const column = std::span(columns).subspan(begin, end - begin);
    std::ranges::sort(column);
    auto const cuts = cuts_of(column);
    first_cuts.push_back(binning.cuts.size());
    binning.counts.push_back(static_cast<int>(cuts.size()));
    binning.cuts.insert(binning.cuts.end(), cuts.begin(), cuts.end());
    begin = end;
  }

  binning.bins.resize(entries);
  for (std::size_t entry = 0; entry < entries; ++entry) {
    std::size_t const feature = feature_of(entry);
    auto const cuts =
        std::span(binning.cuts)
            .subspan(first_cuts[feature], static_cast<std::size_t>(binning.counts[feature]));
    binning.bins[entry] = static_cast<std::uint8_t>(
        std::ranges::lower_bound(cuts, rows.values[entry]) - cuts.begin());
  }
  return binning;
}

}  // namespace berth::apps
