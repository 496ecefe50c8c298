// Decides which runs a program gets within the time budget, and makes them.
#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/tune/caches.hpp"
#include "cli/tune/command.hpp"
#include "cli/tune/process.hpp"
#include "cli/tune/results.hpp"

namespace berth::apps::tuner {

struct Interrupted : std::exception {
  explicit Interrupted(int its_signal) : signal(its_signal) {}

  int signal;
};

/// The variables with which a program takes the tunings of `cache`, and leaves that file as it is.
/// `hints` are the user's own.
Variables tuned_variables(std::string const& hints, std::string const& cache);

/// It shows its progress on standard error.
class Experiment {
 public:
  /// `hints` are the user's own.
  Experiment(Options const& options, std::string hints, ProgramRunner& runner,
             detail::TemporaryFolder const& folder, Caches& caches);

  /// Throws Interrupted, or an Error if a run fails.
  Results run() &&;

 private:
  [[nodiscard]] double elapsed() const;
  /// Whether so many more runs can be expected to end within the budget.
  [[nodiscard]] bool fits(std::size_t runs) const;
  [[nodiscard]] std::vector<Configuration> configurations() const;
  [[nodiscard]] Variables variables_for(Configuration configuration) const;
  void show(std::string_view step) const;
  void note(std::string const& text);

  /// Returns the run's seconds, or nothing if the budget ended it. `how` completes "it ran ...".
  std::optional<double> run_once(Variables const& variables, std::string_view how);
  /// False if the budget ended the run.
  bool profile(Configuration configuration);
  void search();
  [[nodiscard]] bool worth_another_run(std::vector<detail::CacheEntry> const& changed) const;
  void time_program();
  bool time_round(std::vector<Configuration> const& order);
  void note_what_is_missing();

  Options const& options_;
  std::string hints_;
  ProgramRunner& runner_;
  detail::TemporaryFolder const& folder_;
  Caches& caches_;
  double start_;
  std::vector<double> run_seconds_;  ///< Of every run so far.
  Results results_;
};

}  // namespace berth::apps::tuner
