// From an execution space to its Place.
#pragma once

#include <berth/backends/gpu/launcher.hpp>
#include <berth/core/device/place.hpp>
#include <berth/core/properties/concepts.hpp>

namespace berth::detail {

/// Whether the space watches its own launches, so that none may skip the hooks.
template <class Space>
inline constexpr bool observes_itself = requires(Space const& space) { space.observer(); };

template <ExecutionSpace Space>
Place place_of(Space const& space) {
  if constexpr (requires { typename Space::dispatch; }) {
    return space.place();
  } else if constexpr (requires { Space::launcher(); }) {
    return {Space::name(), 0, &space.facts(), &Space::launcher(), space.queue()};
  } else if constexpr (observes_itself<Space>) {
    return {Space::name(), 0, &space.facts(), nullptr, {}, space.observer()};
  } else if constexpr (Space::is_gpu) {
    return {Space::name(), 0, &space.facts()};
  } else {
    return {Space::name(), space.concurrency()};
  }
}

}  // namespace berth::detail
