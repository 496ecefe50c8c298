// `berth-neighbors`: finds each point's neighbours in a file, or in generated points.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include <fmt/core.h>

#include <berth/core/device/known_devices.hpp>
#include <berth/core/support/floating_point.hpp>

#include "common/options.hpp"
#include "common/program.hpp"
#include "neighbors/report.hpp"
#include "points/read.hpp"
#include "points/text.hpp"

namespace berth::apps {
namespace {

constexpr std::size_t most_generated = 200'000'000;
constexpr std::size_t most_nearest_results = 1'000'000'000;

struct Arguments {
  std::string file;
  Columns columns;
  std::optional<std::size_t> generate;
  bool clustered = false;
  std::uint64_t seed = 1;
  std::string radius;
  bool json = false;
  SearchOptions search;
  std::string linking_length;
  std::vector<std::string> periods;
  ClusterOptions linking;
  std::string labels_file;
};

/// `LENGTH`, `LOWER:UPPER` or `open`.
std::optional<Period> parse_period(std::string const& text) {
  if (text == "open") return std::nullopt;
  std::size_t const colon = text.find(':');
  bool const has_lower = colon != std::string::npos;
  auto const lower = has_lower ? parse_number(text.substr(0, colon)) : 0.0;
  auto const upper = parse_number(has_lower ? text.substr(colon + 1) : text);
  if (!lower || !upper || !detail::is_finite(*lower) || !detail::is_finite(*upper) ||
      *lower >= *upper) {
    throw CLI::ValidationError(
        "--periodic",
        "a period must be LENGTH, LOWER:UPPER or open, and not empty, but is " + quote(text));
  }
  return Period{*lower, *upper};
}

PeriodicBox parse_box(std::vector<std::string> const& periods) {
  if (periods.empty()) return {};
  if (periods.size() != 1 && periods.size() != 3)
    throw CLI::ValidationError("--periodic", "needs one period for all axes, or three");
  return {parse_period(periods.front()), parse_period(periods[periods.size() / 2]),
          parse_period(periods.back())};
}

void add_options(CLI::App& app, Arguments& arguments) {
  SearchOptions& search = arguments.search;
  auto const check_radius = [](std::string const& text) -> std::string {
    double const radius = parse_number(text).value_or(-1);
    return detail::is_finite(radius) && radius >= 0
               ? ""
               : "must be a finite number, 0 or more, but is " + quote(text);
  };
  auto* const file = app.add_option("file", arguments.file, "Points as XYZ text, CSV, OBJ or PLY");
  app.add_option("--radius", arguments.radius, "Count the pairs at most this far apart")
      ->check(check_radius)
      ->type_name("R");
  add_integer(app, "--nearest", search.nearest,
              "Find this many nearest points, a point being its own first", 1,
              std::numeric_limits<int>::max());
  add_space(app, search.space);
  add_integer(app, "--occupancy", search.occupancy, "The percent to prefer for the search", 0, 100);
  app.add_flag("--sweep", search.sweep, "Time the search at a range of occupancies");
  app.add_option("--device", search.posed_device,
                 "The known GPU whose plans a sweep on the host shows")
      ->capture_default_str();
  app.add_flag("--json", arguments.json, "Print JSON");
  app.add_flag("--float", search.single_precision, "Search in single precision, not double");
  app.add_flag("--unsorted", search.unsorted,
               "Answer the queries in the file's order, not in Morton order");
  app.add_option("--columns", arguments.columns,
                 "The columns of x, y and z, by name or number: 2,3,4")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->needs(file);
  auto* const generate =
      add_integer(app, "--generate", arguments.generate,
                  "Use this many random points in the unit cube", std::size_t{0}, most_generated)
          ->excludes(file);
  app.add_flag("--clustered", arguments.clustered, "Put half of them into 2,000 clumps")
      ->needs(generate);
  add_integer(app, "--seed", arguments.seed, "Of the random points", std::uint64_t{0},
              std::numeric_limits<std::uint64_t>::max())
      ->needs(generate);
  auto* const clusters =
      app.add_option("--clusters", arguments.linking_length,
                     "Find the friends-of-friends clusters for this linking length")
          ->check(check_radius)
          ->type_name("L")
          ->excludes("--radius", "--nearest", "--sweep", "--unsorted");
  app.add_option("--periodic", arguments.periods,
                 "The clusters' box, for all axes or for each: LENGTH, LOWER:UPPER or open")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->needs(clusters);
  app.add_option("--labels", arguments.labels_file,
                 "Write each point's cluster to this file, one on each line")
      ->type_name("FILE")
      ->needs(clusters);
  app.callback([&] {
    if (arguments.file.empty() && !arguments.generate) {
      throw CLI::RequiredError("A file or --generate");
    }
    if (arguments.radius.empty() && !search.nearest && !search.sweep &&
        arguments.linking_length.empty()) {
      throw CLI::RequiredError("--radius, --nearest or --clusters");
    }
    if (std::error_code ignored;
        std::filesystem::equivalent(arguments.labels_file, arguments.file, ignored)) {
      throw CLI::ValidationError("--labels", "it would overwrite the points");
    }
    arguments.linking = {parse_number(arguments.linking_length).value_or(0),
                         parse_box(arguments.periods)};
    search.radius = parse_number(arguments.radius);
  });
}

void check_nearest(std::size_t k, std::size_t points) {
  if (k > points) {
    throw Error(fmt::format("--nearest {} exceeds the number of points, {}", k, points));
  }
  if (k * points > most_nearest_results) {
    throw Error(fmt::format("--nearest {} for {} points exceeds the limit of {} results", k, points,
                            most_nearest_results));
  }
}

/// A radius for a sweep that names none: the mean distance to the tenth nearest point.
double typical_radius(Cloud const& points, SearchOptions const& options) {
  if (points.empty()) return 0;
  SearchOptions tenth;
  tenth.space = options.space;
  tenth.nearest = static_cast<int>(std::min<std::size_t>(10, points.size()));
  return search(points, tenth).mean_distance;
}

int run(int argc, char const* const* argv) {
  CLI::App app("Finds the neighbours of every point. Pairs are ordered, and a point counts itself.",
               "berth-neighbors");
  Arguments arguments;
  add_options(app, arguments);
  if (auto const status = parse(app, argc, argv)) return *status;
  SearchOptions& options = arguments.search;
  options.posed_device = known_device(options.posed_device).name;

  auto const distribution = arguments.clustered ? Distribution::clustered : Distribution::uniform;
  Cloud const points = arguments.generate
                           ? generate_points(*arguments.generate, distribution, arguments.seed)
                           : read_points(arguments.file, arguments.columns);
  Input const input{arguments.generate ? "generated" : arguments.file, points.size()};
  if (!arguments.linking_length.empty()) {
    ClusterReport const report = cluster(points, options, arguments.linking);
    if (!arguments.labels_file.empty()) write_labels(arguments.labels_file, report.labels);
    print_clusters(input, options, arguments.linking, report, arguments.json);
    return 0;
  }

  if (options.nearest) check_nearest(static_cast<std::size_t>(*options.nearest), points.size());
  if (!options.radius && !options.nearest) options.radius = typical_radius(points, options);
  (arguments.json ? print_json : print_text)(input, options, search(points, options));
  return 0;
}

}  // namespace
}  // namespace berth::apps

int main(int argc, char** argv) {
  return berth::apps::run_program("berth-neighbors", [&] { return berth::apps::run(argc, argv); });
}
