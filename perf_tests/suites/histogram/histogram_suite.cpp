// The suite `histogram`: its launches, which are Berth's and a GPU's plain atomics.

#include <limits>
#include <memory>
#include <vector>

#include <berth/histogram.hpp>

#include "common/spaces.hpp"
#include "harness/raw_loops.hpp"
#include "suites/histogram/histogram_cases.hpp"

namespace berth::bench {
namespace {

/// What a user would write first. 32 threads share a row, so that their reads coalesce.
struct AddRowsAtomically {
  static constexpr int lanes = 32;

  BERTH_FUNCTION void operator()(std::int64_t thread) const {
    std::int64_t const slot = thread / lanes;
    std::int64_t const row = node_rows != nullptr ? node_rows[slot] : slot;
    std::int64_t const node = node_rows != nullptr ? slot_nodes[slot] : 0;
    bool const sparse = row_offsets != nullptr;
    std::int64_t const first = sparse ? row_offsets[row] : row * features;
    std::int64_t const last = sparse ? row_offsets[row + 1] : first + features;
    GradientPair const pair = gradients[row];
    for (std::int64_t i = first + thread % lanes; i < last; i += lanes) {
      std::int64_t const feature = sparse ? entry_features[i] : i - first;
      GradientSum& sum =
          sums[(node * features + feature) * HistogramData::bins_per_feature + bins[i]];
      atomic_add(&sum.gradient, static_cast<double>(pair.gradient));
      atomic_add(&sum.hessian, static_cast<double>(pair.hessian));
    }
  }

  int features;
  std::uint8_t const* bins;
  std::int64_t const* row_offsets;
  std::int32_t const* entry_features;
  std::int32_t const* node_rows;
  std::int32_t const* slot_nodes;
  GradientPair const* gradients;
  GradientSum* sums;
};

struct SpoilSums {
  BERTH_FUNCTION void operator()(std::int64_t i) const { sums[i] = spoilt; }

  GradientSum* sums;
  GradientSum spoilt;
};

template <class Space>
BinnedMatrix<Space> binned_matrix_of(Space const& space, HistogramData const& data) {
  std::vector<int> const counts(static_cast<std::size_t>(data.features),
                                HistogramData::bins_per_feature);
  std::span<std::uint8_t const> const bins(data.bins);
  if (!data.sparse()) return BinnedMatrix<Space>::dense(space, counts, bins);
  return BinnedMatrix<Space>::sparse(space, counts, data.row_offsets, data.entry_features, bins);
}

std::vector<GradientPair> gradient_pairs_of(HistogramData const& data) {
  std::vector<GradientPair> pairs(data.gradients.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = {data.gradients[i], data.hessians[i]};
  return pairs;
}

/// The node of each of `node_rows`.
std::vector<std::int32_t> slot_nodes_of(HistogramData const& data) {
  std::vector<std::int32_t> nodes;
  for (std::size_t node = 0; node + 1 < data.node_offsets.size(); ++node) {
    nodes.resize(static_cast<std::size_t>(data.node_offsets[node + 1]),
                 static_cast<std::int32_t>(node));
  }
  return nodes;
}

template <class Space>
class HistogramRunsIn final : public HistogramRuns {
 public:
  HistogramRunsIn(Space const& space, HistogramData const& data)
      : space_(space),
        data_(data),
        matrix_(binned_matrix_of(space, data)),
        gradients_(space, gradient_pairs_of(data)),
        node_rows_(space, data.node_rows),
        sums_(space, data.nodes() * data.total_bins()),
        policy_(data.depth == 0 ? Policy(space, data.rows)
                                : Policy(space, node_rows_.span(), data.node_offsets)),
        bins_(for_raw(data.bins)),
        row_offsets_(for_raw(data.row_offsets)),
        entry_features_(for_raw(data.entry_features)),
        slot_nodes_(for_raw(slot_nodes_of(data))) {}

  void run(HistogramHints const& hints) override {
    with_hints(hints, [&](auto const& policy) {
      gradient_histograms("histograms", policy, matrix_, gradients_.span(), sums_.span());
    });
  }

  LaunchPlan explain(HistogramHints const& hints) override {
    return with_hints(hints, [&](auto const& policy) {
      return explain_histograms("histograms", policy, matrix_, gradients_.span(), sums_.span());
    });
  }

  void run_raw() override {
    if constexpr (Space::is_gpu) {
      sums_.zero();
      raw_loop(
          space_, data_.rows * AddRowsAtomically::lanes,
          AddRowsAtomically{data_.features, bins_.data(), row_offsets_.data(),
                            entry_features_.data(), data_.depth > 0 ? node_rows_.data() : nullptr,
                            slot_nodes_.data(), gradients_.data(), sums_.data()});
    }
  }

  void spoil() override {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    parallel_for("spoil", RangePolicy(space_, 0, std::ssize(sums_.span())),
                 SpoilSums{sums_.data(), {nan, nan}});
    space_.fence();
  }

  std::string fault() override {
    space_.fence();
    static_assert(sizeof(GradientSum) == 2 * sizeof(double));
    auto const copy = Space::is_gpu ? sums_.to_host() : std::vector<GradientSum>();
    GradientSum const* const sums = Space::is_gpu ? copy.data() : sums_.data();
    return data_.fault_in({reinterpret_cast<double const*>(sums), 2 * sums_.size()});
  }

 private:
  using Policy = HistogramPolicy<Space>;

  /// Only a GPU has the raw kernel.
  template <class T>
  [[nodiscard]] Buffer<T, Space> for_raw(std::vector<T> const& host) const {
    return {space_, Space::is_gpu ? std::span<T const>(host) : std::span<T const>()};
  }

  template <class Call>
  auto with_hints(HistogramHints const& hints, Call const& call) {
    auto const placed = [&] {
      if constexpr (Space::is_gpu) {
        return policy_;
      } else {
        return prefer(policy_, ThreadCount{hints.threads});
      }
    }();
    if constexpr (!Space::is_gpu) {
      if (hints.any_order) return call(prefer(placed, Deterministic::AnyOrder{}));
    }
    if (hints.deterministic) return call(prefer(placed, Deterministic{}));
    if (hints.method != SpreadMethod::Auto) return call(prefer(placed, hints.method));
    return call(placed);
  }

  Space space_;
  HistogramData const& data_;
  BinnedMatrix<Space> matrix_;
  Buffer<GradientPair, Space> gradients_;
  Buffer<std::int32_t, Space> node_rows_;
  Buffer<GradientSum, Space> sums_;
  Policy policy_;
  Buffer<std::uint8_t, Space> bins_;
  Buffer<std::int64_t, Space> row_offsets_;
  Buffer<std::int32_t, Space> entry_features_;
  Buffer<std::int32_t, Space> slot_nodes_;
};

}  // namespace

void run_histogram_suite(Harness& harness) {
  apps::on_space(harness.options().space, [&]<class Space>(Space const& space) {
    time_histogram_cases(harness, [&](HistogramData const& data) {
      return std::make_unique<HistogramRunsIn<Space>>(space, data);
    });
  });
}

}  // namespace berth::bench
