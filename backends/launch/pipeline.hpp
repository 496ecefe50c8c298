// The steps of a launch, without its types. `launch`, in launch.hpp, leads here.
#pragma once

#include <berth/core/error.hpp>
#include <berth/core/hooks.hpp>
#include <berth/core/properties/resolve.hpp>

namespace berth::detail {

using Runner = FunctionRef<void(LaunchPlan const&)>;

/// Takes a launch through all steps.
void run_pipeline(LaunchDescription const& launch, Runner run);

/// Stops before the observer, and returns the plan with its outcomes and its names.
LaunchPlan explain_pipeline(LaunchDescription const& launch);

/// Starts at the observer.
void run_planned(LaunchContext const& context, LaunchPlan const& plan, Runner run);

// A provider uses these two to see what a launch would be with other settings.

/// The request with the policy's properties and what is provided.
LaunchRequest request_with(LaunchDescription const& launch, ProvidedSettings const& provided);

/// Whether anyone will read a plan's outcomes. A plain launch does not, and saves working them out.
enum class Purpose : bool { run, report };

/// A plan that only runs needs the kernel's name for its errors, and only if it has no label.
inline void name_plan(LaunchIdentity const& identity, Purpose purpose, LaunchPlan& plan) {
  plan.label = identity.label;
  if (plan.label.empty() || purpose == Purpose::report) plan.named.text = identity.kernel->name();
}

/// Returns `step()`. If that throws an Error, its message gets the launch's name.
template <class Step>
auto naming_errors(LaunchIdentity const& identity, Step const& step) {
  try {
    return step();
  } catch (Error const& error) {
    fail_in_launch(identity.name(), error);
  }
}

/// Plans the launch, and throws Error if a requirement cannot be met.
LaunchPlan plan_with(LaunchDescription const& launch, ProvidedSettings const& provided,
                     Purpose purpose);

}  // namespace berth::detail
