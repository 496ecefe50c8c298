#include "neighbors/report.hpp"

#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <berth/tools/measure/statistics.hpp>

#include "common/program.hpp"

namespace berth::apps {
namespace {

template <class T>
Json or_null(std::optional<T> const& value) {
  return value ? Json(*value) : Json();
}

Json to_json(Timing const& timing, LaunchPlan const& plan) {
  return {{"seconds", timing.median},      {"lower_seconds", timing.lower},
          {"upper_seconds", timing.upper}, {"samples", timing.samples.size()},
          {"warnings", timing.warnings},   {"plan", apps::to_json(plan)}};
}

Json to_json(Traversal const& traversal) {
  Json json = to_json(traversal.timing, traversal.plan);
  for (SweepRow const& row : traversal.sweep) {
    Json& entry = json["sweep"].emplace_back(Json{{"asked", or_null(row.asked)},
                                                  {"predicted", row.plan.occupancy()},
                                                  {"measured", or_null(row.measured)}});
    entry.update(to_json(row.timing, row.plan));
  }
  return json;
}

void print_sweep(Traversal const& traversal) {
  constexpr std::string_view line = "{:>8} {:>10} {:>9} {:>10} {:>14} {:>6} {:>7} {:>7}  {}\n";
  LaunchPlan const& first = traversal.sweep.front().plan;
  if (traversal.plan.on_host()) {
    std::cout << fmt::format(
        "The host ignores occupancy, so its times differ only by noise. The plans are those\n"
        "that the GPU {} would get for a kernel of {} registers.\n",
        first.device, first.kernel.registers);
  }
  std::cout << fmt::format(line, "asked", "predicted", "measured", "time", "interval", "block",
                           "blocks", "L1 KiB", "limited by");
  bool too_few = false;
  for (SweepRow const& row : traversal.sweep) {
    std::string limit(to_string(row.plan.limit));
    if (row.plan.limit == Limit::too_few_items) {
      too_few = true;
      limit += fmt::format(": {:.1f}%", row.plan.predicted_occupancy());
    }
    std::cout << fmt::format(line, row.asked ? fmt::format("{}%", *row.asked) : "no hint",
                             fmt::format("{:.1f}%", row.plan.occupancy()),
                             row.measured ? fmt::format("{:.1f}%", *row.measured) : "-",
                             detail::as_duration(row.timing.median), interval_of(row.timing),
                             row.plan.block_size, row.plan.resident_blocks, row.plan.l1_left / 1024,
                             limit);
  }
  if (too_few) {
    std::cout
        << "'predicted' and 'measured' are for enough points to fill the GPU. Where these are too\n"
           "few, the last column has the occupancy that they reach.\n";
  }
}

void print_traversal(Traversal const& traversal) {
  std::cout << fmt::format(", in {}\n", detail::as_duration(traversal.timing.median));
  if (traversal.sweep.empty()) {
    std::cout << traversal.plan;
  } else {
    print_sweep(traversal);
  }
}

}  // namespace

void print_text(Input const& input, SearchOptions const& options, SearchReport const& report) {
  std::cout << fmt::format("{}: {} points, on {}\ntree: {} bytes, built in {}\n", input.name,
                           input.points, report.device, report.tree_bytes,
                           detail::as_duration(report.build_seconds));
  if (report.within) {
    std::cout << fmt::format("\nradius {:g}: {} pairs", options.radius.value_or(0), report.pairs);
    print_traversal(*report.within);
  }
  if (report.nearest) {
    std::cout << fmt::format("\nnearest {}: the last is {:g} away on average",
                             options.nearest.value_or(0), report.mean_distance);
    print_traversal(*report.nearest);
  }
}

void print_json(Input const& input, SearchOptions const& options, SearchReport const& report) {
  Json json{{"input", input.name},
            {"points", input.points},
            {"space", report.space},
            {"device", report.device},
            {"precision", options.single_precision ? "float" : "double"},
            {"tree_bytes", report.tree_bytes},
            {"build_seconds", report.build_seconds}};
  if (report.within) {
    json["radius"] = or_null(options.radius);
    json["pairs"] = report.pairs;
    json.update(to_json(*report.within));
  }
  if (report.nearest) {
    json["nearest"] = {{"k", or_null(options.nearest)}, {"mean_distance", report.mean_distance}};
    json["nearest"].update(to_json(*report.nearest));
  }
  write_json(std::cout, json);
}

void print_clusters(Input const& input, SearchOptions const& options, ClusterOptions const& linking,
                    ClusterReport const& report, bool as_json) {
  if (!as_json) {
    std::cout << fmt::format(
        "{}: {} points, on {}\n\nlinking length {:g}: {} clusters, the largest of {} points; {} "
        "points alone\n"
        "found in {}, with SearchMethod::{}\n",
        input.name, input.points, report.device, linking.linking_length, report.clusters,
        report.largest, report.alone, detail::as_duration(report.seconds), report.method);
    return;
  }
  write_json(std::cout, Json{{"input", input.name},
                             {"points", input.points},
                             {"space", report.space},
                             {"device", report.device},
                             {"precision", options.single_precision ? "float" : "double"},
                             {"linking_length", linking.linking_length},
                             {"clusters", report.clusters},
                             {"largest", report.largest},
                             {"alone", report.alone},
                             {"method", report.method},
                             {"seconds", report.seconds}});
}

void write_labels(std::string const& path, std::vector<int> const& labels) {
  std::ofstream file(path);
  for (int const label : labels) file << label << '\n';
  file.close();
  if (!file)
    throw Error(fmt::format("cannot write {}: {}", path, std::generic_category().message(errno)));
}

}  // namespace berth::apps
