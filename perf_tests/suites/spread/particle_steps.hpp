#pragma once

#include "harness/harness.hpp"

namespace berth::bench {

/// The spread suite's cases `pic/...`, `pic-deposit/...`, `pic-gather/...` and `pme/...`.
void run_particle_steps(Harness& harness);

}  // namespace berth::bench
