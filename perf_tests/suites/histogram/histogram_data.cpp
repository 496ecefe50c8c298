#include "suites/histogram/histogram_data.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <berth/core/support/integers.hpp>

namespace berth::bench {
namespace {

/// A stream of bytes for one purpose and row, so that rows can be made in any order.
class RowBytes {
 public:
  enum Purpose : std::uint8_t { presence, values, gradient };

  RowBytes(Purpose purpose, std::size_t row) : counter_((row * 4 + purpose) << 16) {}

  std::uint8_t next() {
    if (taken_++ % 8 == 0) {  // MurmurHash3's finaliser.
      bits_ = ++counter_;
      bits_ = (bits_ ^ (bits_ >> 33)) * 0xFF51AFD7ED558CCD;
      bits_ = (bits_ ^ (bits_ >> 33)) * 0xC4CEB9FE1A85EC53;
      bits_ ^= bits_ >> 33;
    }
    bits_ = std::rotr(bits_, 8);
    return static_cast<std::uint8_t>(bits_);
  }

  /// In `[0, 1)`.
  float fraction() {
    float sum = 0;
    for (int i = 0; i < 3; ++i) sum = (sum + static_cast<float>(next())) / 256;
    return sum;
  }

 private:
  std::uint64_t counter_;
  std::uint64_t bits_ = 0;
  unsigned taken_ = 0;
};

template <class Body>
void for_each_row(HistogramData const& data, Body const& body) {
#ifdef _OPENMP
#pragma omp parallel for
#endif
  for (std::int64_t row = 0; row < data.rows; ++row) body(static_cast<std::size_t>(row));
}

void fill_dense(HistogramData& data, bool skewed) {
  auto const features = static_cast<std::size_t>(data.features);
  data.bins.resize(data.gradients.size() * features);
  for_each_row(data, [&](std::size_t row) {
    RowBytes random(RowBytes::values, row);
    auto const bins = std::span(data.bins).subspan(row * features, features);
    for (std::uint8_t& bin : bins) {
      bin = random.next();
      if (skewed && random.next() < 230) bin %= 4;
    }
    for (std::uint8_t& bin : bins.first(static_cast<std::size_t>(data.depth))) {
      bin = bin < 128 ? 0 : 255;
    }
  });
}

/// Writes the features that the row has to the start of `features`, and returns their number.
std::int64_t draw_features(std::size_t row, std::span<std::int32_t> features) {
  RowBytes random(RowBytes::presence, row);
  std::size_t count = 0;
  for (std::int32_t feature = 0; feature < std::ssize(features); ++feature) {
    features[count] = feature;
    count += static_cast<std::size_t>(random.next() < 256 / 5);
  }
  return static_cast<std::int64_t>(count);
}

constexpr int sparse_features = 1000;

void fill_sparse(HistogramData& data) {
  auto& offsets = data.row_offsets;
  offsets.resize(data.gradients.size() + 1);
  for_each_row(data, [&](std::size_t row) {
    std::int32_t features[sparse_features];
    offsets[row + 1] = draw_features(row, features);
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  data.bins.resize(static_cast<std::size_t>(offsets.back()));
  data.entry_features.resize(data.bins.size());
  for_each_row(data, [&](std::size_t row) {
    std::int32_t features[sparse_features];
    std::int64_t const count = draw_features(row, features);
    std::copy_n(features, count, data.entry_features.begin() + offsets[row]);
    RowBytes random(RowBytes::values, row);
    std::generate_n(data.bins.begin() + offsets[row], count, [&] { return random.next(); });
  });
}

unsigned node_of_row(HistogramData const& data, std::size_t row) {
  std::size_t const first = row * static_cast<std::size_t>(data.features);
  unsigned node = 0;
  for (std::size_t level = 0; level < static_cast<std::size_t>(data.depth); ++level) {
    node = 2 * node + (data.bins[first + level] == 0 ? 0 : 1);
  }
  return node;
}

void fill_gradients(HistogramData& data) {
  for_each_row(data, [&](std::size_t row) {
    RowBytes random(RowBytes::gradient, row);
    auto const signal = static_cast<float>(2 * std::popcount(node_of_row(data, row)) - data.depth);
    data.hessians[row] = (1 + random.fraction()) / 2;
    data.gradients[row] = signal * data.hessians[row] + random.fraction() - 0.5F;
  });
}

void deal_rows(HistogramData& data) {
  std::vector<std::vector<std::int32_t>> members(static_cast<std::size_t>(data.nodes()));
  for (std::size_t row = 0; row < data.gradients.size(); ++row) {
    members[node_of_row(data, row)].push_back(static_cast<std::int32_t>(row));
  }
  data.node_offsets.push_back(0);
  for (auto const& rows : members) {
    data.node_rows.insert(data.node_rows.end(), rows.begin(), rows.end());
    data.node_offsets.push_back(std::ssize(data.node_rows));
  }
}

void sum_serially(HistogramData& data) {
  data.expected.resize(static_cast<std::size_t>(2 * data.nodes() * data.total_bins()));
  auto const features = static_cast<std::size_t>(data.features);
  bool const sparse = data.sparse();
  for (std::int32_t const listed : data.node_rows) {
    auto const row = static_cast<std::size_t>(listed);
    double* const sums = data.expected.data() + 2 * data.total_bins() * node_of_row(data, row);
    auto const first = sparse ? static_cast<std::size_t>(data.row_offsets[row]) : row * features;
    auto const last =
        sparse ? static_cast<std::size_t>(data.row_offsets[row + 1]) : first + features;
    for (std::size_t i = first; i < last; ++i) {
      auto const feature = sparse ? static_cast<std::size_t>(data.entry_features[i]) : i - first;
      std::size_t const bin = feature * HistogramData::bins_per_feature + data.bins[i];
      sums[2 * bin] += data.gradients[row];
      sums[2 * bin + 1] += data.hessians[row];
    }
  }
}

}  // namespace

HistogramData::HistogramData(HistogramShape shape, std::int64_t row_count)
    : rows(detail::checked<std::int32_t>("the number of rows", row_count, 1)),
      features(shape == HistogramShape::sparse ? sparse_features : 100),
      gradients(static_cast<std::size_t>(rows)),
      hessians(gradients.size()) {
  if (shape == HistogramShape::nodes) {
    constexpr int deepest = 11;
    constexpr std::int64_t fewest_rows = 400;  // Of a node, on average.
    depth = 1;
    while (depth < deepest && 2 * nodes() * fewest_rows <= rows) ++depth;
  }
  if (shape == HistogramShape::sparse) {
    fill_sparse(*this);
  } else {
    fill_dense(*this, shape == HistogramShape::skewed);
  }
  fill_gradients(*this);
  deal_rows(*this);
  sum_serially(*this);
}

std::string HistogramData::fault_in(std::span<double const> sums) const {
  if (sums.size() != expected.size()) return "the number of sums is wrong";
  std::size_t first = sums.size();
#ifdef _OPENMP
#pragma omp parallel for reduction(min : first)
#endif
  for (std::size_t i = 0; i < sums.size(); ++i) {
    // The hessian tells how many rows were added. Sums in single precision would fail.
    bool const close = std::abs(sums[i] - expected[i]) <= 1e-10 * expected[i | 1];
    if (!close) first = std::min(first, i);
  }
  if (first == sums.size()) return {};
  auto const bin = static_cast<std::int64_t>(first / 2);
  return "bin " + std::to_string(bin % total_bins()) + " of node " +
         std::to_string(bin / total_bins()) + " has " + std::to_string(sums[first]) +
         ", but the serial sum is " + std::to_string(expected[first]);
}

}  // namespace berth::bench
