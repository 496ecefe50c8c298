#include <algorithm>
#include <cmath>
#include <ostream>

#include <fmt/core.h>

#include <berth/tools/measure/statistics.hpp>

#include "common/program.hpp"
#include "reports/report.hpp"
#include "reports/text.hpp"

namespace berth::bench {
namespace {

/// In billions a second, with three digits or more; nothing where there is no such rate.
std::string as_rate(double amount, double seconds, std::string_view unit) {
  double const rate = amount / seconds / 1e9;
  if (rate <= 0 || !std::isfinite(rate)) return {};
  return rate < 100 ? fmt::format("{:.3g} {}", rate, unit) : fmt::format("{:.0f} {}", rate, unit);
}

std::string remarks_on(Row const& row) {
  Case const& problem = row.problem;
  double const seconds = row.timing.median;
  std::vector parts{as_rate(static_cast<double>(problem.points), seconds, "Gpoints/s"),
                    as_rate(problem.flops, seconds, "GFLOP/s"),
                    as_rate(problem.bytes_moved, seconds, "GB/s")};
  if (problem.density > 0) parts.push_back(fmt::format("density {:.3g}", problem.density));
  if (row.occupancy > 0) parts.push_back(fmt::format("occupancy {:.3g}%", row.occupancy));
  if (row.bytes_per_point > 0) {
    parts.push_back(fmt::format("{:.1f} bytes a point", row.bytes_per_point));
  }
  if (row.temporary_bytes) parts.push_back(fmt::format("{} temporary bytes", *row.temporary_bytes));
  parts.push_back(row.method);
  parts.push_back(row.remark);
  for (std::string const& warning : row.timing.warnings) {
    parts.push_back("[" + warning.substr(0, warning.find(':')) + "]");
  }
  return join_said(parts, ", ");
}

std::string describe_method(Options const& options) {
  std::string const samples = options.repeats > 0
                                  ? fmt::format("--repeats {}", options.repeats)
                                  : fmt::format("sampled to {:g}%, for at most {:g} s a case",
                                                100 * options.precision, options.budget_seconds);
  return fmt::format("{} cache, {}", cache_name(options.cache), samples);
}

/// The first warning of each kind in full, since a row has room for its first word only.
void write_warnings(std::ostream& out, std::vector<Row> const& rows) {
  std::vector<std::string> kinds;
  for (Row const& row : rows) {
    for (std::string const& warning : row.timing.warnings) {
      std::string const kind = warning.substr(0, warning.find(':'));
      if (std::ranges::find(kinds, kind) != kinds.end()) continue;
      kinds.push_back(kind);
      out << printable(fmt::format("[{}] as in {}, {}{}", kind, row.problem.name,
                                   row.implementation, warning.substr(kind.size())))
          << '\n';
    }
  }
}

}  // namespace

void write_table(std::ostream& out, Report const& report) {
  out << printable(report.device + (report.driver.empty() ? "" : ", driver " + report.driver))
      << '\n'
      << printable(describe(report.versions)) << '\n'
      << describe_method(report.options) << '\n';
  std::vector<std::vector<std::string>> lines{
      {"case", "implementation", "median", "interval", "samples", "/ berth"}};
  Row const* berth = nullptr;
  for (Row const& row : report.rows) {
    std::string const& name = row.problem.name;
    if (row.implementation == "berth") berth = &row;
    if (!row.ok()) {
      lines.push_back({name, row.implementation, row.status, "", "", "", row.reason});
      continue;
    }
    bool const beside_berth = berth != nullptr && berth->ok() && berth->problem.name == name;
    lines.push_back(
        {name, row.implementation, detail::as_duration(row.timing.median),
         apps::interval_of(row.timing), std::to_string(row.timing.samples.size()),
         beside_berth ? fmt::format("{:.2f}", row.timing.median / berth->timing.median) : "",
         remarks_on(row)});
  }
  write_columns(out, "<<>>>><", lines);
  write_warnings(out, report.rows);
  write_scaling(out, report);
  if (report.partial) out << "partial run: it was cut off, and has only the cases that had ended\n";
}

}  // namespace berth::bench
