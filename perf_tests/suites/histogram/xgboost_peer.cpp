// XGBoost has no call for histograms alone. But at verbosity 3 it times its functions, and logs
// their totals when a booster is freed. So each sample is a booster that is first warmed in
// silence.

#include "suites/histogram/xgboost_peer.hpp"

// The lint reads this file where XGBoost is not installed, too.
#if __has_include(<xgboost/c_api.h>)

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>
#include <utility>

#include <fmt/core.h>
#include <xgboost/c_api.h>

#include <berth/core/error.hpp>

namespace berth::bench {
namespace {

using Handle = std::unique_ptr<void, int (*)(void*)>;

void succeed(int status) {
  if (status == 0) return;
  std::string const message = XGBGetLastError();
  throw Error("XGBoost: " + message.substr(0, message.find('\n')));
}

/// NumPy's array interface, in which XGBoost takes arrays.
template <class T>
std::string array_of(std::vector<T> const& values, std::string const& shape) {
  constexpr char integer = std::is_signed_v<T> ? 'i' : 'u';
  return fmt::format(R"({{"data": [{}, true], "shape": [{}], "typestr": "<{}{}", "version": 3}})",
                     reinterpret_cast<std::uintptr_t>(values.data()), shape,
                     std::is_floating_point_v<T> ? 'f' : integer, sizeof(T));
}

template <class T>
std::string array_of(std::vector<T> const& values) {
  return array_of(values, std::to_string(values.size()));
}

/// The number after the first `key` in the text, or NaN.
double number_after(std::string const& text, std::string const& key) {
  std::size_t const found = text.find(key);
  if (found == std::string::npos) return std::nan("");
  return std::strtod(text.c_str() + found + key.size(), nullptr);
}

/// A quantile matrix of the one batch that `proxy` holds, with the cuts of `cuts` if there is one.
Handle quantise(Handle const& proxy, DMatrixHandle cuts) {
  bool given = false;
  auto const reset = [](DataIterHandle flag) { *static_cast<bool*>(flag) = false; };
  auto const next = [](DataIterHandle flag) {
    return std::exchange(*static_cast<bool*>(flag), true) ? 0 : 1;
  };
  auto const config = fmt::format(R"({{"missing": NaN, "nthread": 0, "max_bin": {}}})",
                                  HistogramData::bins_per_feature);
  DMatrixHandle matrix = nullptr;
  succeed(XGQuantileDMatrixCreateFromCallback(&given, proxy.get(), cuts, reset, next,
                                              config.c_str(), &matrix));
  return {matrix, XGDMatrixFree};
}

Handle make_proxy() {
  DMatrixHandle proxy = nullptr;
  succeed(XGProxyDMatrixCreate(&proxy));
  return {proxy, XGDMatrixFree};
}

Handle dense_matrix(std::vector<std::uint8_t> const& bins, std::int64_t rows, int features,
                    DMatrixHandle cuts) {
  Handle const proxy = make_proxy();
  auto const array = array_of(bins, fmt::format("{}, {}", rows, features));
  succeed(XGProxyDMatrixSetDataDense(proxy.get(), array.c_str()));
  return quantise(proxy, cuts);
}

/// Each feature has each bin's number once, so that the cuts fall between those numbers.
Handle every_bin(int features) {
  std::vector<std::uint8_t> bins;
  for (int bin = 0; bin < HistogramData::bins_per_feature; ++bin) {
    bins.insert(bins.end(), static_cast<std::size_t>(features), static_cast<std::uint8_t>(bin));
  }
  return dense_matrix(bins, HistogramData::bins_per_feature, features, nullptr);
}

/// The first rows of the data. A sparse matrix has them all.
struct TrainingSet {
  TrainingSet(HistogramData const& data, std::int64_t row_count) : rows(row_count) {
    Handle const cuts = every_bin(data.features);
    if (data.sparse()) {
      Handle const proxy = make_proxy();
      succeed(XGProxyDMatrixSetDataCSR(
          proxy.get(), array_of(data.row_offsets).c_str(), array_of(data.entry_features).c_str(),
          array_of(data.bins).c_str(), static_cast<bst_ulong>(data.features)));
      matrix = quantise(proxy, cuts.get());
    } else {
      matrix = dense_matrix(data.bins, rows, data.features, cuts.get());
    }
    if (data.depth == 0) return;
    std::vector<float> weights(static_cast<std::size_t>(data.features));
    std::fill_n(weights.begin(), data.depth, 1e9F);
    succeed(
        XGDMatrixSetInfoFromInterface(matrix.get(), "feature_weights", array_of(weights).c_str()));
  }

  /// Whether each bin's number falls into that bin, and there are no others.
  [[nodiscard]] bool has_bins_of(HistogramData const& data) const {
    char const* offsets = nullptr;
    char const* values = nullptr;
    succeed(XGDMatrixGetQuantileCut(matrix.get(), "{}", &offsets, &values));
    constexpr int bounds = HistogramData::bins_per_feature + 1;
    if (number_after(values, R"("shape":[)") != bounds * data.features) return false;
    auto const address = static_cast<std::uintptr_t>(number_after(values, R"("data":[)"));
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the array interface has it as a number
    auto const* const cuts = reinterpret_cast<float const*>(address);
    for (int i = 0; i < bounds * data.features; ++i) {
      auto const bin = static_cast<float>(i % bounds);
      if (i % bounds < bounds - 1 && (cuts[i] > bin || cuts[i + 1] <= bin)) return false;
    }
    return true;
  }

  std::int64_t rows;
  Handle matrix{nullptr, XGDMatrixFree};
};

std::string& xgboost_log() {
  static std::string log;
  return log;
}

void switch_timers(bool on) {
  succeed(XGBSetGlobalConfig(on ? R"({"verbosity": 3})" : R"({"verbosity": 0})"));
}

/// What a booster leaves behind.
struct Grown {
  std::string tree;  ///< The last, as text.
  std::string log;
  int trees;

  /// For one tree; NaN if there is no such timer.
  [[nodiscard]] double seconds(std::string const& timer) const {
    return number_after(log, " " + timer + ": ") / trees;
  }
};

class Booster {
 public:
  Booster(HistogramData const& data, int threads) : data_(data) {
    switch_timers(false);
    BoosterHandle made = nullptr;
    succeed(XGBoosterCreate(nullptr, 0, &made));
    handle_.reset(made);
    set("tree_method", "hist");
    set("nthread", threads);
    set("num_feature", data.features);
    set("max_bin", HistogramData::bins_per_feature);
    // A leaf is then minus its gradient over its hessian.
    set("base_score", 0);
    set("eta", 1);
    set("lambda", 0);
    if (data.depth == 0) return;
    // With the features' weights, it splits on those that spell the nodes. It still sums all.
    set("colsample_bytree", (data.depth + 0.5) / data.features);
    // The levels above fill its cache. So the last loses its parents, and gets no histogram by
    // subtraction: each is built from its rows.
    set("max_cached_hist_node", data.nodes() - 1);
  }

  /// Grows a tree that has histograms for so many levels.
  void grow(TrainingSet const& training, int levels) {
    set("max_depth", levels);
    auto const shape = fmt::format("{}, 1", training.rows);
    succeed(XGBoosterTrainOneIter(handle_.get(), training.matrix.get(), iteration_++,
                                  array_of(data_.gradients, shape).c_str(),
                                  array_of(data_.hessians, shape).c_str()));
  }

  /// Grows more with the timers on, and ends the booster.
  Grown time(TrainingSet const& training, int levels, int trees) && {
    switch_timers(true);
    for (int i = 0; i < trees; ++i) grow(training, levels);
    bst_ulong count = 0;
    char const** dumps = nullptr;
    succeed(XGBoosterDumpModelEx(handle_.get(), "", 1, "text", &count, &dumps));
    std::string tree = count > 0 ? dumps[count - 1] : "";
    xgboost_log().clear();
    handle_.reset();
    switch_timers(false);
    return {std::move(tree), xgboost_log(), trees};
  }

 private:
  template <class Value>
  void set(char const* name, Value const& value) {
    succeed(XGBoosterSetParam(handle_.get(), name, fmt::format("{}", value).c_str()));
  }

  HistogramData const& data_;
  Handle handle_{nullptr, XGBoosterFree};
  int iteration_ = 0;
};

/// A dump has a line for each node, with a tab for each level above it.
std::vector<std::string> level_of(std::string const& tree, int depth) {
  std::vector<std::string> nodes;
  std::istringstream lines(tree);
  for (std::string line; std::getline(lines, line);) {
    if (std::cmp_equal(line.find_first_not_of('\t'), depth)) nodes.push_back(line);
  }
  return nodes;
}

/// The serial gradient and hessian of the bins in `[first, last)`, counted over all nodes.
std::pair<double, double> sum_of_bins(HistogramData const& data, std::int64_t first,
                                      std::int64_t last) {
  std::pair<double, double> sum;
  for (auto bin = static_cast<std::size_t>(first); std::cmp_less(bin, last); ++bin) {
    sum.first += data.expected.at(2 * bin);
    sum.second += data.expected.at(2 * bin + 1);
  }
  return sum;
}

/// A dump's numbers have single precision.
bool agree(double dumped, double serial) {
  return std::abs(dumped - serial) <= 1e-6 * (std::abs(serial) + 1e-3);
}

/// The child that got no missing values must hold the sums of the bins on its side of the split.
bool root_split_agrees(HistogramData const& data, std::string const& tree) {
  auto const children = level_of(tree, 1);
  if (children.size() != 2) return false;
  constexpr double bins = HistogramData::bins_per_feature;
  double const first = bins * number_after(tree, "[f");
  double const split = first + std::clamp(std::ceil(number_after(tree, "<")), 0.0, bins);
  if (std::isnan(split)) return false;
  bool const above = number_after(tree, "missing=") == number_after(tree, "yes=");
  auto const [gradient, hessian] = sum_of_bins(data, std::llround(above ? split : first),
                                               std::llround(above ? first + bins : split));
  std::string const& child = above ? children.back() : children.front();
  return agree(number_after(child, "cover="), hessian) &&
         agree(number_after(child, "leaf="), -gradient / hessian);
}

/// The tree may take the features in any order, so nodes are matched by their hessians.
bool has_nodes_of(HistogramData const& data, std::string const& tree) {
  std::vector<double> dumped;
  for (auto const& node : level_of(tree, data.depth))
    dumped.push_back(number_after(node, "cover="));
  std::vector<double> serial;
  for (std::int64_t node = 0; node < data.nodes(); ++node) {
    std::int64_t const first = node * data.total_bins();
    serial.push_back(sum_of_bins(data, first, first + HistogramData::bins_per_feature).second);
  }
  std::ranges::sort(dumped);
  std::ranges::sort(serial);
  return std::ranges::equal(dumped, serial, agree);
}

}  // namespace

struct XgboostHistograms::Parts {
  [[nodiscard]] XgboostSample time_root(int threads) const {
    Booster booster(data, threads);
    booster.grow(all, 1);
    Grown const grown = std::move(booster).time(all, 1, 1);
    double const seconds = grown.seconds("BuildHist");
    double const whole = grown.seconds("InitRoot") - grown.seconds("EvaluateSplits");
    return {
        .seconds = seconds,
        .fault = root_split_agrees(data, grown.tree) ? "" : "its root's split has wrong sums",
        .remark = fmt::format("without its merge of at most {:.2g}%", 100 * (whole / seconds - 1))};
  }

  /// Its timer sums over a tree's levels, so the last is the difference between two trees.
  [[nodiscard]] XgboostSample time_level(int threads) const {
    // A few rows in each node make it touch all the memory of its histograms.
    TrainingSet const few(data, std::min(data.rows, 32 * data.nodes()));
    auto const grow = [&](int levels) {
      Booster booster(data, threads);
      booster.grow(few, levels);
      return std::move(booster).time(all, levels, std::clamp(threads / 4, 1, 4));
    };
    double const above = grow(data.depth).seconds("BuildHist");
    Grown const grown = grow(data.depth + 1);
    return {.seconds = grown.seconds("BuildHist") - above,
            .unsupported = has_nodes_of(data, grown.tree) ? "" : "its tree has other nodes",
            .remark = fmt::format(
                "without its merge; a tree's time less {:.3g} s for the levels above", above)};
  }

  HistogramData const& data;
  TrainingSet all;
  bool same_bins = all.has_bins_of(data);
};

XgboostHistograms::XgboostHistograms(HistogramData const& data) {
  succeed(XGBRegisterLogCallback([](char const* line) { xgboost_log().append(line) += '\n'; }));
  parts_ = std::make_unique<Parts>(Parts{data, TrainingSet(data, data.rows)});
}

XgboostHistograms::~XgboostHistograms() = default;

std::string XgboostHistograms::version() {
  int major = 0;
  int minor = 0;
  int patch = 0;
  XGBoostVersion(&major, &minor, &patch);
  return fmt::format("{}.{}.{}", major, minor, patch);
}

XgboostSample XgboostHistograms::sample(int threads) const {
  if (!parts_->same_bins) return {.unsupported = "its cuts give other bins"};
  XgboostSample taken =
      parts_->data.depth == 0 ? parts_->time_root(threads) : parts_->time_level(threads);
  if (std::isnan(taken.seconds)) taken.unsupported = "this version logs no time for BuildHist";
  return taken;
}

}  // namespace berth::bench

#endif
