// Puts each feature's values into bins, as gradient boosting does before it builds histograms.
#pragma once

#include <cstdint>
#include <vector>

#include "libsvm/read.hpp"

namespace berth::apps {

inline constexpr int max_bins = 256;

struct Binning {
  std::vector<int> counts;         ///< The bins of each feature.
  std::vector<double> cuts;        ///< The greatest value in each bin, feature after feature.
  std::vector<std::uint8_t> bins;  ///< The bin of each of the rows' values, within its feature.
};

/// A feature with up to `max_bins` distinct values gets a bin for each, and others get quantiles.
Binning bin_features(SparseRows const& rows);

}  // namespace berth::apps
