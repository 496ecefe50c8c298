#pragma once

#include <string_view>

#include <berth/core/request.hpp>

namespace berth {

/// Lets Berth learn the settings that the policy leaves open, from the program's own launches or
/// from the tuning cache. The functor still runs once for each call, and no launch waits.
struct Tuned {
  using category = Tuned;
  static constexpr std::string_view name = "Tuned";

  static constexpr void apply(LaunchRequest& request) { request.learning = detail::Learning::all; }
};

}  // namespace berth
