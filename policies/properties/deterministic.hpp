#pragma once

#include <string_view>

#include <berth/core/request.hpp>

namespace berth {

/// Makes Berth combine values in an order that depends only on the work. A reduction, a scan, a
/// scatter or a histogram then gives the same bits on every run of one back end, whatever its other
/// properties are.
/// Spreading gives the same bits on every run with one tile shape and subproblem size.
struct Deterministic {
  using category = Deterministic;
  static constexpr std::string_view name = "Deterministic";

  struct AnyOrder;

  static constexpr void apply(LaunchRequest& request) {
    request.deterministic = true;
    request.any_order = false;
  }
};

/// The same, but where Deterministic gives the bits of a serial loop, this may take another fixed
/// order. So all host threads can share a histogram's large node.
struct Deterministic::AnyOrder {
  using category = Deterministic;
  static constexpr std::string_view name = "Deterministic";

  static constexpr void apply(LaunchRequest& request) {
    request.deterministic = true;
    request.any_order = true;
  }
};

}  // namespace berth
