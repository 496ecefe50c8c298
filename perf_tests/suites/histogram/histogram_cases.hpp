// The cases and rows of the suite `histogram`: all of it that does not depend on the space's type.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include <berth/core/plan.hpp>
#include <berth/policies/properties/spread_method.hpp>

#include "harness/harness.hpp"
#include "suites/histogram/histogram_data.hpp"

namespace berth::bench {

struct HistogramHints {
  SpreadMethod method{};
  bool deterministic = false;
  int threads = 0;  ///< 0 on a GPU.
  bool any_order = false;
};

/// One set of data in a space, and an output for it. The runs do not fence.
class HistogramRuns {
 public:
  virtual ~HistogramRuns() = default;

  virtual void run(HistogramHints const& hints) = 0;
  [[nodiscard]] virtual LaunchPlan explain(HistogramHints const& hints) = 0;
  /// Global atomics over plain arrays, on a GPU.
  virtual void run_raw() = 0;

  /// Fills the output with NaN, and waits for that.
  virtual void spoil() = 0;
  /// Waits for the output, and returns what is wrong with it, or nothing.
  [[nodiscard]] virtual std::string fault() = 0;
};

using MakeHistogramRuns = std::function<std::unique_ptr<HistogramRuns>(HistogramData const&)>;

void time_histogram_cases(Harness& harness, MakeHistogramRuns const& make);

}  // namespace berth::bench
