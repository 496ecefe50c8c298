#include <algorithm>

#include <berth/core/planner/host_planner.hpp>
#include <berth/core/planner/outcomes.hpp>

namespace berth::detail {
namespace {

SettingOutcome host_outcome(About<Setting::thread_count> /*group*/, LaunchPlan const& plan) {
  if (plan.threads == plan.request.thread_count) return {Status::honoured, "that many threads run"};
  return {Status::clamped, "the execution space has no more threads"};
}

SettingOutcome host_outcome(About<Setting::dynamic> /*group*/, LaunchPlan const& plan) {
  if (plan.request.schedule == ScheduleKind::unspecified) return chunk_without_schedule;
  if (plan.request.chunk > 0 && tile_is_fixed(plan.request)) {
    return {Status::clamped, "Deterministic fixes the chunk"};
  }
  return {Status::honoured,
          plan.chunk > 0 ? "a free thread takes the next chunk" : "each thread has its share"};
}

SettingOutcome host_outcome(About<Setting::deterministic> /*group*/, LaunchPlan const& plan) {
  return determinism_outcome(plan.request);
}

void split_pattern(LaunchPlan& plan) {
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

}  // namespace

LaunchPlan plan_host_launch(std::string_view space, int max_threads, LaunchRequest const& request) {
  HostShare const share = share_on_host(max_threads, request);
  LaunchPlan plan;
  plan.chunk = share.chunk;
  plan.threads = share.threads;
  plan.device = space;
  plan.kernel.registers = 0;
  plan.request = request;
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
  report_settings<PlannedBy::host>(plan, [&](auto about) { return host_outcome(about, plan); });
  return plan;
}

}  // namespace berth::detail
