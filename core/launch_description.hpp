// A launch without its types, as the pipeline and the hooks see it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <berth/core/device/place.hpp>
#include <berth/core/identity.hpp>
#include <berth/core/properties/resolve.hpp>

namespace berth::detail {

/// What an operation says of itself.
struct OperationTraits {
  /// The names of the forms that it can run in. The first is the usual one.
  std::span<std::string_view const> variants{};
  bool tunes_variants = true;  ///< Whether the tuners may choose among them.
  /// Whether it runs by making launches of its own. They are its parts: it passes its settings on
  /// to them, and neither run-time hints nor observers treat them as launches by themselves.
  bool composite = false;
  /// Whether it is one kernel on a GPU, so that a profiler can time that alone.
  bool one_kernel = false;
  /// Whether it adds into a target, so that SpreadMethod and MemoryCap apply.
  bool scatters = false;
  /// Whether its settings can change from one launch to the next, as the online tuner needs.
  bool tunes_online = true;
};

/// Which launch it is, and where it runs.
struct LaunchContext {
  LaunchIdentity identity;
  Place place;
  OperationTraits traits{};
  /// If the policy is another library's: that library's number for the execution space instance.
  std::optional<std::uint32_t> foreign_instance{};
  bool planned_earlier = false;  ///< Whether it runs a plan that its caller has kept.
};

/// All that planning a launch takes.
struct LaunchDescription {
  LaunchContext context;
  LaunchRequest work;  ///< Without the properties.
  std::span<Hint const> properties;
  TunerSettings const* tuned;  ///< Those that the policy carries, or null.
  int box_rank;                ///< Of a box that has no tile of its own; else 0.
  Planner planner;
};

}  // namespace berth::detail
