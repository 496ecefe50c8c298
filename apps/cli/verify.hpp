// Holds the residency model against a GPU that is present.
#pragma once

#include <vector>

#include <berth/backends/gpu/launcher.hpp>

namespace berth::apps {

struct Verification {
  int launches = 0;
  std::vector<MeasuredOccupancy> misses;
};

/// Probes kernels from light to register-bound at every percent, over ranges and over teams with
/// scratch memory.
Verification verify_device(int device);

}  // namespace berth::apps
