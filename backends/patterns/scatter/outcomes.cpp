#include <berth/backends/patterns/scatter/planner.hpp>

namespace berth::detail {
namespace {

SettingOutcome method_verdict(LaunchPlan const& plan, Method asked) {
  if (asked == Method::automatic || asked == plan.scatter.method) {
    return {Status::honoured, plan.scatter.reason};
  }
  if (asked == Method::sorted_atomic && plan.scatter.method == Method::atomic) {
    return {Status::clamped, "a scatter cannot sort its items, so it is Atomic"};
  }
  return {order_matters(plan.request) ? Status::ignored : Status::clamped, plan.scatter.reason};
}

}  // namespace

void overrule(LaunchPlan& plan, Setting setting, SettingOutcome const& verdict) {
  Outcomes outcomes;
  for (Outcome outcome : plan.outcomes) {
    if (outcome.setting == setting) {
      outcome.status = verdict.status;
      outcome.reason = verdict.reason;
    }
    outcomes.push_back(outcome);
  }
  plan.outcomes = outcomes;
}

void report_scatter(LaunchPlan& plan) {
  auto const report = [&](Setting setting, std::string_view property,
                          SettingOutcome const& verdict) {
    plan.outcomes.push_back({.property = property,
                             .status = verdict.status,
                             .setting = setting,
                             .reason = verdict.reason});
  };
  if (auto const asked = plan.request.spread.method) {
    report(Setting::spread_method, "SpreadMethod", method_verdict(plan, *asked));
  }
  if (auto const cap = plan.request.memory_cap) {
    report(Setting::memory_cap, MemoryCap::name,
           plan.temporary_bytes <= *cap
               ? SettingOutcome{Status::honoured, "the launch borrows no more"}
               : SettingOutcome{Status::clamped,
                                "Deterministic would need over 256 rounds with less"});
  }
}

}  // namespace berth::detail
