#include <berth/core/planner/outcomes.hpp>

namespace berth::detail {

void report(LaunchPlan& plan, Setting group, SettingOutcome const& outcome) {
  SettingRow const& row = row_of(group);
  if (!makes(plan.request, row.group)) return;
  plan.outcomes.assign({row.property, outcome.status, false, row.group, outcome.reason});
}

}  // namespace berth::detail
