#include "cli/tune/experiment.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iostream>
#include <utility>

#include <fmt/format.h>

#include <berth/tools/measure/statistics.hpp>
#include <berth/tools/measure/stopwatch.hpp>
#include <berth/tools/tune/cache/escape.hpp>

#include "cli/tune/comparison.hpp"
#include "cli/tune/output.hpp"
#include "cli/tune/profiles.hpp"

namespace berth::apps::tuner {
namespace {

constexpr int most_search_runs = 30;
/// Twice each order of three configurations. With so many, a verdict survives one stray round.
constexpr int usual_rounds = 12;
constexpr int profile_rounds = 3;

char const* how_it_runs(Configuration configuration) {
  constexpr std::array texts{"with Kokkos's launches", "with the defaults",
                             "with the tuned settings"};
  return texts.at(static_cast<std::size_t>(configuration));
}

std::string failure_of(RunEnd const& end) {
  if (end.cause == RunEnd::Cause::needs_terminal) {
    return "tried to use the terminal, which it cannot do here,";
  }
  if (end.cause == RunEnd::Cause::killed) {
    return fmt::format("was killed by signal {} ({})", end.number, strsignal(end.number));
  }
  return fmt::format("failed with exit status {}", end.number);
}

/// Whether a tie leaves a large difference open, which more rounds could settle.
bool has_vague_tie(RunTimes const& times) {
  constexpr double precision = 0.05;
  return std::ranges::any_of(compare_configurations(times), [](ProgramComparison const& each) {
    return each.verdict == Verdict::tie && !each.speed_up.within(precision);
  });
}

}  // namespace

Variables tuned_variables(std::string const& hints, std::string const& cache) {
  return {{"BERTH_HINTS", hints.empty() ? "tuned" : "tuned; " + hints},
          {"BERTH_TUNING_CACHE", cache},
          {"BERTH_TUNING_MODE", "read-only"}};
}

Experiment::Experiment(Options const& options, std::string hints, ProgramRunner& runner,
                       detail::TemporaryFolder const& folder, Caches& caches)
    : options_(options),
      hints_(std::move(hints)),
      runner_(runner),
      folder_(folder),
      caches_(caches),
      start_(detail::steady_seconds()) {}

Results Experiment::run() && {
  if (!profile(Configuration::defaults)) {
    throw Error(fmt::format(
        "the program was stopped, since its first run took the whole budget of {:g} s; give it a "
        "shorter input, or a larger --budget",
        options_.budget_seconds));
  }
  if (fits(1)) profile(Configuration::kokkos);
  search();
  if (results_.search_runs > 0 && fits(1)) profile(Configuration::tuned);
  time_program();
  // What is left goes to more profiles, since one run's times of a kernel may be stray ones.
  for (int round = 1; round < profile_rounds && fits(configurations().size()); ++round) {
    for (Configuration const each : configurations()) profile(each);
  }
  note_what_is_missing();
  results_.seconds = elapsed();
  return std::move(results_);
}

double Experiment::elapsed() const {
  return detail::steady_seconds() - start_;
}

bool Experiment::fits(std::size_t runs) const {
  constexpr double margin = 1.1;
  double const expected = margin * static_cast<double>(runs) * detail::median_of(run_seconds_);
  return elapsed() + expected < options_.budget_seconds;
}

std::vector<Configuration> Experiment::configurations() const {
  std::vector<Configuration> all;
  if (results_.has_kokkos) all.push_back(Configuration::kokkos);
  all.push_back(Configuration::defaults);
  if (results_.search_runs > 0) all.push_back(Configuration::tuned);
  return all;
}

Variables Experiment::variables_for(Configuration configuration) const {
  bool const tuned = configuration == Configuration::tuned;
  Variables variables =
      tuned_variables(hints_, tuned ? caches_.tuned_file() : caches_.untuned_file());
  if (!tuned) variables["BERTH_HINTS"] = configuration == Configuration::kokkos ? "kokkos" : hints_;
  variables["BERTH_PROFILE"] = "0";
  return variables;
}

void Experiment::show(std::string_view step) const {
  std::cerr << fmt::format("[{:6.1f} s] {}\n", elapsed(), step);
}

void Experiment::note(std::string const& text) {
  if (std::ranges::count(results_.notes, text) == 0) results_.notes.push_back(text);
}

std::optional<double> Experiment::run_once(Variables const& variables, std::string_view how) {
  if (elapsed() >= options_.budget_seconds) return std::nullopt;
  std::string const output = folder_.file("output");
  RunEnd const end = runner_.run(variables, output, options_.budget_seconds - elapsed());
  ++results_.runs;
  if (end.cause == RunEnd::Cause::interrupted) throw Interrupted(end.number);
  if (end.cause == RunEnd::Cause::out_of_time) {
    note(fmt::format("Run {}, {}, was stopped at the end of the budget.", results_.runs, how));
    return std::nullopt;
  }
  if (end.cause != RunEnd::Cause::exited || end.number != 0) {
    std::string const last = last_output(output);
    throw Error(fmt::format("'{}' {} in run {}, {}. The tuning cache is unchanged. {}{}",
                            detail::printable(options_.command.front()), failure_of(end),
                            results_.runs, how,
                            last.empty() ? "It printed nothing." : "Its last output:", last));
  }
  run_seconds_.push_back(end.seconds);
  return end.seconds;
}

bool Experiment::profile(Configuration configuration) {
  bool const first = results_.runs == 0;
  show(fmt::format("profiling {}", how_it_runs(configuration)));
  std::string const profiles = folder_.file("profiles");
  Variables variables = variables_for(configuration);
  variables["BERTH_PROFILE"] = profile_into(profiles);
  if (!run_once(variables, how_it_runs(configuration))) return false;

  RunProfile const profile = take_profiles(profiles);
  if (first && profile.kernels.empty()) {
    std::string const program = detail::printable(options_.command.front());
    if (profile.processes > 0) {
      detail::fail("'", program, "' links Berth, but made no launch through it with this input");
    }
    detail::fail("'", program,
                 "' does not link Berth, so there is nothing to tune. If it does link it, it wrote "
                 "no profile: it must end by exit or a return from main, and be given the "
                 "variable BERTH_PROFILE");
  }
  if (first) results_.ranks = profile.ranks;
  for (auto const& [name, seen] : profile.kernels) {
    if (configuration == Configuration::kokkos) {
      if (!seen.delegated) continue;
      results_.has_kokkos = true;
    }
    KernelResult& kernel = results_.kernels[name];
    if (configuration == Configuration::defaults) kernel.calls = seen.calls;
    if (seen.seconds > 0) kernel.times[configuration].push_back(seen.seconds);
  }
  return true;
}

void Experiment::search() {
  Variables variables = variables_for(Configuration::tuned);
  variables["BERTH_TUNING_CACHE"] = caches_.search_file();
  variables["BERTH_TUNING_MODE"] = "search";
  // The other half is for timing what it finds.
  double const deadline = (elapsed() + options_.budget_seconds) / 2;
  for (bool more = fits(1); more;) {
    show(fmt::format("searching, run {}", results_.search_runs + 1));
    auto const seconds = run_once(variables, "while Berth tried other settings");
    if (!seconds) break;
    ++results_.search_runs;
    for (std::string const& warning : warnings_in_output(folder_.file("output"))) {
      note("The program printed: " + warning);
    }
    more = worth_another_run(caches_.read_search()) && results_.search_runs < most_search_runs &&
           elapsed() + *seconds < deadline;
  }
  results_.tunings = caches_.tunings();
  caches_.write_tuned_file();
}

/// Whether the last run advanced an unfinished search, for kernels that take enough time to matter.
bool Experiment::worth_another_run(std::vector<detail::CacheEntry> const& changed) const {
  constexpr double least_share = 0.01;
  double seconds = 0;
  for (auto const& each : results_.kernels) {
    auto const goes_on = [&](detail::CacheEntry const& entry) {
      return !entry.unfinished.empty() && is_tuning_of(entry, each.first);
    };
    if (std::ranges::any_of(changed, goes_on)) {
      seconds += seconds_in(each.second, Configuration::defaults);
    }
  }
  return seconds > least_share * kernel_seconds(results_);
}

void Experiment::time_program() {
  std::vector<Configuration> order = configurations();
  int rounds = options_.runs.value_or(usual_rounds);
  for (int round = 1; round <= rounds && fits(order.size()); ++round) {
    show(fmt::format("timing the whole program, round {} of {}", round, rounds));
    if (!time_round(order)) return;
    // Each configuration runs in each place equally often, so that drift favours none.
    std::ranges::next_permutation(order);
    if (!options_.runs && round == usual_rounds && has_vague_tie(results_.program_times)) {
      rounds *= 2;
    }
  }
}

/// False if the budget ended a run. Then the round does not count.
bool Experiment::time_round(std::vector<Configuration> const& order) {
  std::map<Configuration, double> round;
  for (Configuration const each : order) {
    auto const seconds = run_once(variables_for(each), how_it_runs(each));
    if (!seconds) return false;
    round[each] = *seconds;
  }
  for (auto const& [each, seconds] : round) results_.program_times[each].push_back(seconds);
  return true;
}

void Experiment::note_what_is_missing() {
  RunTimes const& times = results_.program_times;
  std::size_t const rounds = times.empty() ? 0 : times.begin()->second.size();
  auto const wanted = static_cast<std::size_t>(options_.runs.value_or(usual_rounds));
  if (results_.search_runs == 0 || rounds < wanted) {
    // The search may take half of the budget.
    double const runs = 2.0 * static_cast<double>(all_configurations.size() * (wanted + 1));
    note(fmt::format("The budget of {:g} s allowed {}. About {:.0f} s would allow all runs.",
                     options_.budget_seconds,
                     results_.search_runs == 0
                         ? "no search"
                         : fmt::format("{} of {} rounds of timed runs", rounds, wanted),
                     std::ceil(runs * detail::median_of(run_seconds_))));
  }
  if (results_.search_runs > 0 && results_.tunings.empty()) {
    note(
        "The search had nothing to compare: no kernel with an open setting runs four times "
        "or more, or the program names its own cache with set_tuning_cache.");
  }
}

}  // namespace berth::apps::tuner
