#pragma once

#include <string_view>

#include <berth/core/request.hpp>
#include <berth/policies/properties/count.hpp>
#include <berth/policies/properties/scope.hpp>

namespace berth {

/// Host threads to run on, clamped to what the execution space has.
struct ThreadCount : detail::Count<ThreadCount>, detail::ForHosts {
  using Count::Count;
  static constexpr std::string_view name = "ThreadCount";

  constexpr void apply(LaunchRequest& request) const { request.thread_count = value(); }
};

}  // namespace berth
