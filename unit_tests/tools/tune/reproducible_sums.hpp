#pragma once

#include <string_view>

#include <berth/core/request.hpp>

namespace berth::test {

/// A user's property that asks for a fixed order, here only of reductions.
struct ReproducibleSums {
  using category = ReproducibleSums;
  static constexpr std::string_view name = "ReproducibleSums";

  static void apply(LaunchRequest& request) {
    if (request.pattern == Pattern::reduce) request.deterministic = true;
  }
};

}  // namespace berth::test
