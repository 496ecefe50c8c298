// The thread-scaling table: each implementation of a series, from the fewest threads to the most.

#include <algorithm>
#include <ostream>

#include <fmt/core.h>

#include <berth/tools/measure/statistics.hpp>

#include "reports/report.hpp"
#include "reports/text.hpp"

namespace berth::bench {
namespace {

constexpr std::string_view scaling_peer = "xgboost";

bool on_one_curve(Row const& a, Row const& b) {
  return a.problem.series == b.problem.series && a.implementation == b.implementation;
}

/// How many times as long another row of its series takes; nothing unless both have a time.
std::string times_as_long(std::vector<Row const*> const& rows, Row const& row,
                          std::string_view implementation, int threads) {
  for (Row const* other : rows) {
    if (row.ok() && other->ok() && other->problem.series == row.problem.series &&
        other->implementation == implementation && other->problem.threads == threads) {
      return fmt::format("{:.2f}", other->timing.median / row.timing.median);
    }
  }
  return {};
}

}  // namespace

void write_scaling(std::ostream& out, Report const& report) {
  std::vector<Row const*> rows;
  bool has_peer = false;
  for (Row const& row : report.rows) {
    if (row.problem.threads == 0) continue;
    auto const last = std::ranges::find_if(
        rows.rbegin(), rows.rend(), [&](Row const* other) { return on_one_curve(row, *other); });
    rows.insert(last == rows.rend() ? rows.end() : last.base(), &row);
    has_peer = has_peer || row.implementation == scaling_peer;
  }
  if (rows.empty()) return;

  std::vector<std::vector<std::string>> lines{
      {"series", "implementation", "threads", "median", "speed-up",
       has_peer ? fmt::format("{} / this", scaling_peer) : ""}};
  for (Row const* row : rows) {
    int const threads = row->problem.threads;
    lines.push_back({row->problem.series, row->implementation, std::to_string(threads),
                     row->ok() ? detail::as_duration(row->timing.median) : row->status,
                     times_as_long(rows, *row, row->implementation, 1),
                     row->implementation == machine_row
                         ? ""
                         : times_as_long(rows, *row, scaling_peer, threads)});
  }
  out << '\n';
  write_columns(out, "<<>>>>", lines);
}

}  // namespace berth::bench
