// Reads the profiles that the processes of one run wrote.
#pragma once

#include <map>
#include <string>

#include "cli/tune/results.hpp"

namespace berth::apps::tuner {

struct KernelProfile {
  double calls = 0;
  double seconds = 0;
  bool delegated = false;  ///< Whether Kokkos launched it.
};

struct RunProfile {
  int processes = 0;  ///< Those that link Berth.
  int ranks = 1;
  /// Summed over the regions and the processes, and divided by the ranks.
  std::map<KernelName, KernelProfile> kernels{};
};

/// The value of BERTH_PROFILE with which each process writes a profile into `folder`.
std::string profile_into(std::string const& folder);

/// Reads those profiles, and removes them.
RunProfile take_profiles(std::string const& folder);

}  // namespace berth::apps::tuner
