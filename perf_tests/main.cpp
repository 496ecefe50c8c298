// `berth-bench`: runs a suite, and reports it as a table or as JSON.

#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <berth/kernels/bvh/tree.hpp>

#include "commit.hpp"
#include "common/options.hpp"
#include "common/program.hpp"
#include "common/timing.hpp"
#include "harness.hpp"

namespace berth::bench {
namespace {

using apps::Json;
using apps::median;

Json to_json(Harness const& harness, std::string const& suite) {
  Json results = Json::array();
  for (Row const& row : harness.rows()) {
    Json& result = results.emplace_back(
        Json{{"case", row.name}, {"implementation", row.implementation}, {"status", row.status}});
    if (row.seconds.empty()) {
      result["reason"] = row.reason;
      continue;
    }
    result["median_seconds"] = median(row.seconds);
    result["min_seconds"] = std::ranges::min(row.seconds);
    result["max_seconds"] = std::ranges::max(row.seconds);
    result["samples"] = row.seconds.size();
    if (row.bytes_moved > 0) result["bytes_per_second"] = row.bytes_moved / median(row.seconds);
    if (row.bytes_per_point > 0) result["bytes_per_point"] = row.bytes_per_point;
    if (row.temporary_bytes) result["temporary_bytes"] = *row.temporary_bytes;
    if (row.points > 0) {
      result["points_per_second"] = static_cast<double>(row.points) / median(row.seconds);
      result["density"] = row.density;
    }
    if (!row.method.empty()) result["method"] = row.method;
  }
  return {{"format", 1},    {"commit", commit},         {"modified", modified},
          {"suite", suite}, {"device", harness.device}, {"results", results}};
}

std::string as_time(double seconds) {
  return seconds < 1e-3 ? fmt::format("{:.2f} us", seconds * 1e6)
                        : fmt::format("{:.2f} ms", seconds * 1e3);
}

std::string remark(Row const& row, double seconds) {
  std::string text;
  auto const add = [&](std::string const& part) { text += (text.empty() ? "" : ", ") + part; };
  if (row.points > 0) {
    add(fmt::format("{:.3g} Gpoints/s at density {:.3g}",
                    static_cast<double>(row.points) / seconds / 1e9, row.density));
  }
  if (row.bytes_moved > 0) add(fmt::format("{:.0f} GB/s", row.bytes_moved / seconds / 1e9));
  if (row.bytes_per_point > 0) add(fmt::format("{:.1f} bytes a point", row.bytes_per_point));
  if (row.temporary_bytes) add(fmt::format("{} temporary bytes", *row.temporary_bytes));
  if (!row.method.empty()) add(row.method);
  return text;
}

void print_table(Harness const& harness) {
  constexpr std::string_view line = "{:<{}} {:<23} {:>11} {:>8}  {}\n";
  std::size_t width = 28;
  for (Row const& row : harness.rows()) width = std::max(width, row.name.size());
  std::cout << harness.device << '\n'
            << fmt::format(line, "case", width, "implementation", "median", "/ berth", "");
  double berth_seconds = 0;
  for (Row const& row : harness.rows()) {
    double const seconds = row.seconds.empty() ? 0 : median(row.seconds);
    if (row.implementation == "berth") berth_seconds = seconds;
    if (row.seconds.empty()) {
      std::cout << fmt::format(line, row.name, width, row.implementation, row.status, "",
                               row.reason);
      continue;
    }
    std::cout << fmt::format(
        line, row.name, width, row.implementation, as_time(seconds),
        berth_seconds > 0 ? fmt::format("{:.2f}", seconds / berth_seconds) : "",
        remark(row, seconds));
  }
}

int run(int argc, char const* const* argv) {
  CLI::App app("Times Berth beside its peers. Each result is checked before it is timed.",
               "berth-bench");
  std::map<std::string, void (*)(Harness&)> const suites{{"launch", run_launch_suite},
                                                         {"bvh", run_bvh_suite},
                                                         {"patterns", run_patterns_suite},
                                                         {"spread", run_spread_suite}};
  Options options;
  std::string suite;
  std::string file;
  app.add_option("suite", suite, "What to time")->required()->check(CLI::IsMember(suites));
  auto const* const json =
      app.add_option("--json", file, "Write JSON to FILE, or with none to standard output")
          ->expected(0, 1)
          ->type_name("[FILE]");
  apps::add_space(app, options.space);
  app.add_option("--filter", options.filter, "Run only the cases whose name contains this text");
  apps::add_integer(app, "--repeats", options.repeats, "Samples of each row", 1, 10'000)
      ->capture_default_str();
  apps::add_integer(app, "--points", options.points,
                    "Points of the bvh suite (default: 10 million on a GPU, 200,000 on the host), "
                    "or of the spread suite's usual case (2^24 on a GPU, 2^18 on the host)",
                    std::int64_t{100}, static_cast<std::int64_t>(max_points));
  app.add_flag("!--no-variants", options.variants, "Leave out the berth/<variant> rows");
  if (auto const status = apps::parse(app, argc, argv)) return *status;

  // Found out before the run, not after it; appending leaves an earlier result whole until then.
  bool const to_file = !file.empty() && file != "-";
  if (to_file && !std::ofstream(file, std::ios::app)) throw Error("cannot write to " + file);

  Harness harness(options);
  suites.at(suite)(harness);
  if (harness.rows().empty()) {
    throw Error("no case of this suite contains '" + options.filter + "'");
  }

  if (json->count() > 0 && !to_file) {
    apps::write_json(std::cout, to_json(harness, suite));
  } else {
    print_table(harness);
  }
  if (to_file) {
    std::ofstream out(file);
    apps::write_json(out, to_json(harness, suite));
    if (!out.flush()) throw Error("cannot write to " + file);
  }
  auto const broken = [](Row const& row) {
    return row.status == "invalid" || row.status == "failed";
  };
  return std::ranges::any_of(harness.rows(), broken) ? 1 : 0;
}

}  // namespace
}  // namespace berth::bench

int main(int argc, char** argv) {
  return berth::apps::run_program("berth-bench", [&] { return berth::bench::run(argc, argv); });
}
