// Launches with core and back ends alone. Nothing fills the hooks, so `Tuned` changes nothing.

#include <berth/backends/patterns/reduce/parallel_reduce.hpp>
#include <berth/backends/serial/serial.hpp>
#include <berth/policies/properties/thread_count.hpp>
#include <berth/policies/properties/tuned.hpp>
#include <berth/policies/range_policy.hpp>

namespace {

using berth::detail::About;
using berth::detail::Setting;
using berth::detail::SettingOutcome;

/// Those of a planner for the host.
struct HostOutcomes {
  SettingOutcome operator()(About<Setting::dynamic> /*group*/) const { return {}; }
  SettingOutcome operator()(About<Setting::deterministic> /*group*/) const { return {}; }
#if !defined(LEAVE_ONE_OUT)
  SettingOutcome operator()(About<Setting::thread_count> /*group*/) const { return {}; }
#endif
};

}  // namespace

int main() try {
  auto const policy = berth::require(berth::RangePolicy(berth::Serial{}, 0, 100),
                                     berth::ThreadCount{1}, berth::Tuned{});
  int sum = 0;
  berth::parallel_reduce(policy, [](int i, int& value) { value += i; }, sum);

  berth::LaunchPlan plan;
  plan.request.thread_count = 1;
  berth::detail::report_settings<berth::detail::PlannedBy::host>(plan, HostOutcomes{});
  return sum == 4950 && plan.outcomes.size() == 1 ? 0 : 1;
} catch (...) {
  return 2;
}
