// The seeded data of the suite `histogram`, and its sums.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace berth::bench {

enum class HistogramShape : std::uint8_t {
  dense,   ///< 100 features, whose bins are equally likely.
  skewed,  ///< The same, but nine values in ten are in four bins.
  sparse,  ///< 1,000 features, of which a row has a fifth.
  nodes    ///< Dense, with the rows dealt at random to the nodes of one level of a tree.
};

/// All on the host. It is the same on every machine and for any number of threads.
struct HistogramData {
  static constexpr int bins_per_feature = 256;

  HistogramData(HistogramShape shape, std::int64_t row_count);

  [[nodiscard]] bool sparse() const { return !row_offsets.empty(); }
  [[nodiscard]] std::int64_t nodes() const { return std::int64_t{1} << depth; }
  [[nodiscard]] std::int64_t total_bins() const {
    return std::int64_t{features} * bins_per_feature;
  }

  /// Where `sums`, which are laid out as `expected`, differ from it; or nothing.
  [[nodiscard]] std::string fault_in(std::span<double const> sums) const;

  std::int64_t rows;
  int features;
  /// There are 2^depth nodes. The first `depth` features spell a row's node with their first and
  /// last bins, and the gradients follow them, so that a tree grown on the data has these nodes.
  int depth = 0;
  std::vector<std::uint8_t> bins;            ///< Row by row.
  std::vector<std::int64_t> row_offsets;     ///< If sparse.
  std::vector<std::int32_t> entry_features;  ///< If sparse.
  std::vector<float> gradients;
  std::vector<float> hessians;
  std::vector<std::int32_t> node_rows;  ///< Node by node, ascending in each.
  std::vector<std::int64_t> node_offsets;
  /// From a plain serial loop: a gradient and a hessian for each node, feature and bin.
  std::vector<double> expected;
};

}  // namespace berth::bench
