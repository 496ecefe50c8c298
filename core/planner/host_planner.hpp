// Turns a request into a plan for host threads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <berth/core/planner/grid.hpp>

namespace berth::detail {

/// The most scratch memory that a team can have on the host.
inline constexpr int max_host_scratch = 1 << 20;

/// Where the next partial result begins. A tile's is written only once, so those lie close.
constexpr std::int64_t partial_spacing(LaunchPlan const& plan) {
  std::int64_t const bytes = plan.request.value_bytes;
  if (plan.request.pattern == Pattern::scan) {
    return round_up<std::int64_t>(bytes + 8, cache_line);  // With a tile's number.
  }
  return plan.tile > 0 && !plan.request.array ? bytes : round_up<std::int64_t>(bytes, cache_line);
}

/// How threads share the items. A plain loop needs no more of a plan than this.
struct HostShare {
  int threads;
  int chunk;  ///< 0 with a static schedule.
};

constexpr HostShare share_on_host(int max_threads, LaunchRequest const& request) {
  validate(request);
  int const threads =
      request.thread_count > 0 ? std::min(request.thread_count, max_threads) : max_threads;
  if (request.schedule != ScheduleKind::dynamic) return {threads, 0};
  if (request.chunk > 0) return {threads, request.chunk};
  // Enough chunks to even out the load, and few enough that threads seldom queue for one.
  constexpr std::int64_t chunks_per_thread = 32;
  auto const even = request.items / (chunks_per_thread * threads);
  return {threads, static_cast<int>(std::clamp<std::int64_t>(even, 1, max_chunk))};
}

LaunchPlan plan_host_launch(std::string_view space, int max_threads, LaunchRequest const& request);

}  // namespace berth::detail
