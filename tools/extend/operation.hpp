// Part of <berth/extend.hpp>: an operation of one's own, which goes through the launch pipeline.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>

#include <berth/tools/berth.hpp>

namespace berth::extend {

/// A type with `LaunchPlan plan(LaunchRequest const&) const` and `void run(LaunchPlan const&)
/// const`. docs/extending.md lists its optional members.
using detail::Operation;

/// What an operation may say of itself, in a `static constexpr` member named `traits`.
using detail::OperationTraits;

/// `launch(label, policy, operation)` plans the operation as the policy's properties, the run-time
/// hints and the tuner ask, checks the requirements, and runs it.
using detail::launch;

/// `explain_operation(label, policy, operation)` returns the plan that `launch` would run.
using detail::explain_operation;

/// `launch_planned(space, plan, operation)` runs a plan that `explain_operation` made earlier.
using detail::launch_planned;

/// `StoredPolicy<Space>(policy)` keeps a policy for these calls, without its properties' types.
using detail::StoredPolicy;

/// Whether this file's compiler can launch on the space.
using detail::CanLaunchHere;

/// `asked_variant(traits, request)` names the variant that is asked for, or is empty.
using detail::asked_variant;

/// The groups of settings, by their names in the tuning cache: `Setting::block_size`.
using detail::Setting;

/// A `status` and a `reason`, which must be a literal.
using detail::SettingOutcome;

/// `report(plan, setting, outcome)` says what became of a setting, if the plan's request makes it.
using detail::report;

/// What `request.learning` leaves to measurement: `none`, the `occupancy`, or `all` settings.
using detail::Learning;

/// `describe_target<T>(size, work)` says that an operation adds into so many values of type T.
using detail::describe_target;

/// `report_scatter(plan)` reports on SpreadMethod and MemoryCap, by `plan.scatter` and
/// `plan.temporary_bytes`.
using detail::report_scatter;

/// A property that passes an operation's settings on to one of its parts: those of every launch,
/// but no launch bounds. It refers to the request.
class SameSettings {
 public:
  using category = SameSettings;
  static constexpr std::string_view name = "SameSettings";

  explicit SameSettings(LaunchRequest const& request) : request_(&request) {}

  void apply(LaunchRequest& request) const { detail::copy_launch_settings(*request_, request); }

 private:
  LaunchRequest const* request_;
};

}  // namespace berth::extend

namespace berth::detail {

/// Gives the plan of a part the other settings of the whole operation's request.
void adopt_settings(LaunchRequest const& whole, LaunchPlan& part);

template <Policy P, Operation Op>
LaunchPlan plan_as_part(LaunchRequest const& whole, P const& policy, Op const& operation) {
  LaunchRequest request = detail::request_of(policy, operation);
  copy_launch_settings(whole, request);
  LaunchPlan plan = operation.plan(request);
  adopt_settings(whole, plan);
  return plan;
}

/// The kernel of all work that has no plan.
struct Unplanned {};

template <class Work>
struct UnplannedOperation {
  using kernel_type = Unplanned;
  static constexpr OperationTraits traits{.composite = true};

  Work const& work;

  void run(LaunchPlan const& /*plan*/) const { work(); }
};

}  // namespace berth::detail

namespace berth::extend {

/// For an operation's `plan`: that of `parallel_for(prefer(policy, SameSettings(request)),
/// functor)`, with an outcome for each setting. The functor is not called.
template <Policy P, class Functor>
  requires CanLaunchHere<typename P::execution_space>
[[nodiscard]] LaunchPlan plan_part(LaunchRequest const& request, P const& policy,
                                   Functor const& functor) {
  return detail::plan_as_part(request, policy, detail::ForOperation<P, Functor>(policy, functor));
}

/// The same for `parallel_scatter`. It writes to no target.
template <Policy P, class Functor, ScatterValue T>
  requires CanLaunchHere<typename P::execution_space>
[[nodiscard]] LaunchPlan plan_part(LaunchRequest const& request, P const& policy,
                                   Functor const& functor, std::span<T> target) {
  return detail::plan_as_part(request, policy,
                              detail::ScatterOperation<P, Functor, T>(policy, functor, target));
}

/// For an operation that shares out its work itself, with `run_workers`: the threads and the
/// schedule that the request asks of a host space.
template <ExecutionSpace Space>
  requires(!Space::is_gpu)
[[nodiscard]] LaunchPlan plan_threads(Space const& space, LaunchRequest const& request) {
  return detail::plan_host_launch(Space::name(), space.concurrency(), request);
}

/// Calls `work()`. What that runs or queues on `space` is one launch to profilers, with no plan. It
/// is for work that Berth does not plan, such as CUB's.
template <ExecutionSpace Space, std::invocable Work>
void launch_unplanned(std::string_view label, Space const& space, Work const& work) {
  LaunchPlan plan;
  plan.label = label;
  launch_planned(space, plan, detail::UnplannedOperation<Work>{work});
}

}  // namespace berth::extend
