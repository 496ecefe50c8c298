// Part of <berth/extend.hpp>: the offline tuner for an operation of one's own.
#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <berth/tools/extend/operation.hpp>

namespace berth::detail {

/// Calls `use(policy, operation)` with what a Factory makes, where a functor stands for its loop.
template <class Use>
struct AsOperation {
  Use const& use;

  template <Policy P, class Made>
  void operator()(P const& policy, Made const& made) const {
    if constexpr (Operation<Made>) {
      use(policy, made);
    } else {
      use(policy, ForOperation<P, Made>(policy, made));
    }
  }
};

/// `visit(use)` calls `use(policy, operation)`.
template <class Visit>
TunableWork tunable_operation(std::string_view label, Visit const& visit) {
  auto const plan = [=](Settings const& settings) {
    LaunchPlan made;
    visit([&](auto const& policy, auto const& operation) {
      made = explain_operation(label, on_trial(policy, settings), operation);
    });
    return made;
  };
  auto const run = [=](Settings const& settings) {
    visit([&](auto const& policy, auto const& operation) {
      launch(label, on_trial(policy, settings), operation);
    });
  };
  return {plan, run};
}

/// For an operation that must be prepared for a plan. Its trials time neither that nor planning.
template <Policy P, Operation Op>
TunableWork tunable_prepared(std::string_view label, P const& policy, Op const& operation) {
  struct Prepared {
    std::optional<Settings> settings;
    LaunchPlan plan;
  };
  auto const prepared = std::make_shared<Prepared>();
  auto const plan = [=, &policy, &operation](Settings const& settings) {
    return explain_operation(label, on_trial(policy, settings), operation);
  };
  return {
      .plan =
          [=, &operation](Settings const& settings) {
            LaunchPlan made = plan(settings);
            operation.settle(made.request);
            return made;
          },
      .run = [=, &policy, &operation](
                 Settings const&) { launch_planned(policy.space(), prepared->plan, operation); },
      .select =
          [=, &operation](Settings const& settings) {
            if (prepared->settings == settings) return;
            prepared->settings.reset();
            prepared->plan = plan(settings);
            operation.prepare(prepared->plan);
            prepared->settings = settings;
          },
      .settled = true};
}

}  // namespace berth::detail

namespace berth::extend {

/// As `tune`, for an operation. `work_class` names all else that the best settings depend on, and
/// becomes part of the key in the tuning cache.
template <Policy P, Operation Op>
[[nodiscard]] Tuning tune_operation(std::string_view label, P const& policy, Op const& operation,
                                    TuneOptions const& options = {}, std::string work_class = {}) {
  if (!options.parameters.empty()) {
    detail::fail("tune '", label, "': parameters reach an operation only through a berth::Factory");
  }
  auto const make = [&](Parameters const& /*none*/) {
    if constexpr (requires(LaunchPlan const& plan) { operation.prepare(plan); }) {
      return detail::tunable_prepared(label, policy, operation);
    } else {
      return detail::tunable_operation(label, [&](auto const& use) { use(policy, operation); });
    }
  };
  return detail::tune_workload(label,
                               {detail::place_of(policy.space()), make,
                                &detail::kernel_type_of<Op>(), std::move(work_class)},
                               options);
}

/// The same with parameters. The factory makes a pair of a policy and an operation or a functor, or
/// a variant of such pairs. Unlike in `tune`, it is called for each run, and is timed with it.
template <ExecutionSpace Space, class Make>
[[nodiscard]] Tuning tune_operation(std::string_view label, Space const& space,
                                    Factory<Make> const& factory, TuneOptions const& options) {
  auto const make = [&](Parameters const& parameters) {
    return detail::tunable_operation(label, [&factory, parameters]<class Use>(Use const& use) {
      factory(parameters, detail::AsOperation<Use>{use});
    });
  };
  return detail::tune_workload(
      label, {detail::place_of(space), make, &detail::KernelTypeOf<Make>::value}, options);
}

/// The policy with the settings that a search chose. They override its preferences, and `status`,
/// a literal, becomes the reason in the outcome of the property that asked for the search.
template <ExecutionSpace Space>
[[nodiscard]] StoredPolicy<Space> with_tuning(StoredPolicy<Space> const& policy,
                                              Tuning const& tuning, std::string_view status) {
  return policy.with({tuning.settings(), status});
}

}  // namespace berth::extend
