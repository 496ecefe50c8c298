// XGBoost's side of the suite `histogram`. It exists only if CMake found XGBoost.
#pragma once

#include <memory>
#include <string>

#include "suites/histogram/histogram_data.hpp"

namespace berth::bench {

/// What one timing of XGBoost gave.
struct XgboostSample {
  double seconds = 0;
  std::string unsupported{};  ///< If not empty, why its time is not that of the same work.
  std::string fault{};        ///< If not empty, where its tree contradicts the serial sums.
  std::string remark{};
};

/// Grows trees on the data, and reads the time of their histograms from XGBoost's own timer
/// `BuildHist`. That covers clearing and filling them. It leaves out the merge of the threads'
/// copies, and all other parts of training.
class XgboostHistograms {
 public:
  /// `data` must outlive this.
  explicit XgboostHistograms(HistogramData const& data);
  XgboostHistograms(XgboostHistograms const&) = delete;
  XgboostHistograms& operator=(XgboostHistograms const&) = delete;
  ~XgboostHistograms();

  [[nodiscard]] static std::string version();
  [[nodiscard]] XgboostSample sample(int threads) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace berth::bench
