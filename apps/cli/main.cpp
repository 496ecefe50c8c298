// `berth`: lists devices, plans a launch from flags, inspects compiled kernels, tunes a program,
// and looks after tuning caches.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include <berth/core/device/known_devices.hpp>
#include <berth/core/planner/planner.hpp>

#include "cli/cache.hpp"
#include "cli/devices.hpp"
#include "cli/inspect/command.hpp"
#include "cli/tune/command.hpp"
#include "common/options.hpp"
#include "common/program.hpp"

namespace berth::apps {
namespace {

struct PlanOptions {
  std::string device;
  KernelFacts kernel;
  LaunchRequest request{.items = 100'000'000};
  bool dynamic = false;
  int reduce_bytes = 0;
  int scan_bytes = 0;
};

void add_plan_options(CLI::App& plan, PlanOptions& options) {
  constexpr int any = std::numeric_limits<int>::max();
  LaunchRequest& request = options.request;
  plan.add_option(
      "--device", options.device,
      "A known device, such as h200 or mi300x, or a present GPU's number (default: GPU 0)");
  add_integer(plan, "--registers", options.kernel.registers,
              "The kernel's registers per thread; on AMD, VGPRs and AGPRs", 0, 512)
      ->capture_default_str();
  add_integer(plan, "--scalar-registers", options.kernel.scalar_registers,
              "The kernel's SGPRs per warp, on AMD", 0, detail::max_scalar_registers);
  add_integer(plan, "--occupancy", request.occupancy_percent, "The percent asked for", 0, 100);
  add_integer(plan, "--items", request.items, "Indices, or teams", std::int64_t{0},
              std::numeric_limits<std::int64_t>::max())
      ->capture_default_str();
  add_integer(plan, "--block-size,--block", request.block_size,
              "Threads per block; 0 lets Berth choose", 0, any);
  add_integer(plan, "--static-shared", options.kernel.static_shared, "Bytes per block", 0, any);
  add_integer(plan, "--dynamic-shared,--scratch", request.dynamic_shared, "Bytes per block", 0,
              any);
  add_integer(plan, "--items-per-thread", request.items_per_thread, "0 lets Berth choose", 0, any);
  plan.add_flag("--dynamic", options.dynamic, "Plan a dynamic schedule");
  add_integer(plan, "--chunk", request.chunk, "Items per ticket; implies --dynamic", 1, any);
  add_integer(plan, "--launch-bounds", request.max_block_size, "The most threads per block", 1,
              1024);
  plan.add_flag("--teams", request.teams, "Plan a team policy, by default with AUTO");
  add_integer(plan, "--team-size", request.team_size, "Implies --teams", 1, 1024);
  add_integer(plan, "--vector-length", request.vector_length, "Implies --teams", 1, 64);
  add_integer(plan, "--thread-scratch", request.shared_per_member,
              "Bytes per member; implies --teams", 0, any);
  auto* const reduce = add_integer(plan, "--reduce", options.reduce_bytes,
                                   "Plan a reduction of values of so many bytes", 1, any);
  add_integer(plan, "--scan", options.scan_bytes, "Plan a scan of values of so many bytes", 1, any)
      ->excludes(reduce);
  plan.add_flag("--deterministic", request.deterministic, "Plan with Deterministic");
}

DeviceFacts find_device(std::string const& name) {
  if (name.find_first_not_of("0123456789") != std::string::npos) return known_device(name);
  auto const gpus = present_gpus();
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    if (name.empty() || name == std::to_string(i)) return gpus[i];
  }
  throw Error((name.empty() ? "no GPU is present" : "there is no GPU " + name) +
              "; name one that `berth devices` lists, as in --device h200");
}

void print_plan(PlanOptions const& options, bool json) {
  LaunchRequest request = options.request;
  if (options.dynamic || request.chunk > 0) request.schedule = ScheduleKind::dynamic;
  request.teams |=
      request.team_size > 0 || request.vector_length > 1 || request.shared_per_member > 0;
  request.collectives = request.teams;
  if (options.reduce_bytes > 0) request.pattern = Pattern::reduce;
  if (options.scan_bytes > 0) request.pattern = Pattern::scan;
  request.value_bytes = options.reduce_bytes + options.scan_bytes;
  LaunchPlan const plan = plan_launch(find_device(options.device), options.kernel, request);
  if (json) {
    write_json(std::cout, apps::to_json(plan));
  } else {
    std::cout << plan;
  }
}

/// An empty text counts as given, so that an unset variable in `--label "$x"` does not select all.
void add_text(CLI::App& app, char const* name, std::optional<std::string>& text, char const* help) {
  app.add_option_function<std::string>(
      name, [&text](std::string const& value) { text = value; }, help);
}

CLI::App& add_cache_commands(CLI::App& app, CacheOptions& options, bool& json) {
  CLI::App& cache = *app.add_subcommand("cache", "Show, merge or clear tuning caches");
  cache.require_subcommand(1);
  CLI::App& show = *cache.add_subcommand("show", "List the tunings of a cache");
  CLI::App& merge = *cache.add_subcommand("merge", "Add the tunings of other caches to a cache");
  CLI::App& clear = *cache.add_subcommand("clear", "Remove the tunings of a cache");
  constexpr char const* file_help = "The cache (default: BERTH_TUNING_CACHE)";
  for (CLI::App* const each : {&show, &clear}) {
    add_text(*each, "file", options.file, file_help);
    add_text(*each, "--label", options.label, "Only those with this label");
    add_text(*each, "--device", options.device, "Only those of this device");
    add_text(*each, "--tuning-version", options.version, "Only those of this version or build ID");
  }
  merge.add_option("sources", options.sources, "The caches to read; the later tuning wins")
      ->required();
  add_text(merge, "--into,-o", options.file, file_help);
  for (CLI::App* const each : {&show, &merge, &clear}) each->add_flag("--json", json, "Print JSON");
  return cache;
}

CLI::App& add_inspect_command(CLI::App& app, inspector::Options& options,
                              std::optional<std::string>& device) {
  constexpr int any = std::numeric_limits<int>::max();
  CLI::App& inspect = *app.add_subcommand(
      "inspect", "List the kernels of CUDA and HIP binaries, with their registers and occupancy");
  inspect.footer(
      "The exit status is 1 if a kernel fails a limit or is worse than in the baseline.");
  inspect
      .add_option("files", options.files, "Executables, libraries, object files or code objects")
      ->required();
  add_text(inspect, "--device", device,
           "A known device, such as h100, or a present GPU's number (default: every architecture "
           "of the file, each on its known device)");
  add_integer(inspect, "--block-size,--block", options.block_size,
              "Threads per block (default: the best that each kernel allows)", 1, 1024);
  add_integer(inspect, "--dynamic-shared", options.dynamic_shared, "Bytes per block", 0, any);
  inspect
      .add_option("--kernel", options.kernels,
                  "Only those whose name or symbol matches; repeatable")
      ->allow_extra_args(false)
      ->type_name("GLOB");
  inspect.add_option("--exclude", options.excluded, "Not those that match; repeatable")
      ->allow_extra_args(false)
      ->type_name("GLOB");
  inspect.add_option("--sort", options.sort, "By name, or with the worst first")
      ->check(CLI::IsMember({"name", "registers", "spills", "occupancy"}))
      ->capture_default_str();
  add_real(inspect, "--min-occupancy", options.min_occupancy, "Fail if a kernel's is lower", 0, 100)
      ->type_name("PERCENT");
  add_integer(inspect, "--max-spills", options.max_spills,
              "Fail if a kernel has more spilled registers (AMD) or bytes of local memory (NVIDIA)",
              0, any);
  add_integer(inspect, "--max-local-memory", options.max_local_memory,
              "Fail if a kernel has more bytes of local memory, which AMD calls scratch", 0, any);
  add_text(inspect, "--baseline", options.baseline,
           "Fail if a kernel is worse than in this file, which an earlier --json printed");
  return inspect;
}

CLI::App& add_tune_command(CLI::App& app, tuner::Options& options) {
  CLI::App& tune = *app.add_subcommand(
      "tune", "Run a program several times, to tune it and to show what Berth gains for it");
  tune.footer("The program comes last: berth tune [OPTIONS] -- PROGRAM [ARG...]");
  add_real(tune, "--budget", options.budget_seconds, "The most seconds for all runs together", 0.01,
           1e7)
      ->type_name("SECONDS");
  add_integer(tune, "--runs", options.runs,
              "Timed runs of each kind (default: 12, or 24 if their times vary much)", 1, 1000);
  add_text(tune, "--cache", options.cache,
           "Where to save the tunings (default: BERTH_TUNING_CACHE, or berth-tunings.json)");
  tune.parse_complete_callback([&options, &tune] {
    if (!options.command.empty() || tune.get_help_ptr()->count() > 0) return;
    throw CLI::ValidationError("Name the program after two dashes: berth tune -- PROGRAM [ARG...]");
  });
  return tune;
}

/// For `tune`, moves the words after "--" into `command`, where CLI11 cannot take them for options
/// or lists. Returns the number of words that are left.
int split_off_command(std::span<char const* const> words, std::vector<std::string>& command) {
  auto const subcommand = std::ranges::find_if(
      words.subspan(1), [](std::string_view word) { return !word.starts_with('-'); });
  auto const dashes = std::ranges::find(subcommand, words.end(), std::string_view("--"));
  if (dashes == words.end() || *subcommand != std::string_view("tune")) {
    return static_cast<int>(words.size());
  }
  command.assign(dashes + 1, words.end());
  return static_cast<int>(dashes - words.begin());
}

int run(int argc, char const* const* argv) {
  CLI::App app(
      "Lists devices, shows how Berth would launch a kernel, inspects compiled kernels, tunes "
      "programs, and looks after "
      "tuning caches.",
      "berth");
  app.require_subcommand(1)->fallthrough();
  bool json = false;
  bool verify = false;
  PlanOptions options;

  CLI::App& devices = *app.add_subcommand("devices", "List the present and the known devices");
  devices.add_flag("--verify", verify, "Hold the residency model against each present GPU");
  CLI::App& plan = *app.add_subcommand("plan", "Plan a launch, with or without a GPU");
  add_plan_options(plan, options);
  tuner::Options tune_options;
  CLI::App& tune = add_tune_command(app, tune_options);
  inspector::Options inspect_options;
  std::optional<std::string> inspect_device;
  CLI::App& inspect = add_inspect_command(app, inspect_options, inspect_device);
  for (CLI::App* const each : {&app, &devices, &plan, &tune, &inspect}) {
    each->add_flag("--json", json, "Print JSON");
  }

  CacheOptions cache_options;
  CLI::App const& cache = add_cache_commands(app, cache_options, json);

  int const own_words = split_off_command({argv, argv + argc}, tune_options.command);
  if (auto const status = parse(app, own_words, argv)) return *status;
  if (tune.parsed()) {
    // BERTH_HINTS and BERTH_PROFILE are meant for the program. With the handlers of `exit`, this
    // process would report that no rule matched, and write an empty profile.
    std::_Exit(run_program("berth", [&] { return tuner::tune_program(tune_options, json); }));
  }
  if (inspect.parsed()) {
    if (inspect_device) inspect_options.device = find_device(*inspect_device);
    return inspector::inspect_files(inspect_options, json);
  }
  if (devices.parsed()) return list_devices(verify, json);
  if (plan.parsed()) print_plan(options, json);
  if (cache.got_subcommand("show")) show_cache(cache_options, json);
  if (cache.got_subcommand("merge")) merge_caches(cache_options, json);
  if (cache.got_subcommand("clear")) clear_cache(cache_options, json);
  return 0;
}

}  // namespace
}  // namespace berth::apps

int main(int argc, char** argv) {
  return berth::apps::run_program("berth", [&] { return berth::apps::run(argc, argv); });
}
