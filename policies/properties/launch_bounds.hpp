#pragma once

#include <string_view>

#include <berth/core/request.hpp>
#include <berth/policies/properties/scope.hpp>

namespace berth {
namespace detail {
struct LaunchBoundsCategory;
}

/// Compiles the kernel for blocks of at most `MaxThreads`, with so few registers that `MinBlocks`
/// of them fit a multiprocessor. Unlike other properties, each value is a kernel of its own.
template <int MaxThreads, int MinBlocks = 0>
struct LaunchBounds : detail::ForGpus {
  static_assert(MaxThreads >= 1 && MaxThreads <= 1024,
                "berth: the threads of LaunchBounds must be from 1 to 1024");
  static_assert(MinBlocks >= 0, "berth: the blocks of LaunchBounds must not be negative");

  using category = detail::LaunchBoundsCategory;
  static constexpr std::string_view name = "LaunchBounds";
  static constexpr int max_threads = MaxThreads;
  static constexpr int min_blocks = MinBlocks;

  static constexpr void apply(LaunchRequest& request) {
    request.max_block_size = MaxThreads;
    request.min_blocks = MinBlocks;
  }
};

}  // namespace berth
