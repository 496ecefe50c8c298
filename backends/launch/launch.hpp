// The one way from a policy and an operation to running it. docs/architecture.md follows a launch:
//
//     policy + properties -> request -> provider -> plan -> check requirements -> observer -> run
#pragma once

#include <string_view>

#include <berth/backends/launch/operation.hpp>
#include <berth/backends/launch/pipeline.hpp>
#include <berth/core/hooks.hpp>

namespace berth::detail {

template <Runnable Op>
struct RunnerOf {
  Op const& operation;

  void operator()(LaunchPlan const& plan) const { operation.run(plan); }
  void operator()(LaunchDescription const& launch) const { run_pipeline(launch, *this); }
};

/// All of a launch that has nothing to provide, to check or to observe.
template <Operation Op>
void plan_and_run(LaunchIdentity const& identity, LaunchRequest const& request,
                  Op const& operation) {
  LaunchPlan plan = naming_errors(identity, [&] { return operation.plan(request); });
  name_plan(identity, Purpose::run, plan);
  operation.run(plan);
}

/// Plans the operation as the policy's properties, the run-time hints and the tuner ask, and runs
/// it.
template <Policy P, Operation Op>
void launch(std::string_view label, P const& policy, Op const& operation) {
  using Space = typename P::execution_space;
  if constexpr (!P::property_set::any_required && !observes_itself<Space>) {
    LaunchRequest const request = detail::request_of(policy, operation);
    if (request.learning == Learning::none && !hooks.in_use(Space::is_gpu)) [[likely]] {
      LaunchIdentity const identity = identity_of<P>(label, operation);
      if constexpr (requires { operation.run_unplanned(identity, request); }) {
        operation.run_unplanned(identity, request);
      } else {
        detail::plan_and_run(identity, request, operation);
      }
      return;
    }
  }
  detail::with_description(label, policy, operation, RunnerOf<Op>{operation});
}

/// Returns the plan that `launch` would run, with its outcomes, or throws what it would throw.
template <Policy P, Operation Op>
[[nodiscard]] LaunchPlan explain_operation(std::string_view label, P const& policy,
                                           Op const& operation) {
  return detail::with_description(label, policy, operation, &explain_pipeline);
}

/// The last two steps of `launch`, for a plan that `explain_operation` made earlier. A plan with
/// only a label stands for work that has none.
template <ExecutionSpace Space, Runnable Op>
void launch_planned(Space const& space, LaunchPlan const& plan, Op const& operation) {
  if (!observes_itself<Space> && !hooks.in_use(Space::is_gpu)) {
    operation.run(plan);
    return;
  }
  LaunchContext const context{.identity = {plan.label, &kernel_type_of<Op>()},
                              .place = place_of(space),
                              .traits = traits_of<Op>(),
                              .planned_earlier = true};
  run_planned(context, plan, RunnerOf<Op>{operation});
}

}  // namespace berth::detail
