#include <berth/backends/patterns/scatter/planner.hpp>

namespace berth::detail {
namespace {

SettingOutcome method_outcome(LaunchPlan const& plan, Method asked) {
  if (asked == Method::automatic || asked == plan.scatter.method) {
    return {Status::honoured, plan.scatter.reason};
  }
  if (asked == Method::sorted_atomic && plan.scatter.method == Method::atomic) {
    return {Status::clamped, "a scatter cannot sort its items, so it is Atomic"};
  }
  return {order_matters(plan.request) ? Status::ignored : Status::clamped, plan.scatter.reason};
}

}  // namespace

void report_scatter(LaunchPlan& plan) {
  if (auto const asked = plan.request.spread.method) {
    report(plan, Setting::spread_method, method_outcome(plan, *asked));
  }
  if (auto const cap = plan.request.memory_cap) {
    report(plan, Setting::memory_cap,
           plan.temporary_bytes <= *cap
               ? SettingOutcome{Status::honoured, "the launch borrows no more"}
               : SettingOutcome{Status::clamped,
                                "Deterministic would need over 256 rounds with less"});
  }
  report(plan, Setting::additions_per_item,
         plan.scatter.additions > 0
             ? SettingOutcome{Status::honoured, "the launch is planned for so many"}
             : SettingOutcome{Status::ignored, "this launch's plan does not depend on them"});
}

void plan_delegated_scatter(LaunchPlan& plan) {
  bool const alone = plan.threads == 1;
  plan.scatter = ScatterPlan{.method = Method::atomic,
                             .reason = alone ? "one thread adds straight into the target"
                                             : "in Kokkos's launch, each value is added atomically",
                             .parts = 1,
                             .passes = 1};
  if (alone || !plan.request.scatter.rounds) {
    report(plan, Setting::deterministic, determinism_outcome(plan.request));
  }
  report_scatter(plan);
}

}  // namespace berth::detail
