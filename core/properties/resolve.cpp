#include <algorithm>
#include <bitset>
#include <cstddef>

#include <berth/core/properties/resolve.hpp>

namespace berth::detail {
namespace {

using HintMask = std::bitset<max_properties>;

bool same(Setting setting, LaunchRequest const& a, LaunchRequest const& b) {
  switch (setting) {
    case Setting::occupancy:
      return a.occupancy_percent == b.occupancy_percent &&
             a.maximize_occupancy == b.maximize_occupancy;
    case Setting::block_size: return a.block_size == b.block_size;
    case Setting::items_per_thread: return a.items_per_thread == b.items_per_thread;
    case Setting::schedule: return a.schedule == b.schedule && a.chunk == b.chunk;
    case Setting::thread_count: return a.thread_count == b.thread_count;
    case Setting::launch_bounds:
      return a.max_block_size == b.max_block_size && a.min_blocks == b.min_blocks;
    case Setting::determinism: return a.deterministic == b.deterministic;
    case Setting::spread_method: return a.spread.method == b.spread.method;
    case Setting::tile_shape: return a.spread.tile == b.spread.tile;
    case Setting::subproblem_size: return a.spread.subproblem_size == b.spread.subproblem_size;
    case Setting::memory_cap: return a.memory_cap == b.memory_cap;
    case Setting::other: break;
  }
  return true;
}

Outcome outcome_of(Hint const& hint, SettingOutcome const& verdict,
                   Setting setting = Setting::other) {
  return {hint.name, verdict.status, hint.required, setting, verdict.reason};
}

/// A property fares as the worst of the settings that it makes. Applying it alone shows which those
/// are, so that a user's own property needs to declare nothing.
Outcome judge(Hint const& hint, LaunchRequest const& work, LaunchPlan const& plan) {
  if (!hint.applies) return outcome_of(hint, {Status::ignored, hint.scope});
  LaunchRequest alone = work;
  hint.apply(hint.property, alone);

  Outcome worst = outcome_of(hint, {Status::honoured, "applied to the request"});
  for (Outcome const& each : plan.outcomes) {
    if (same(each.setting, alone, work)) continue;
    SettingOutcome const verdict =
        same(each.setting, alone, plan.request)
            ? SettingOutcome{each.status, each.reason}
            : SettingOutcome{Status::ignored, "another property makes the same setting"};
    if (verdict.status >= worst.status) worst = outcome_of(hint, verdict, each.setting);
  }
  return worst;
}

LaunchPlan plan_without(HintMask dropped, LaunchRequest const& work, std::span<Hint const> hints,
                        Planner planner) {
  LaunchRequest request = work;
  for (bool const required : {false, true}) {  // Requirements have the last word.
    for (std::size_t i = 0; i < hints.size(); ++i) {
      if (hints[i].required == required && !dropped[i]) hints[i].apply(hints[i].property, request);
    }
  }
  LaunchPlan plan = planner(request);
  Outcomes outcomes;
  for (std::size_t i = 0; i < hints.size(); ++i) {
    outcomes.push_back(
        dropped[i] ? outcome_of(hints[i], {Status::ignored,
                                           "it would keep a required property from being met"})
                   : judge(hints[i], work, plan));
  }
  plan.outcomes = outcomes;
  return plan;
}

Outcome const* refusal(LaunchPlan const& plan) {
  auto const* const found = std::ranges::find_if(plan.outcomes, [](Outcome const& outcome) {
    return outcome.required && outcome.status != Status::honoured;
  });
  return found == plan.outcomes.end() ? nullptr : found;
}

}  // namespace

LaunchPlan resolve(LaunchRequest const& work, std::span<Hint const> hints, Planner planner) {
  LaunchPlan plan = plan_without({}, work, hints, planner);
  if (refusal(plan) == nullptr) return plan;

  // Drop every preference, then take back each that does no harm.
  HintMask dropped;
  for (std::size_t i = 0; i < hints.size(); ++i) dropped[i] = !hints[i].required;
  plan = plan_without(dropped, work, hints, planner);
  if (Outcome const* const refused = refusal(plan)) {
    fail("require(", refused->property, ") cannot be met on ", plan.device, ": ", refused->reason);
  }
  for (std::size_t i = 0; i < hints.size(); ++i) {
    if (!dropped[i]) continue;
    LaunchPlan const with = plan_without(HintMask(dropped).reset(i), work, hints, planner);
    if (refusal(with) == nullptr) {
      dropped.reset(i);
      plan = with;
    }
  }
  return plan;
}

LaunchPlan resolve(LaunchRequest const& work, std::span<Hint const> hints, Planner planner,
                   Guide const* guide) {
  if (guide == nullptr) return resolve(work, hints, planner);
  LaunchPlan plan = plan_without({}, work, hints, [&](LaunchRequest request) {
    guide->knobs.apply(request);
    return planner(request);
  });
  std::string_view status = guide->status;
  if (refusal(plan) != nullptr) {
    plan = resolve(work, hints, planner);
    status = "its settings would keep a required property from being met";
  }

  Outcomes outcomes;
  for (std::size_t i = 0; i < hints.size(); ++i) {
    LaunchRequest alone = work;
    hints[i].apply(hints[i].property, alone);
    Outcome outcome = plan.outcomes[i];
    if (alone.learning != Learning::none && !status.empty()) outcome.reason = status;
    outcomes.push_back(outcome);
  }
  plan.outcomes = outcomes;
  return plan;
}

void fail_in_launch(std::string_view label, Error const& error) {
  if (label.empty()) throw error;
  fail("launch '", label, "': ", error.what());
}

}  // namespace berth::detail
