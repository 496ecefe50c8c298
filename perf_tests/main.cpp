// `berth-bench`: runs a suite and reports it, or compares two reports.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>

#include <berth/kernels/neighbors/geometry.hpp>
#include <berth/tools/profile/output_file.hpp>

#include "common/options.hpp"
#include "common/program.hpp"
#include "harness/environment.hpp"
#include "harness/interruption.hpp"
#include "reports/compare.hpp"

namespace berth::bench {
namespace {

std::map<std::string, void (*)(Harness&)> all_suites() {
  std::map<std::string, void (*)(Harness&)> suites{
      {"launch", run_launch_suite},     {"bvh", run_bvh_suite},
      {"patterns", run_patterns_suite}, {"spread", run_spread_suite},
      {"scatter", run_scatter_suite},   {"histogram", run_histogram_suite},
      {"profiler", run_profiler_suite}};
#if BERTH_BENCH_GEMM
  suites["gemm"] = run_gemm_suite;
#endif
#if BERTH_BENCH_KOKKOS
  suites["kokkos"] = run_kokkos_suite;
#endif
#if BERTH_BENCH_TUNING
  suites["tuning"] = run_tuning_suite;
#endif
  return suites;
}

using ReportWriter = void (*)(std::ostream&, Report const&);

std::string text_of(ReportWriter writer, Report const& report) {
  std::ostringstream text;
  writer(text, report);
  return text.str();
}

/// An option that sends the results in one format to a file, or to standard output.
class Output {
 public:
  Output(CLI::App& app, std::string const& flag, std::string const& format)
      : option_(app.add_option(flag, file_,
                               "Write " + format + " to FILE, or with none to standard output")
                    ->expected(0, 1)
                    ->type_name("[FILE]")) {}
  Output(Output const&) = delete;
  Output& operator=(Output const&) = delete;
  ~Output() = default;

  [[nodiscard]] bool to_file() const { return !file_.empty() && file_ != "-"; }
  [[nodiscard]] bool printed() const { return option_->count() > 0 && !to_file(); }

  [[nodiscard]] bool is(std::string const& path) const {
    std::error_code missing;
    return to_file() && std::filesystem::equivalent(file_, path, missing);
  }

  [[nodiscard]] std::string const& file() const { return file_; }

  /// Found out before the run, not after it; appending leaves an earlier result whole until then.
  void check() const {
    if (to_file() && !std::ofstream(file_, std::ios::app)) throw Error("cannot write to " + file_);
  }

  template <class Results>
  void write(void (*writer)(std::ostream&, Results const&), Results const& results) const {
    if (printed()) writer(std::cout, results);
    if (!to_file()) return;
    std::ofstream out(file_, std::ios::binary);
    writer(out, results);
    if (!out.flush()) throw Error("cannot write to " + file_);
  }

  /// Replaces the file whole or not at all, so that it holds a report however the run ends. A pipe
  /// or a device gets only the final one. A failure does not stop the run.
  void save_partial(ReportWriter writer, Report const& report) {
    std::error_code missing;
    if (!to_file() || !saves_partial_ || !std::filesystem::is_regular_file(file_, missing) ||
        is("/dev/stdout") || is("/dev/stderr")) {
      return;
    }
    try {
      detail::profile::write_output(
          file_, [&](detail::profile::Sink sink) { sink(text_of(writer, report)); });
    } catch (Error const& error) {
      std::cerr << "berth-bench: the partial report " << file_ << ' ' << error.what() << '\n';
      saves_partial_ = false;
    }
  }

 private:
  std::string file_;
  CLI::Option* option_;
  bool saves_partial_ = true;
};

void add_options(CLI::App& app, Options& options) {
  apps::add_space(app, options.space);
  app.add_option("--filter", options.filter, "Run only the cases whose name contains this text");
  apps::add_integer(app, "--points", options.points,
                    "Points of the bvh suite (default: 10 million on a GPU, 200,000 on the host), "
                    "or of the spread suite's usual case (2^24 on a GPU, 2^18 on the host), "
                    "or particles of the scatter suite (2^24 on a GPU, up to 2^22 on the host), "
                    "or rows of the histogram suite (1 million)",
                    std::int64_t{100}, static_cast<std::int64_t>(max_points));
  app.add_flag("!--no-variants", options.variants, "Leave out the berth/<variant> rows");
  auto const set_cache = [&](std::string const& state) {
    options.cache = state == "cold" ? CacheState::cold : CacheState::warm;
  };
  app.add_option_function<std::string>("--cache", set_cache,
                                       "cold overwrites the last-level cache before each run")
      ->transform(CLI::IsMember({"warm", "cold"}, CLI::ignore_case))
      ->default_str("warm");
  auto* const precision =
      apps::add_real(app, "--precision", options.precision,
                     "Stop sampling once the interval is within this share of the median", 1e-6,
                     0.5)
          ->type_name("SHARE");
  auto* const budget =
      apps::add_real(app, "--budget", options.budget_seconds,
                     "Stop sampling a case after this long (histogram, scatter: 1.5)", 1e-3, 86'400)
          ->type_name("SECONDS");
  apps::add_integer(app, "--repeats", options.repeats, "Take exactly this many samples of each row",
                    1, 10'000)
      ->excludes(precision, budget);
}

int run_suite(int argc, char const* const* argv) {
  CLI::App app("Times Berth beside its peers. Each result is checked before it is timed.",
               "berth-bench");
  auto const suites = all_suites();
  Options options;
  std::string suite;
  app.add_option("suite", suite, "What to time")->required()->check(CLI::IsMember(suites));
  Output json(app, "--json", "JSON");
  Output csv(app, "--csv", "CSV");
  add_options(app, options);
  app.footer("berth-bench compare A B compares two result files; it has its own --help.");
  app.callback([&] {
    if (json.printed() && csv.printed()) {
      throw CLI::ValidationError("--json and --csv cannot both go to standard output");
    }
  });
  if (auto const status = apps::parse(app, argc, argv)) return *status;
  // These have many cases, and rows that are slow.
  if ((suite == "histogram" || suite == "scatter") && app.count("--budget") == 0)
    options.budget_seconds = 1.5;
  json.check();
  csv.check();
  if (csv.is(json.file())) throw Error("--json and --csv name the same file");

  Harness harness = make_harness(suite, options);
  ReportWriter printed = write_table;
  if (json.printed()) printed = write_json;
  if (csv.printed()) printed = write_csv;
  harness.run(suites.at(suite), [&](Report const& so_far) {
    print_if_interrupted(text_of(printed, so_far));
    json.save_partial(write_json, so_far);
    csv.save_partial(write_csv, so_far);
  });
  print_if_interrupted({});
  Report const& report = harness.report();
  if (report.rows.empty()) throw Error("no case of this suite contains '" + options.filter + "'");

  if (!json.printed() && !csv.printed()) write_table(std::cout, report);
  json.write(write_json, report);
  csv.write(write_csv, report);
  auto const broken = [](Row const& row) { return !row.ok() && row.status != "unsupported"; };
  return std::ranges::any_of(report.rows, broken) ? 1 : 0;
}

int run_compare(int argc, char const* const* argv) {
  CLI::App app("Says of each row whether B is faster than A, is slower, or that it cannot tell.",
               "berth-bench compare");
  std::string a;
  std::string b;
  Allowance allowance;
  app.add_option("A", a, "The JSON of the run to compare with")->required();
  app.add_option("B", b, "The JSON of the other run")->required();
  Output json(app, "--json", "JSON");
  apps::add_real(app, "--threshold", allowance.threshold,
                 "The share by which two runs of the same code may differ", 0, 1)
      ->type_name("SHARE");
  apps::add_real(app, "--slack", allowance.slack_seconds,
                 "What they may differ by beyond that, up to half of a time", 0, 1)
      ->type_name("SECONDS");
  if (auto const status = apps::parse(app, argc, argv)) return *status;
  if (json.is(a) || json.is(b)) throw Error("--json would overwrite " + json.file());

  SavedReport before = read_report(a);
  Comparison const comparison = compare_reports(std::move(before), read_report(b), allowance);
  if (!json.printed()) write_table(std::cout, comparison);
  json.write(write_json, comparison);
  return 0;
}

int run(int argc, char const* const* argv) {
  bool const compares = argc > 1 && std::string_view(argv[1]) == "compare";
  return compares ? run_compare(argc - 1, argv + 1) : run_suite(argc, argv);
}

}  // namespace
}  // namespace berth::bench

int main(int argc, char** argv) {
  return berth::apps::run_program("berth-bench", [&] { return berth::bench::run(argc, argv); });
}
