// Plans a launch that Kokkos makes. Kokkos has hints for occupancy and launch bounds on a GPU, and
// for the schedule on the host.
#pragma once

#include <string_view>

#include <berth/backends/patterns/scatter/planner.hpp>
#include <berth/core/planner/host_planner.hpp>
#include <berth/core/planner/outcomes.hpp>

namespace berth::detail::kokkos {

/// The name of the variant, which the run-time hint `kokkos` asks for.
constexpr std::string_view kokkos_variant = "kokkos";

/// What one launch's hints can become.
struct Handover {
  std::string_view why;
  std::string_view device;
  int threads = 0;  ///< 0 on a GPU.
  bool takes_occupancy = false;
  bool takes_schedule = false;
  bool takes_bounds = false;
};

inline SettingOutcome handover_outcome(Handover const& to, Setting group) {
  if (group == Setting::occupancy && to.takes_occupancy) {
    return {Status::delegated, "passed on as Kokkos's hint, which it may miss by far"};
  }
  if (group == Setting::dynamic && to.takes_schedule) {
    return {Status::delegated, "passed on as Kokkos's Schedule and chunk size"};
  }
  if (group == Setting::max_block_size) {
    if (to.takes_bounds) return {Status::delegated, "passed on as Kokkos's LaunchBounds"};
    return {Status::ignored, "Kokkos's launch might not fit them"};
  }
  return {Status::ignored, "Kokkos makes this launch, and has no such hint here"};
}

inline LaunchPlan plan_handover(Handover const& to, LaunchRequest const& request) {
  LaunchPlan plan;
  plan.request = request;
  auto const outcome_of = [&](Setting group) { return handover_outcome(to, group); };
  if (to.threads > 0) {
    report_settings<PlannedBy::host>(plan, outcome_of);
  } else {
    report_settings<PlannedBy::gpu>(plan, outcome_of);
  }
  if (to.takes_schedule) {
    // Berth's limits on values and teams do not hold for Kokkos, so they must not be checked.
    LaunchRequest const items{
        .items = request.items, .schedule = request.schedule, .chunk = request.chunk};
    plan.chunk = share_on_host(to.threads, items).chunk;
  }
  if (to.takes_occupancy) plan.delegated_occupancy = request.occupancy_percent;
  plan.team_size = request.team_size;
  plan.threads = to.threads;
  plan.device = to.device;
  plan.kernel.registers = 0;
  plan.delegation = to.why;
  plan.variant = kokkos_variant;
  if (request.scatter.value_bytes > 0) plan_delegated_scatter(plan);
  return plan;
}

}  // namespace berth::detail::kokkos
