// Ranges for the vendors' profilers: NVTX if Berth was built with its header, and ROCTX if its
// library is installed.
#pragma once

#include <cstdint>
#include <string>

namespace berth::detail::profile {

/// For a launch, which ends on its own thread, and before any that began earlier.
void push_marker(std::string const& name);
void pop_marker();

/// For a region, which need do neither.
struct Marker {
  std::uint64_t nvtx = 0;
  std::uint64_t roctx = 0;
};

Marker start_marker(std::string const& name);
void stop_marker(Marker const& marker);

}  // namespace berth::detail::profile
