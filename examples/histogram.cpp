// The first step of gradient boosting: reads a LIBSVM file, bins its features, builds the gradient
// histograms of all rows, and finds the best split. Usage: example_histogram FILE [METHOD]

#include <cinttypes>
#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include <berth/histogram.hpp>

#include "libsvm/bins.hpp"
#include "libsvm/read.hpp"

namespace {

using berth::GradientPair;
using berth::GradientSum;
using berth::apps::Binning;
using berth::apps::SparseRows;

berth::SpreadMethod method_named(std::string const& name) {
  std::vector methods{berth::SpreadMethod::Auto, berth::SpreadMethod::Measure};
  methods.insert(methods.end(), berth::spread_methods.begin(), berth::spread_methods.end());
  std::string names;
  for (berth::SpreadMethod const method : methods) {
    if (to_string(method) == name) return method;
    names += " " + std::string(to_string(method));
  }
  throw berth::Error("there is no method '" + name + "'; these are:" + names);
}

/// Those of the logistic loss, where every prediction is 0.5.
std::vector<GradientPair> gradients_of(SparseRows const& rows) {
  std::vector<GradientPair> pairs(rows.labels.size());
  for (std::size_t row = 0; row < pairs.size(); ++row) {
    pairs[row] = {(0.5F - rows.labels[row]) * rows.weights[row], 0.25F * rows.weights[row]};
  }
  return pairs;
}

template <class Space>
std::vector<GradientSum> histograms(Space const& space, berth::SpreadMethod method,
                                    SparseRows const& rows, Binning const& binning,
                                    std::vector<GradientPair> const& pairs) {
  auto const matrix = berth::BinnedMatrix<Space>::sparse(space, binning.counts, rows.row_offsets,
                                                         rows.features, binning.bins);
  berth::Buffer const gradients(space, pairs);
  berth::Buffer<GradientSum, Space> sums(space, matrix.total_bins());
  berth::HistogramPolicy const root(space, matrix.rows());
  berth::gradient_histograms("root", berth::prefer(root, method), matrix, gradients.span(),
                             sums.span());
  return sums.to_host();
}

/// A split sends the rows whose value is at most a cut to the left, and all others to the right.
void print_sums_and_split(SparseRows const& rows, Binning const& binning,
                          std::vector<GradientSum> const& sums, GradientSum all) {
  auto const score = [](double gradient, double hessian) {
    return gradient * gradient / (hessian + 1);
  };
  struct {
    double gain = 0, cut = 0;
    std::uint64_t feature = 0;
  } best;
  std::printf("%10s %5s %14s %14s\n", "feature", "bins", "gradient", "hessian");
  std::size_t bin = 0;
  for (std::size_t feature = 0; feature < binning.counts.size(); ++feature) {
    GradientSum left{};
    for (int i = 0; i < binning.counts[feature]; ++i, ++bin) {
      left = {left.gradient + sums[bin].gradient, left.hessian + sums[bin].hessian};
      double const gain = score(left.gradient, left.hessian) - score(all.gradient, all.hessian) +
                          score(all.gradient - left.gradient, all.hessian - left.hessian);
      if (gain > best.gain) best = {gain, binning.cuts[bin], rows.feature_numbers[feature]};
    }
    std::printf("%10" PRIu64 " %5d %14.10g %14.10g\n", rows.feature_numbers[feature],
                binning.counts[feature], left.gradient, left.hessian);
  }
  if (best.gain > 0) {
    std::printf("best split: feature %" PRIu64 " is present and at most %.15g, with gain %.6g\n",
                best.feature, best.cut, best.gain);
  }
}

template <class Space>
bool is_present() {
  if constexpr (berth::GpuExecutionSpace<Space>) return Space::device_count() > 0;
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 3 || argv[1][0] == '-') {
    std::fputs("usage: example_histogram FILE [METHOD]\n", stderr);
    return 2;
  }
  berth::SpreadMethod const method = method_named(argc == 3 ? argv[2] : "Auto");
  SparseRows const rows = berth::apps::read_libsvm(argv[1]);
  std::printf("%zu rows, %zu features, %zu entries\n", rows.labels.size(),
              rows.feature_numbers.size(), rows.values.size());
  if (rows.signed_labels) std::puts("the labels are +1 and -1, so -1 counts as 0");
  if (rows.weighted_rows > 0) {
    std::printf("rows with label:weight: %" PRId64 "\n", rows.weighted_rows);
  }

  Binning const binning = berth::apps::bin_features(rows);
  std::vector<GradientPair> const pairs = gradients_of(rows);
  GradientSum all{};
  for (GradientPair const pair : pairs) {
    all = {all.gradient + pair.gradient, all.hessian + pair.hessian};
  }
  auto const sums = is_present<berth::DefaultSpace>()
                        ? histograms(berth::DefaultSpace{}, method, rows, binning, pairs)
                        : histograms(berth::DefaultHostSpace{}, method, rows, binning, pairs);
  print_sums_and_split(rows, binning, sums, all);
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
