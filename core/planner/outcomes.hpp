// How a planner says what became of each setting of a request.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <berth/core/plan.hpp>
#include <berth/core/settings.hpp>

namespace berth::detail {

/// Picks the overload that gives the outcome of a group of settings.
template <Setting group>
using About = std::integral_constant<Setting, group>;

/// Whether Deterministic decides how many items are taken at a time.
constexpr bool tile_is_fixed(LaunchRequest const& request) {
  return request.deterministic && request.pattern != Pattern::loop;
}

constexpr SettingOutcome determinism_outcome(LaunchRequest const& request) {
  if (request.teams && request.team_size == 0) {
    return {Status::ignored, "teams need a fixed team size, not AUTO"};
  }
  return {Status::honoured, "values are combined in a fixed order"};
}

inline constexpr SettingOutcome chunk_without_schedule{Status::ignored,
                                                       "a chunk needs a dynamic schedule"};

template <PlannedBy side, Setting setting, class OutcomeOf>
constexpr void report_setting(LaunchPlan& plan, OutcomeOf const& outcome_of) {
  constexpr SettingRow row = row_of(setting);
  if constexpr (row.planned_by != PlannedBy::operation) {
    if (row.field.get(plan.request) == unset) return;
    SettingOutcome outcome{Status::ignored, side == PlannedBy::gpu
                                                ? "it applies to host spaces only"
                                                : "it applies to GPUs only"};
    if constexpr (row.planned_by == side || row.planned_by == PlannedBy::both) {
      outcome = outcome_of(About<row.group>{});
    }
    plan.outcomes.assign({row.property, outcome.status, false, row.group, outcome.reason});
  }
}

/// Gives the plan an outcome for each group of settings that its request makes. It calls
/// `outcome_of(About<group>{})` for those that the table assigns to this side's planner, so a
/// planner that lacks one does not compile.
template <PlannedBy side, class OutcomeOf>
constexpr void report_settings(LaunchPlan& plan, OutcomeOf const& outcome_of) {
  [&]<std::size_t... rows>(std::index_sequence<rows...>) {
    (report_setting<side, static_cast<Setting>(rows)>(plan, outcome_of), ...);
  }(std::make_index_sequence<setting_count>{});
}

/// For an operation that plans a group of settings itself: gives their outcome, in place of the
/// one from the planner that it builds on. It does nothing unless the plan's request makes them.
void report(LaunchPlan& plan, Setting group, SettingOutcome const& outcome);

}  // namespace berth::detail
