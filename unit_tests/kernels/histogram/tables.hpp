#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include <berth/histogram.hpp>

#include "backends/scatter/hints.hpp"

namespace berth::test {

/// Seeded rows. The gradients are multiples of 1/64, so any order gives the same sums.
struct Table {
  /// A row has each feature with a chance of `percent`. At 100 the matrix is dense.
  Table(unsigned seed, int rows, int features, int most_bins, unsigned percent)
      : sparse(percent < 100) {
    std::mt19937 random(seed);
    for (int f = 0; f < features; ++f) {
      counts.push_back(f % 3 == 0
                           ? most_bins
                           : 1 + static_cast<int>(random() % static_cast<unsigned>(most_bins)));
    }
    for (int row = 0; row < rows; ++row) {
      for (int i = 0; i < features; ++i) {
        int const f = sparse ? (i + row) % features : i;  // Not in order.
        if (random() % 100 >= percent) continue;
        ids.push_back(f);
        bins.push_back(
            static_cast<std::uint16_t>(random() % static_cast<unsigned>(counts.data()[f])));
      }
      offsets.push_back(std::ssize(bins));
      gradients.push_back(
          {static_cast<float>(random() % 512) / 64 - 4, static_cast<float>(random() % 64) / 64});
      listed.push_back(row);
    }
    nodes = {0, rows};
  }

  /// Lists random rows, some twice. The first node has half, and the list has a gap before it.
  void deal(unsigned seed, int node_count) {
    std::mt19937 random(seed);
    for (auto& row : listed) row = static_cast<int>(random() % gradients.size());
    auto const half = listed.size() / 2;
    nodes = {std::min<std::int64_t>(3, static_cast<std::int64_t>(half))};
    for (int n = 0; n < node_count; ++n) {
      nodes.push_back(static_cast<std::int64_t>(half + random() % (half + 1)));
    }
    std::ranges::sort(nodes);
  }

  [[nodiscard]] std::vector<GradientSum> serial_sums() const {
    std::vector<std::size_t> first{0};
    for (int const count : counts) first.push_back(first.back() + static_cast<std::size_t>(count));
    std::vector<GradientSum> sums((nodes.size() - 1) * first.back());
    for (std::size_t node = 0; node + 1 < nodes.size(); ++node) {
      for (auto slot = nodes[node]; slot < nodes[node + 1]; ++slot) {
        auto const row = static_cast<std::size_t>(listed.data()[slot]);
        for (auto i = offsets[row]; i < offsets[row + 1]; ++i) {
          GradientSum& sum =
              sums[node * first.back() + first.data()[ids.data()[i]] + bins.data()[i]];
          sum.gradient += gradients[row].gradient;
          sum.hessian += gradients[row].hessian;
        }
      }
    }
    return sums;
  }

  bool sparse;
  std::vector<int> counts;
  std::vector<std::int64_t> offsets{0};
  std::vector<std::int32_t> ids;
  std::vector<std::uint16_t> bins;
  std::vector<GradientPair> gradients;
  std::vector<std::int32_t> listed;
  std::vector<std::int64_t> nodes;
};

/// A table in a space.
template <class Space>
struct Loaded {
  Loaded(Space const& space, Table const& table)
      : matrix(table.sparse ? BinnedMatrix<Space>::sparse(space, table.counts, table.offsets,
                                                          table.ids, table.bins)
                            : BinnedMatrix<Space>::dense(space, table.counts, table.bins)),
        gradients(space, table.gradients),
        listed(space, table.listed),
        policy(space, listed.span(), table.nodes),
        sums(space, policy.nodes() * matrix.total_bins()) {}

  void launch(auto const& hinted) {
    gradient_histograms("nodes", hinted, matrix, gradients.span(), sums.span());
  }

  std::vector<GradientSum> run(auto const& hinted) {
    sums.copy_from(std::vector(sums.size(), GradientSum{7, 7}));
    launch(hinted);
    return sums.to_host();
  }

  std::vector<GradientSum> with(AddingHints const& hints) { return run(prefer(policy, hints)); }

  LaunchPlan explain(auto const& hinted) {
    return explain_histograms("nodes", hinted, matrix, gradients.span(), sums.span());
  }

  BinnedMatrix<Space> matrix;
  Buffer<GradientPair, Space> gradients;
  Buffer<std::int32_t, Space> listed;
  HistogramPolicy<Space> policy;
  Buffer<GradientSum, Space> sums;
};

}  // namespace berth::test
