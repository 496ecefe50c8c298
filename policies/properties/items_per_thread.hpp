#pragma once

#include <string_view>

#include <berth/core/request.hpp>
#include <berth/policies/properties/count.hpp>
#include <berth/policies/properties/scope.hpp>

namespace berth {

/// Items that a GPU thread takes at a time. With a team policy: teams that a block takes.
struct ItemsPerThread : detail::Count<ItemsPerThread>, detail::ForGpus {
  using Count::Count;
  static constexpr std::string_view name = "ItemsPerThread";

  static constexpr auto candidates() {
    return detail::candidates_of<detail::Setting::items_per_thread>(
        [](int value) { return ItemsPerThread(value); });
  }

  constexpr void apply(LaunchRequest& request) const { request.items_per_thread = value(); }
};

}  // namespace berth
