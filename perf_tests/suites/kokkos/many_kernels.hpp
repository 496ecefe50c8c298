#pragma once

#include "harness/harness.hpp"

namespace berth::bench {

/// The cases `many/...` of the suite `kokkos`. Kokkos must have been started.
void time_many_kernels(Harness& harness);

}  // namespace berth::bench
