// Checks and times the implementations of one case beside each other.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include <berth/backends/launch/place.hpp>

#include "reports/report.hpp"

namespace berth::bench {

/// One implementation of a case.
struct Contender {
  std::string name;
  /// Does the case once, or puts it on the space's stream. It need not fence.
  std::function<void()> run{};
  /// Runs the case on a cleared output. Returns what is wrong with the result, or nothing.
  std::function<std::string()> check{};
  /// If not empty, why it cannot run.
  std::string unsupported{};
  /// In place of `run`, for work that is not on the stream. Returns the seconds that count.
  std::function<double()> timed_run{};
  double occupancy = 0;
  std::string remark{};
};

class Harness {
 public:
  /// `place` is that of the space that `report.options` names. A test can replace the clock.
  Harness(Report report, detail::Place const& place, std::function<double()> clock = {});

  using Progress = std::function<void(Report const&)>;

  /// Calls `progress` with the partial report after each case. If the suite throws after its first
  /// row, as when memory runs out, that becomes a failed row, and the report stays partial.
  void run(std::function<void(Harness&)> const& suite, Progress progress = {});

  [[nodiscard]] Options const& options() const { return report_.options; }
  [[nodiscard]] detail::Place const& place() const { return place_; }
  [[nodiscard]] bool wants(std::string const& name) const;

  /// What the options ask of the measurement engine, for one case.
  [[nodiscard]] MeasureOptions measure_options() const;

  /// Checks each contender, then times those that passed in turns. One that throws has failed.
  /// Returns their rows in order, valid until the next row is added. With --no-variants, a
  /// contender named berth/<variant> gets none.
  std::span<Row> compare(Case const& problem, std::vector<Contender> const& contenders);

  /// Adds a row that was checked and timed elsewhere. Without a usable time, it has failed.
  Row& add(Row row);

  /// Records a peer's version, or replaces it.
  void note_version(std::string const& name, std::string const& version);

  [[nodiscard]] Report const& report() const { return report_; }

 private:
  struct Entry;

  void measure(Clock clock, std::vector<Entry> entries) const;
  Row& append(Row row);

  Report report_;
  detail::Place place_;
  std::function<double()> clock_;
  Progress progress_;
};

void run_launch_suite(Harness& harness);
void run_bvh_suite(Harness& harness);
void run_patterns_suite(Harness& harness);
void run_spread_suite(Harness& harness);
void run_gemm_suite(Harness& harness);
void run_histogram_suite(Harness& harness);
void run_scatter_suite(Harness& harness);
void run_tuning_suite(Harness& harness);
void run_kokkos_suite(Harness& harness);
void run_profiler_suite(Harness& harness);

}  // namespace berth::bench
