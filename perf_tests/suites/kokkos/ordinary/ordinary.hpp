#pragma once

#include "harness/harness.hpp"

namespace berth::bench {

/// The cases ordinary/<kind>/<kernel>.
void time_ordinary_kernels(Harness& harness);

}  // namespace berth::bench
