// The profile for programs. docs/profiling.md lists the fields.

#include <berth/tools/profile/advice.hpp>
#include <berth/tools/profile/json_object.hpp>
#include <berth/tools/profile/reports.hpp>
#include <berth/tools/profile/text.hpp>

namespace berth::detail::profile {
namespace {

JsonObject times_json(Row const& row) {
  JsonObject object;
  object.raw("id", std::to_string(row.id))
      .raw("region", row.parent != nullptr ? std::to_string(row.parent->id) : "null")
      .text("label", row.label)
      .integer("calls", row.calls);
  auto const add = [&](std::string_view name, Nanoseconds time) {
    row.times.samples() > 0 ? object.seconds(name, time) : object.raw(name, "null");
  };
  add("total_seconds", row.total());
  add("min_seconds", row.times.least());
  add("median_seconds", row.times.percentile(50));
  add("p95_seconds", row.times.percentile(95));
  add("p99_seconds", row.times.percentile(99));
  add("max_seconds", row.times.most());
  return object;
}

std::string plan_json(LaunchPlan const& plan) {
  JsonObject object;
  object.text("device", plan.device)
      .text("pattern", to_string(plan.request.pattern))
      .integer("items", plan.request.items)
      .integer("team_size", plan.team_size)
      .integer("chunk", plan.chunk)
      .integer("temporary_bytes", plan.temporary_bytes)
      .flag("delegated", plan.delegated());
  if (plan.on_host()) {
    object.integer("threads", plan.threads);
  } else if (!plan.delegated()) {
    object.integer("grid_size", plan.grid_size)
        .integer("block_size", plan.block_size)
        .integer("registers", plan.kernel.registers)
        .integer("local_memory", plan.kernel.local_memory)
        .integer("dynamic_shared", plan.dynamic_shared)
        .integer("resident_blocks", plan.resident_blocks)
        .raw("occupancy", with_decimals(plan.predicted_occupancy(), 2))
        .text("limit", to_string(plan.limit));
  }
  return object.text("text", plan_text(plan)).closed();
}

void add_threads(JsonObject& object, ThreadUse const& use) {
  std::vector<JsonObject> threads(use.threads.size());
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i]
        .seconds("busy_seconds", use.threads[i].busy)
        .seconds("waiting_seconds", use.threads[i].waiting);
  }
  object.array("threads", threads)
      .raw("imbalance", with_decimals(use.balance.imbalance(), 3))
      .seconds("merge_seconds", use.merge);
}

JsonObject launch_json(Row const& row) {
  JsonObject object = times_json(row);
  object.text("kernel", row.kernel).text("space", row.space).integer("failed_calls", row.failed);
  if (row.on_gpu()) {
    object.integer("device", row.device)
        .integer("timed_calls", row.times.samples())
        .integer("captured_calls", row.captured)
        .seconds("host_seconds", row.host);
  }
  if (!row.use.threads.empty()) add_threads(object, row.use);
  if (row.plan) object.integer("min_items", row.least_items).integer("max_items", row.most_items);
  object.raw("plan", row.plan ? plan_json(*row.plan) : "null");

  std::vector<JsonObject> delegations;
  for (auto const& [reason, calls] : row.delegations) {
    delegations.emplace_back().text("reason", reason).integer("calls", calls);
  }
  if (!delegations.empty()) object.array("delegated", delegations);

  std::vector<JsonObject> hints;
  for (HintTally const& hint : row.hints) {
    hints.emplace_back()
        .text("property", hint.property)
        .text("status", to_string(hint.status))
        .flag("required", hint.required)
        .text("reason", hint.reason)
        .integer("calls", hint.calls);
    if (!hint.rule.empty()) hints.back().text("rule", hint.rule);
  }
  return object.array("hints", hints);
}

/// An array with a line for each element.
class JsonLines {
 public:
  JsonLines(Sink sink, std::string_view name) : sink_(sink) {
    sink(joined({",\n \"", name, "\": ["}));
  }

  void add(JsonObject const& element) {
    sink_(std::exchange(separator_, ",\n  "));
    sink_(element.closed());
  }

  void close() const { sink_("]"); }

 private:
  Sink sink_;
  std::string_view separator_ = "\n  ";
};

}  // namespace

void write_profile_json(Profile const& profile, Sink sink) {
  sink(JsonObject()
           .integer("format", profile_format)
           .text("program", profile.program)
           .raw("rank", profile.rank ? std::to_string(*profile.rank) : "null")
           .integer("processors", profile.processors)
           .seconds("wall_seconds", profile.end - profile.start)
           .flag("labels_merged", profile.overflowed())
           .integer("untraced", profile.untraced)
           .unclosed());

  std::vector<Contents> const contents = profile.contents();
  JsonLines regions(sink, "regions");
  for (Row const& row : profile.rows()) {
    if (!row.is_region()) continue;
    regions.add(times_json(row)
                    .seconds("launch_seconds", contents[row.id].host)
                    .seconds("device_seconds", contents[row.id].device));
  }
  regions.close();

  JsonLines launches(sink, "launches");
  for (Row const& row : profile.rows()) {
    if (!row.is_region()) launches.add(launch_json(row));
  }
  launches.close();

  JsonLines advice(sink, "advice");
  for (Finding const& finding : advise(profile)) {
    advice.add(JsonObject()
                   .text("kind", finding.kind)
                   .raw("launch", std::to_string(finding.row->id))
                   .text("label", finding.row->label)
                   .text("text", finding.text));
  }
  advice.close();
  sink("}\n");
}

}  // namespace berth::detail::profile
