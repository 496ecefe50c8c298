// What a search for the fastest way to spread one set of points tries.
#pragma once

#include <string>
#include <vector>

#include <berth/kernels/spread/choice.hpp>

namespace berth::detail::spread {

/// Problems of one class share a tuning.
std::string class_of(Problem const& problem);

/// For the settings that `learning` and the policy leave open. `usual` is the untuned decision.
std::vector<Candidates> usual_candidates(Problem const& problem, Decision const& usual,
                                         extend::Learning learning);

}  // namespace berth::detail::spread
