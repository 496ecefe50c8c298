#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "reports/fields.hpp"

namespace berth::bench {
namespace {

using apps::Json;

template <class Number>
Json if_positive(Number value) {
  return value > 0 && std::isfinite(static_cast<double>(value)) ? Json(value) : Json();
}

Json if_said(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

Json without_nulls(Json const& fields) {
  Json kept = Json::object();
  for (auto const& [name, value] : fields.items()) {
    if (!value.is_null()) kept[name] = value;
  }
  return kept;
}

}  // namespace

Json fields_of(Row const& row) {
  Case const& problem = row.problem;
  Timing const& timing = row.timing;
  auto const samples = timing.samples.empty() ? std::vector{0.0} : timing.samples;
  Json fields;
  auto const timed = [&](char const* name, Json const& value) {
    fields[name] = row.ok() ? value : Json();
  };
  fields["case"] = problem.name;
  fields["implementation"] = row.implementation;
  fields["status"] = row.status;
  fields["reason"] = row.ok() ? Json() : Json(row.reason);
  timed("median_seconds", if_positive(timing.median));
  timed("lower_seconds", if_positive(timing.lower));
  timed("upper_seconds", if_positive(timing.upper));
  timed("min_seconds", if_positive(std::ranges::min(samples)));
  timed("max_seconds", if_positive(std::ranges::max(samples)));
  timed("samples", timing.samples.size());
  timed("batch", timing.batch);
  timed("clock", to_string(problem.clock));
  timed("warnings", timing.warnings);
  timed("bytes_per_second", if_positive(problem.bytes_moved / timing.median));
  timed("flops_per_second", if_positive(problem.flops / timing.median));
  timed("points_per_second", if_positive(static_cast<double>(problem.points) / timing.median));
  timed("bytes_per_point", if_positive(row.bytes_per_point));
  timed("temporary_bytes", row.temporary_bytes ? Json(*row.temporary_bytes) : Json());
  timed("method", if_said(row.method));
  // A row without a time has these too, so that a plot knows where its gap is.
  fields["series"] = if_said(problem.series);
  fields["size"] = if_positive(problem.size);
  fields["density"] = if_positive(problem.density);
  fields["occupancy"] = if_positive(row.occupancy);
  fields["remark"] = if_said(row.remark);
  fields["threads"] = if_positive(problem.threads);
  return fields;
}

Json fields_of(Options const& options) {
  bool const fixed = options.repeats > 0;
  Json fields;
  fields["space"] = options.space;
  fields["filter"] = if_said(options.filter);
  fields["points"] = if_positive(options.points);
  fields["variants"] = options.variants;
  fields["cache"] = cache_name(options.cache);
  fields["repeats"] = if_positive(options.repeats);
  fields["budget_seconds"] = fixed ? Json() : Json(options.budget_seconds);
  fields["precision"] = fixed ? Json() : Json(options.precision);
  return fields;
}

void write_json(std::ostream& out, Report const& report) {
  Json json;
  json["format"] = report_format;
  json["commit"] = report.commit;
  json["modified"] = report.modified;
  if (report.partial) json["partial"] = true;
  json["suite"] = report.suite;
  json["device"] = report.device;
  json["driver"] = if_said(report.driver);
  json["versions"] = Json::object();
  for (auto const& [name, version] : report.versions) json["versions"][name] = version;
  json["options"] = without_nulls(fields_of(report.options));
  json["results"] = Json::array();
  for (Row const& row : report.rows) json["results"].push_back(without_nulls(fields_of(row)));
  apps::write_json(out, without_nulls(json));
}

}  // namespace berth::bench
