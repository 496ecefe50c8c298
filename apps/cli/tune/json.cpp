// The report for programs.

#include <array>
#include <cstddef>

#include <nlohmann/json.hpp>

#include <berth/tools/tune/cache/escape.hpp>

#include "cli/tune/comparison.hpp"
#include "cli/tune/report.hpp"
#include "cli/tune/rows.hpp"
#include "common/program.hpp"

namespace berth::apps::tuner {
namespace {

Json tuning_json(detail::CacheEntry const& entry) {
  Json settings = Json::object();
  for (auto const& [name, value] : entry.settings) settings[name] = value;
  return {{"items", entry.items},
          {"settings", settings},
          {"seconds", entry.seconds},
          {"default_seconds", entry.default_seconds},
          {"finished", entry.unfinished.empty()}};
}

Json kernel_json(KernelRow const& row) {
  Json json{{"label", detail::to_unicode(row.name.label)},
            {"kernel", detail::to_unicode(row.name.kernel)},
            {"calls", row.result.calls},
            {"share", row.share}};
  for (Configuration const each : all_configurations) {
    double const seconds = seconds_in(row.result, each);
    json["seconds"][name_of(each)] = seconds > 0 ? Json(seconds) : Json();
  }
  json["choice"] = row.choice;
  json["tunings"] = Json::array();
  for (detail::CacheEntry const& entry : row.tunings) json["tunings"].push_back(tuning_json(entry));
  return json;
}

Json run_times_json(std::vector<double> const& seconds) {
  detail::Estimate const time = detail::estimate_median(seconds);
  return {{"median_seconds", time.median},
          {"lower_seconds", time.lower},
          {"upper_seconds", time.upper},
          {"samples", seconds}};
}

Json comparison_json(ProgramComparison const& comparison) {
  constexpr std::array verdicts{"faster", "slower", "tie", "too few runs"};
  return {{"subject", name_of(comparison.subject)},
          {"baseline", name_of(comparison.baseline)},
          {"verdict", verdicts.at(static_cast<std::size_t>(comparison.verdict))},
          {"speed_up", comparison.speed_up.median},
          {"lower", comparison.speed_up.lower},
          {"upper", comparison.speed_up.upper}};
}

}  // namespace

void print_json(std::ostream& out, Results const& results,
                std::vector<std::string> const& command) {
  Json json{{"format", 1},
            {"command", command},
            {"ranks", results.ranks},
            {"runs", results.runs},
            {"search_runs", results.search_runs},
            {"seconds", results.seconds}};
  json["kernels"] = Json::array();
  for (KernelRow const& row : kernel_rows(results)) json["kernels"].push_back(kernel_json(row));
  for (Configuration const each : all_configurations) {
    auto const found = results.program_times.find(each);
    json["program"][name_of(each)] =
        found != results.program_times.end() ? run_times_json(found->second) : Json();
  }
  json["comparisons"] = Json::array();
  for (ProgramComparison const& each : compare_configurations(results.program_times)) {
    json["comparisons"].push_back(comparison_json(each));
  }
  json["cache"] = results.cache.empty() ? Json() : Json(results.cache);
  json["use"] = results.cache.empty() ? Json() : Json(results.use_line);
  json["notes"] = results.notes;
  write_json(out, json);
}

}  // namespace berth::apps::tuner
