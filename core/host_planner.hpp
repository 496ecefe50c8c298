// Turns a request into a plan for host threads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <berth/core/planner.hpp>

namespace berth::detail {

/// The most scratch memory that a team can have on the host.
inline constexpr int max_host_scratch = 1 << 20;

constexpr Verdict host_verdict(LaunchPlan const& plan, Setting setting) {
  if (setting == Setting::schedule) {
    return {Status::honoured,
            plan.chunk > 0 ? "a free thread takes the next chunk" : "each thread has its share"};
  }
  if (setting != Setting::thread_count) return {Status::ignored, "it applies to GPUs only"};
  if (plan.threads == plan.request.thread_count) return {Status::honoured, "that many threads run"};
  return {Status::clamped, "the execution space has no more threads"};
}

constexpr LaunchPlan plan_host_launch(std::string_view space, int max_threads,
                                      LaunchRequest const& request) {
  validate(request);
  LaunchPlan plan{.device = space, .kernel = {.registers = 0}, .request = request};
  plan.threads =
      request.thread_count > 0 ? std::min(request.thread_count, max_threads) : max_threads;
  if (request.teams) {
    plan.team_size = std::max(request.team_size, 1);
    auto const scratch = scratch_bytes(request, plan.team_size);
    if (scratch > max_host_scratch) {
      fail(scratch, " bytes of scratch memory per team exceed the maximum of ", max_host_scratch,
           " on ", space);
    }
    plan.dynamic_shared = static_cast<int>(scratch);
  }
  if (request.schedule == ScheduleKind::dynamic) {
    // Enough chunks to even out the load, and few enough that threads seldom queue for one.
    constexpr std::int64_t chunks_per_thread = 32;
    auto const even = request.items / (chunks_per_thread * plan.threads);
    plan.chunk = request.chunk > 0 ? request.chunk
                                   : static_cast<int>(std::clamp<std::int64_t>(even, 1, max_chunk));
  }
  report_settings(plan, [&](Setting setting) { return host_verdict(plan, setting); });
  return plan;
}

}  // namespace berth::detail
