#pragma once

#include <string_view>

#include <berth/core/request.hpp>
#include <berth/policies/properties/count.hpp>
#include <berth/policies/properties/scope.hpp>

namespace berth {

/// Threads per block, clamped to what the kernel can launch with.
struct BlockSize : detail::Count<BlockSize>, detail::ForGpus {
  using Count::Count;
  static constexpr std::string_view name = "BlockSize";

  static constexpr auto candidates() {
    return detail::candidates_of<detail::Setting::block_size>(
        [](int value) { return BlockSize(value); });
  }

  constexpr void apply(LaunchRequest& request) const { request.block_size = value(); }
};

}  // namespace berth
