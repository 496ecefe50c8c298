// Run-time hints: rules that steer launches by their names. See docs/run-time-hints.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace berth {

/// Takes rules as BERTH_HINTS does, such as "relax: occupancy=25; tuned", or "@FILE". They replace
/// those of an earlier call, so "" withdraws them. Those of BERTH_HINTS stay, and win where both
/// make a setting. A bad rule is left out and reported on standard error, and the others apply.
/// It returns those reports. Other threads may launch meanwhile.
std::vector<std::string> set_hints(std::string_view rules);

}  // namespace berth
