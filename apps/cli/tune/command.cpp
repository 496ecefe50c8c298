#include "cli/tune/command.hpp"

#include <cstddef>
#include <cstring>
#include <filesystem>
#include <iostream>

#include <fmt/format.h>

#include <berth/tools/profile/settings.hpp>
#include <berth/tools/tune/cache/escape.hpp>
#include <berth/tools/tune/cache/file.hpp>
#include <berth/tools/tune/cache/tuning_cache.hpp>

#include "cli/tune/comparison.hpp"
#include "cli/tune/experiment.hpp"
#include "cli/tune/report.hpp"

namespace berth::apps::tuner {
namespace {

std::string cache_to_save(Options const& options) {
  if (options.cache && options.cache->empty()) throw Error("--cache needs the name of a file");
  TuningCache const own = tuning_cache();
  bool const is_guarded = own.mode == CacheMode::off || own.mode == CacheMode::read_only;
  if (!options.cache && !own.path.empty() && is_guarded) {
    detail::fail("BERTH_TUNING_MODE forbids writing ", detail::printable(own.path),
                 "; name that file or another with --cache");
  }
  std::string const usual = own.path.empty() ? "berth-tunings.json" : own.path;
  std::string path = std::filesystem::absolute(options.cache.value_or(usual));
  detail::read_cache_file(path);  // Any trouble with it is reported before the first run.
  return path;
}

void announce(Options const& options, std::string const& hints) {
  std::cerr << fmt::format(
      "berth tune will run this program several times, often dozens, for up to {:g} s (--budget):\n"
      "  {}\n"
      "Each run writes the program's files again. Its output is shown only if it fails.\n",
      options.budget_seconds, detail::printable(shell_line({}, options.command)));
  if (!hints.empty()) {
    std::cerr << "All runs but those with Kokkos's launches keep your hints: "
              << detail::printable(hints) << '\n';
  }
}

std::string line_to_use(Options const& options, std::string const& hints,
                        std::string const& cache) {
  Variables variables = tuned_variables(hints, cache);
  constexpr char const* version = "BERTH_TUNING_VERSION";
  if (std::string const own = variable_or_empty(version); !own.empty()) variables[version] = own;
  return shell_line(variables, options.command);
}

void warn_if_tuned_loses(Results& results) {
  for (ProgramComparison const& each : compare_configurations(results.program_times)) {
    if (each.subject == Configuration::tuned && each.baseline == Configuration::defaults &&
        each.verdict == Verdict::slower) {
      results.notes.emplace_back("The program is faster without the tunings: run it as it is.");
    }
  }
}

int report_interruption(int signal, Caches const& caches, std::string const& cache) {
  constexpr int status_of_signals = 128;
  std::size_t const saved = caches.save_finished();
  std::cerr << fmt::format(
      "berth: interrupted by signal {} ({}), and the program is stopped. {}\n", signal,
      strsignal(signal),
      saved == 0 ? "The tuning cache is unchanged."
                 : fmt::format("{} keeps what it had, and has gained {} finished tuning{}.",
                               detail::printable(cache), saved, saved == 1 ? "" : "s"));
  return status_of_signals + signal;
}

}  // namespace

int tune_program(Options const& options, bool json) {
  if (is_one_of_several_ranks()) {
    // If the others failed too, the launcher might kill rank 0 before it has said why.
    if (detail::profile::mpi_rank() != 0) return 0;
    throw Error(
        "tune was started on several ranks, but it must start the whole job itself, many times. "
        "Put it first, as in: berth tune -- mpirun -n 4 PROGRAM");
  }
  std::string const hints = own_hints();
  std::string const cache = cache_to_save(options);

  Results results;
  std::string save_error;
  {
    // The runner is made first, so that no signal can leave the folder behind.
    ProgramRunner runner(options.command);
    detail::TemporaryFolder const folder = make_work_folder(cache);
    Caches caches(cache, folder);
    announce(options, hints);
    try {
      results = Experiment(options, hints, runner, folder, caches).run();
    } catch (Interrupted const& interrupted) {
      return report_interruption(interrupted.signal, caches, cache);
    }
    try {
      if (caches.save()) results.cache = cache;
    } catch (Error const& error) {
      save_error = error.what();  // The report is still worth having.
    }
  }
  results.use_line = line_to_use(options, hints, cache);
  warn_if_tuned_loses(results);
  if (json) {
    print_json(std::cout, results, options.command);
  } else {
    print_table(std::cout, results);
  }
  std::cout.flush();
  if (!save_error.empty()) detail::fail("the tunings were not saved: ", save_error);
  return 0;
}

}  // namespace berth::apps::tuner
