#include <algorithm>
#include <ostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <berth/tools/measure/statistics.hpp>

#include "common/program.hpp"
#include "reports/compare.hpp"
#include "reports/text.hpp"

namespace berth::bench {
namespace {

char const* name_of(Verdict verdict) {
  if (verdict == Verdict::cannot_tell) return "cannot tell";
  return verdict == Verdict::faster ? "faster" : "slower";
}

auto count_with(Comparison const& comparison, Verdict verdict) {
  return std::ranges::count(comparison.changes, verdict, &Change::verdict);
}

std::string device_of(SavedReport const& report) {
  auto const found = report.conditions.find("device");
  return found == report.conditions.end() ? "" : found->second;
}

std::string heading_of(SavedReport const& report) {
  return printable(join_said({report.file, device_of(report), report.commit.substr(0, 10)}, ", "));
}

apps::Json origin_of(SavedReport const& report) {
  return {{"file", report.file}, {"commit", report.commit}, {"device", device_of(report)}};
}

}  // namespace

void write_table(std::ostream& out, Comparison const& comparison) {
  out << "A: " << heading_of(comparison.a) << "\nB: " << heading_of(comparison.b) << '\n';
  for (std::string const& caution : comparison.cautions) {
    out << "caution: " << printable(caution) << '\n';
  }
  std::vector<std::vector<std::string>> lines{
      {"case", "implementation", "A", "B", "B / A", "interval", "B is"}};
  for (Change const& change : comparison.changes) {
    lines.push_back(
        {change.name, change.implementation, change.a ? detail::as_duration(*change.a) : "-",
         change.b ? detail::as_duration(*change.b) : "-",
         change.a && change.b ? fmt::format("{:#.3g}", *change.b / *change.a) : "",
         change.ratio ? fmt::format("{:#.3g} to {:#.3g}", change.ratio->lower, change.ratio->upper)
                      : "",
         name_of(change.verdict), change.reason});
  }
  write_columns(out, "<<>>>><<", lines);
  out << fmt::format(
      "{} faster, {} slower, {} cannot tell, at a threshold of {:g}% and a slack of {:g} us\n",
      count_with(comparison, Verdict::faster), count_with(comparison, Verdict::slower),
      count_with(comparison, Verdict::cannot_tell), 100 * comparison.allowance.threshold,
      1e6 * comparison.allowance.slack_seconds);
}

void write_json(std::ostream& out, Comparison const& comparison) {
  apps::Json json;
  json["a"] = origin_of(comparison.a);
  json["b"] = origin_of(comparison.b);
  json["threshold"] = comparison.allowance.threshold;
  json["slack_seconds"] = comparison.allowance.slack_seconds;
  json["cautions"] = comparison.cautions;
  json["faster"] = count_with(comparison, Verdict::faster);
  json["slower"] = count_with(comparison, Verdict::slower);
  json["cannot_tell"] = count_with(comparison, Verdict::cannot_tell);
  for (Change const& change : comparison.changes) {
    apps::Json& result = json["results"].emplace_back();
    result["case"] = change.name;
    result["implementation"] = change.implementation;
    result["verdict"] = name_of(change.verdict);
    if (!change.reason.empty()) result["reason"] = change.reason;
    if (change.a) result["a_seconds"] = *change.a;
    if (change.b) result["b_seconds"] = *change.b;
    if (change.a && change.b) result["ratio"] = *change.b / *change.a;
    if (change.ratio) {
      result["ratio_lower"] = change.ratio->lower;
      result["ratio_upper"] = change.ratio->upper;
    }
  }
  apps::write_json(out, json);
}

}  // namespace berth::bench
