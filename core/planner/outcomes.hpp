// What became of each setting of a request.
#pragma once

#include <string_view>

#include <berth/core/plan.hpp>
#include <berth/core/planner/grid.hpp>

namespace berth::detail {

/// Whether Deterministic decides how many items are taken at a time.
constexpr bool tile_is_fixed(LaunchRequest const& request) {
  return request.deterministic && request.pattern != Pattern::loop;
}

constexpr SettingOutcome items_per_thread_verdict(DeviceFacts const& device,
                                                  KernelFacts const& kernel,
                                                  LaunchRequest const& request) {
  if (tile_is_fixed(request)) return {Status::ignored, "Deterministic fixes the tile"};
  if (request.pattern == Pattern::scan) {
    int const steps = scan_rows(device, kernel, request).steps;
    if (request.items_per_thread > steps) {
      return {Status::clamped, steps < ScanLayout{request.value_bytes}.most_steps()
                                   ? "shared memory holds no more items"
                                   : "a scan holds at most 256 bytes or 64 items a thread"};
    }
  } else if (takes_tickets(device, kernel, request) && request.chunk > 0) {
    return {Status::ignored, "the dynamic schedule's chunk decides"};
  }
  if (request.pattern != Pattern::scan && request.items_per_thread > max_items_per_thread) {
    return {Status::clamped, "a thread takes at most 2^20 items at a time"};
  }
  return {Status::honoured, request.teams ? "a block takes that many teams at a time"
                                          : "a thread takes that many items at a time"};
}

constexpr SettingOutcome schedule_verdict(DeviceFacts const& device, KernelFacts const& kernel,
                                          LaunchRequest const& request) {
  bool const dynamic = request.schedule == ScheduleKind::dynamic;
  if (request.pattern == Pattern::scan) {
    if (!dynamic) return {Status::ignored, "a scan takes tickets, so that it cannot deadlock"};
    if (request.chunk > 0) return {Status::clamped, "a scan's chunk is its tile"};
    return {Status::honoured, "the blocks of a capped grid take tickets"};
  }
  if (!dynamic) return {Status::honoured, "each block has its share"};
  if (!takes_tickets(device, kernel, request)) {
    return {Status::ignored, "the kernel leaves no shared memory for a team's ticket"};
  }
  if (request.chunk > 0 && tile_is_fixed(request)) {
    return {Status::clamped, "Deterministic fixes the chunk"};
  }
  if (request.chunk > max_chunk) return {Status::clamped, "a chunk has at most 2^30 items"};
  return {Status::honoured, request.teams ? "the blocks of a capped grid take tickets"
                                          : "the warps of a capped grid take tickets"};
}

constexpr SettingOutcome bounds_verdict(DeviceFacts const& device, LaunchRequest const& request) {
  if (!bounds_apply(request, device.warp_size)) {
    return {Status::ignored, request.teams ? "the team is larger than the bounds"
                                           : "Deterministic needs a whole warp"};
  }
  int const warps = warps_in(device, request.max_block_size);
  if (request.min_blocks > std::min(block_slots(device, warps), device.max_warps / warps)) {
    return {Status::clamped, "a multiprocessor cannot hold that many blocks of that size"};
  }
  return {Status::honoured, "the kernel is compiled for them"};
}

constexpr SettingOutcome determinism_verdict(LaunchRequest const& request) {
  if (request.teams && request.team_size == 0) {
    return {Status::ignored, "teams need a fixed team size, not AUTO"};
  }
  return {Status::honoured, "values are combined in a fixed order"};
}

/// Adds an outcome for each setting that the plan's request makes. `judge(setting)` gives it.
template <class Judge>
constexpr void report_settings(LaunchPlan& plan, Judge const& judge) {
  LaunchRequest const& request = plan.request;
  auto const report = [&](bool asked, Setting setting, std::string_view property) {
    if (!asked) return;
    SettingOutcome const verdict =
        setting == Setting::determinism ? determinism_verdict(request) : judge(setting);
    plan.outcomes.push_back({.property = property,
                             .status = verdict.status,
                             .setting = setting,
                             .reason = verdict.reason});
  };
  report(wants_occupancy(request), Setting::occupancy,
         request.occupancy_percent ? "DesiredOccupancy" : "MaximizeOccupancy");
  report(request.block_size > 0, Setting::block_size, "BlockSize");
  report(request.items_per_thread > 0, Setting::items_per_thread, "ItemsPerThread");
  report(request.schedule != ScheduleKind::unspecified, Setting::schedule, "Schedule");
  report(request.thread_count > 0, Setting::thread_count, "ThreadCount");
  report(request.max_block_size > 0, Setting::launch_bounds, "LaunchBounds");
  report(request.deterministic, Setting::determinism, "Deterministic");
}

}  // namespace berth::detail
