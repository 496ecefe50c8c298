// What `berth tune` finds out about a program.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <berth/tools/tune/cache/entry.hpp>

namespace berth::apps::tuner {

/// The ways to run a program that are compared.
enum class Configuration : std::uint8_t { kokkos, defaults, tuned };

inline constexpr std::array all_configurations{Configuration::kokkos, Configuration::defaults,
                                               Configuration::tuned};

constexpr char const* name_of(Configuration configuration) {
  constexpr std::array names{"kokkos", "default", "tuned"};
  return names.at(static_cast<std::size_t>(configuration));
}

/// The seconds of each run, for the configurations that have run.
using RunTimes = std::map<Configuration, std::vector<double>>;

struct KernelName {
  std::string label;
  std::string kernel;

  friend auto operator<=>(KernelName const&, KernelName const&) = default;
};

struct KernelResult {
  double calls = 0;  ///< In one run with the defaults; under MPI, of the average rank.
  RunTimes times{};  ///< Of all those calls. It has Kokkos's only if Kokkos can launch the kernel.
};

struct Results {
  std::map<KernelName, KernelResult> kernels{};
  /// Of the whole program, without the profiler. Those at one index are from the same round.
  RunTimes program_times{};
  /// What the search chose for each kernel and size class.
  std::vector<detail::CacheEntry> tunings{};
  bool has_kokkos = false;  ///< Whether any launch can be left to Kokkos.
  int ranks = 1;
  int runs = 0;
  int search_runs = 0;
  double seconds = 0;
  std::string cache{};     ///< The file that has the tunings; empty if none were saved.
  std::string use_line{};  ///< The shell command that runs the program with them.
  std::vector<std::string> notes{};
};

/// Whether the cache's entry is for this row of a profile.
bool is_tuning_of(detail::CacheEntry const& entry, KernelName const& name);

/// The kernel's median time in a configuration, or 0 if it has none.
double seconds_in(KernelResult const& kernel, Configuration configuration);

/// The time of all kernels together, with the defaults.
double kernel_seconds(Results const& results);

}  // namespace berth::apps::tuner
