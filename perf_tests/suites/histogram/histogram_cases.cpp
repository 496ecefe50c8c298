#include "suites/histogram/histogram_cases.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <vector>

#include <berth/tools/measure/statistics.hpp>
#include <berth/tools/measure/stopwatch.hpp>

#include "harness/thread_scaling.hpp"
#include "suites/histogram/xgboost_peer.hpp"

namespace berth::bench {
namespace {

/// Whether two plans run the same way.
bool alike(LaunchPlan const& a, LaunchPlan const& b) {
  ScatterPlan same_reason = b.scatter;
  same_reason.reason = a.scatter.reason;
  return a.scatter == same_reason && a.threads == b.threads && a.chunk == b.chunk &&
         a.grid_size == b.grid_size && a.block_size == b.block_size &&
         a.dynamic_shared == b.dynamic_shared;
}

/// The cases that share one set of data.
class HistogramSeries {
 public:
  HistogramSeries(Harness& harness, HistogramShape shape, MakeHistogramRuns const& make)
      : harness_(harness),
        data_(shape, harness.options().points > 0 ? harness.options().points : 1'000'000),
        runs_(make(data_)) {}

  /// `outermost`: no case of the series has fewer threads, or none has more.
  void time(Case problem, bool outermost) {
    problem.size = data_.rows;
    int const threads = problem.threads;
    bool const on_gpu = threads == 0;
    // A host's atomics take seconds, and would leave the other rows no time for samples.
    bool const atomics_apart = !on_gpu && harness_.options().repeats == 0;
    hints_.clear();
    contenders_.clear();
    enter("berth", {.threads = threads});
    if (harness_.options().variants) {
      if (!atomics_apart) enter("berth/atomic", {SpreadMethod::Atomic, false, threads});
      enter("berth/private", {SpreadMethod::Subproblem, false, threads});
      enter("berth/owned", {SpreadMethod::OutputDriven, false, threads});
      HistogramHints const deterministic{.deterministic = true, .threads = threads};
      if (!alike(runs_->explain(deterministic), runs_->explain(hints_.front()))) {
        enter("berth/deterministic", deterministic);
      }
      HistogramHints const any_order{.deterministic = true, .threads = threads, .any_order = true};
      if (!alike(runs_->explain(any_order), runs_->explain(deterministic))) {
        enter("berth/any-order", any_order);
      }
    }
    if (on_gpu) enter("raw", [this] { runs_->run_raw(); });
    if (problem.series == "dense") {
      contenders_.push_back(machine_contender(threads, data_.rows / 8));
    }

    auto const rows = harness_.compare(problem, contenders_);
    for (std::size_t i = 0; i < hints_.size(); ++i) describe(rows[i], hints_[i]);
    if (atomics_apart && harness_.options().variants) time_atomics_once(problem, outermost);
#if BERTH_BENCH_XGBOOST
    if (!on_gpu) add_apart(problem, "xgboost", [this](Row& row) { time_xgboost(row); });
#endif
  }

 private:
  void enter(std::string const& name, std::function<void()> const& run) {
    contenders_.push_back({name, run, [this, run] {
                             runs_->spoil();
                             run();
                             return runs_->fault();
                           }});
  }

  void enter(std::string const& name, HistogramHints const& hints) {
    hints_.push_back(hints);
    enter(name, [this, hints] { runs_->run(hints); });
  }

  void describe(Row& row, HistogramHints const& hints) const {
    if (!row.ok()) return;
    LaunchPlan const plan = runs_->explain(hints);
    row.method = to_string(SpreadMethod(plan.scatter.method));
    if (plan.threads != hints.threads) row.remark = "threads used: " + std::to_string(plan.threads);
  }

  static void refuse(Row& row, char const* status, std::string const& reason) {
    if (reason.empty() || !row.ok()) return;
    row.status = status;
    row.reason = reason;
  }

  /// Adds a row that `time` checks and times by itself, in whatever state that leaves the cache.
  void add_apart(Case const& problem, std::string const& name,
                 std::function<void(Row&)> const& time) {
    Row row{problem, name};
    if (harness_.options().cache == CacheState::cold) {
      refuse(row, "unsupported", "it is timed apart, and never with a cold cache");
    }
    try {
      if (row.ok()) time(row);
    } catch (std::exception const& error) {
      refuse(row, "failed", error.what());
    }
    harness_.add(std::move(row));
  }

  void time_atomics_once(Case const& problem, bool outermost) {
    add_apart(problem, "berth/atomic", [&](Row& row) {
      if (!outermost && data_.bins.size() > 10'000'000) {
        refuse(row, "unsupported", "left out as too slow, unless --repeats is given");
        return;
      }
      HistogramHints const hints{SpreadMethod::Atomic, false, problem.threads};
      runs_->spoil();
      double const start = detail::steady_seconds();
      runs_->run(hints);
      row.timing = detail::summarise({detail::steady_seconds() - start}, 1);
      refuse(row, "invalid", runs_->fault());
      describe(row, hints);
    });
  }

#if BERTH_BENCH_XGBOOST
  /// Each sample is checked, and costs far more than the time that it gives.
  void time_xgboost(Row& row) {
    int const threads = row.problem.threads;
    if (!xgboost_) {
      harness_.note_version("XGBoost", XgboostHistograms::version());
      use_threads(harness_.place(), harness_.place().threads);
      xgboost_ = std::make_unique<XgboostHistograms>(data_);
      use_threads(harness_.place(), threads);
    }
    MeasureOptions const asked = harness_.measure_options();
    double const start = detail::steady_seconds();
    std::vector<double> samples;
    do {
      XgboostSample const taken = xgboost_->sample(threads);
      refuse(row, "unsupported", taken.unsupported);
      refuse(row, "invalid", taken.fault);
      if (!row.ok()) return;
      samples.push_back(taken.seconds);
      row.remark = taken.remark;
    } while (std::ssize(samples) < asked.min_samples &&
             detail::steady_seconds() - start < asked.budget_seconds);
    if (detail::median_of(samples) <= 0) {
      refuse(row, "unsupported", "its time is lost in the noise of the levels above");
      return;
    }
    row.timing = detail::summarise(samples, 1);
    if (std::ssize(samples) < asked.min_samples) {
      row.timing.warnings.emplace_back("budget: the time ran out");
    }
  }
#endif

  Harness& harness_;
  HistogramData data_;
  std::unique_ptr<HistogramRuns> runs_;
  std::vector<Contender> contenders_;
  std::vector<HistogramHints> hints_;  ///< Of the first contenders, which are Berth's.
#if BERTH_BENCH_XGBOOST
  std::unique_ptr<XgboostHistograms> xgboost_;
#endif
};

/// A GPU has one case in a series, and the host one for each number of threads.
std::vector<Case> cases_of_series(std::string const& series, int host_threads) {
  if (host_threads == 0) return {{.name = series}};
  std::vector<Case> cases;
  for (int const threads : {1, 2, 4, 8, 12, 16}) {
    if (threads > host_threads) break;
    cases.push_back(case_on_threads(series, threads));
  }
  return cases;
}

}  // namespace

void time_histogram_cases(Harness& harness, MakeHistogramRuns const& make) {
  constexpr std::array names{"dense", "skewed", "sparse", "nodes"};
  detail::Place const& place = harness.place();
  for (std::size_t i = 0; i < names.size(); ++i) {
    auto const shape = static_cast<HistogramShape>(i);
    if (shape == HistogramShape::skewed && place.threads > 0) continue;
    auto cases = cases_of_series(names.at(i), place.threads);
    std::erase_if(cases, [&](Case const& each) { return !harness.wants(each.name); });
    if (cases.empty()) continue;
    HistogramSeries series(harness, shape, make);
    for (Case const& each : cases) {
      use_threads(place, each.threads);
      series.time(each, &each == &cases.front() || &each == &cases.back());
    }
    use_threads(place, place.threads);
  }
}

}  // namespace berth::bench
