// The results of one run of `berth-bench`.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <berth/tools/measure/timing.hpp>

namespace berth::bench {

/// Of the JSON. It changes only if a reader of the last one would misread the file.
inline constexpr int report_format = 1;

/// The row that shows how far the machine itself scales. It does other work than the rest.
inline constexpr std::string_view machine_row = "arithmetic";

enum class Clock : std::uint8_t {
  events,  ///< Device events on the space's stream. The host has none, so there it means `wall`.
  wall     ///< The host's, from an idle device to an idle device.
};

/// What the rows of one case share. A number that is 0 is left out of the reports.
struct Case {
  std::string name;
  double bytes_moved = 0;  ///< By one run.
  double flops = 0;        ///< Of one run.
  std::int64_t points = 0;
  /// Cases of one series differ only in size, density or threads, and a plot joins them.
  std::string series{};
  std::int64_t size = 0;  ///< Items, points, nodes, or the side of a matrix.
  double density = 0;     ///< Points per node.
  Clock clock = Clock::events;
  int threads = 0;  ///< Of the host, where the cases of a series differ in them.
};

/// One implementation's result in one case.
struct Row {
  Case problem;
  std::string implementation;
  std::string status = "ok";  ///< Or "unsupported", "invalid", "failed"; then there is a reason.
  std::string reason{};
  Timing timing{};
  double occupancy = 0;                           ///< The planned percent.
  double bytes_per_point = 0;                     ///< Of a tree, or a spreading plan.
  std::optional<std::int64_t> temporary_bytes{};  ///< Of a reduction or a scan.
  std::string method{};                           ///< Of spreading, or of histograms.
  std::string remark{};

  [[nodiscard]] bool ok() const { return status == "ok"; }
};

struct Options {
  std::string space = "auto";
  std::string filter{};     ///< Only cases whose name contains this run.
  int repeats = 0;          ///< 0: until the precision is reached, or the budget is spent.
  std::int64_t points = 0;  ///< 0: the suite's own choice.
  bool variants = true;
  CacheState cache = CacheState::warm;
  double budget_seconds = 5;  ///< Of each case.
  double precision = MeasureOptions{}.precision;
};

/// Pairs of a name and a version.
using Versions = std::vector<std::pair<std::string, std::string>>;

struct Report {
  std::string suite;
  std::string commit = "unknown";
  bool modified = false;
  std::string device{};
  std::string driver{};  ///< Empty on the host.
  Versions versions{};
  Options options{};
  std::vector<Row> rows{};
  bool partial = false;  ///< Whether the suite has not come to its end.
};

constexpr std::string_view to_string(Clock clock) {
  return clock == Clock::events ? "events" : "wall";
}

constexpr std::string_view cache_name(CacheState cache) {
  return cache == CacheState::warm ? "warm" : "cold";
}

void write_table(std::ostream& out, Report const& report);
/// The part of the table for the cases that have threads; nothing if there are none.
void write_scaling(std::ostream& out, Report const& report);
void write_json(std::ostream& out, Report const& report);
void write_csv(std::ostream& out, Report const& report);

}  // namespace berth::bench
