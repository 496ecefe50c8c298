// Turns a request into a plan for host threads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <berth/core/planner/planner.hpp>

namespace berth::detail {

/// The most scratch memory that a team can have on the host.
inline constexpr int max_host_scratch = 1 << 20;

constexpr SettingOutcome host_verdict(LaunchPlan const& plan, Setting setting) {
  if (setting == Setting::schedule) {
    if (plan.request.chunk > 0 && tile_is_fixed(plan.request)) {
      return {Status::clamped, "Deterministic fixes the chunk"};
    }
    return {Status::honoured,
            plan.chunk > 0 ? "a free thread takes the next chunk" : "each thread has its share"};
  }
  if (setting != Setting::thread_count) return {Status::ignored, "it applies to GPUs only"};
  if (plan.threads == plan.request.thread_count) return {Status::honoured, "that many threads run"};
  return {Status::clamped, "the execution space has no more threads"};
}

/// Where the next partial result begins. A tile's is written only once, so those lie close.
constexpr std::int64_t partial_spacing(LaunchPlan const& plan) {
  std::int64_t const bytes = plan.request.value_bytes;
  if (plan.request.pattern == Pattern::scan) {
    return round_up<std::int64_t>(bytes + 8, cache_line);  // With a tile's number.
  }
  return plan.tile > 0 && !plan.request.array ? bytes : round_up<std::int64_t>(bytes, cache_line);
}

constexpr void split_pattern(LaunchPlan& plan) {
  LaunchRequest const& request = plan.request;
  constexpr int fixed_tiles = 256;
  plan.partials = plan.threads;
  if (request.pattern == Pattern::reduce && request.deterministic) {
    plan.tile = fixed_tile(request, fixed_tiles, 1);
    plan.partials = std::max<std::int64_t>(divide_up(request.items, plan.tile), 1);
  } else if (request.pattern == Pattern::scan && (request.deterministic || plan.threads > 1)) {
    // A tile is read twice, so it must stay in a core's own cache.
    constexpr std::int64_t tile_bytes = std::int64_t{128} << 10;
    std::int64_t const tiles = request.deterministic ? fixed_tiles / 4 : plan.threads;
    plan.tile = std::clamp<std::int64_t>(divide_up(request.items, tiles), 1,
                                         tile_bytes / std::max(request.value_bytes, 4));
    if (request.chunk > 0 && plan.chunk > 0 && !request.deterministic) plan.tile = request.chunk;
  }
  if (plan.chunk > 0 && plan.tile > 0) {
    plan.chunk = static_cast<int>(std::min<std::int64_t>(plan.tile, max_chunk));
  }
  plan.temporary_bytes = plan.partials * partial_spacing(plan);
}

/// How items are dealt to threads. A plain loop needs no more of a plan than this.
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

constexpr LaunchPlan plan_host_launch(std::string_view space, int max_threads,
                                      LaunchRequest const& request) {
  HostShare const share = share_on_host(max_threads, request);
  LaunchPlan plan{.chunk = share.chunk,
                  .threads = share.threads,
                  .device = space,
                  .kernel = {.registers = 0},
                  .request = request};
  if (request.teams) {
    plan.team_size = std::max(request.team_size, 1);
    auto const scratch = scratch_bytes(request, plan.team_size);
    if (scratch > max_host_scratch) {
      fail(scratch, " bytes of scratch memory per team exceed the maximum of ", max_host_scratch,
           " on ", space);
    }
    plan.dynamic_shared = static_cast<int>(scratch);
  }
  if (request.pattern != Pattern::loop) split_pattern(plan);
  report_settings(plan, [&](Setting setting) { return host_verdict(plan, setting); });
  return plan;
}

}  // namespace berth::detail
