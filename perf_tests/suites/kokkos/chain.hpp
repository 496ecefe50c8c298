#pragma once

#include "harness/harness.hpp"

namespace berth::bench {

/// The cases chain/<size>.
void time_chains(Harness& harness);

}  // namespace berth::bench
