#pragma once

#include <string_view>

#include <berth/core/request.hpp>
#include <berth/policies/properties/count.hpp>
#include <berth/policies/properties/scope.hpp>

namespace berth {

/// The most points that one team spreads. A tile with more is split between teams.
struct SubproblemSize : detail::Count<SubproblemSize>, detail::ForSpreading {
  using Count::Count;
  static constexpr std::string_view name = "SubproblemSize";

  constexpr void apply(LaunchRequest& request) const { request.spread.subproblem_size = value(); }
};

}  // namespace berth
