// The cases of the suite `bvh` that time a search index.
#pragma once

#include "harness/harness.hpp"

namespace berth::bench {

/// `total/...`, `rebuild/...` and `clusters/...`, beside ArborX and a plain cell list.
void time_whole_steps(Harness& harness);

/// `awkward/...`: clouds with strays, flat axes or many scales, beside uniform points.
void time_awkward_clouds(Harness& harness);

}  // namespace berth::bench
