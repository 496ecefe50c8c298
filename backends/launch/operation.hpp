// What the pipeline asks of an operation, and how it describes a launch of one.
// docs/extending.md lists an operation's optional members.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include <berth/backends/launch/place.hpp>
#include <berth/backends/launch/stored_policy.hpp>
#include <berth/core/launch_description.hpp>

namespace berth::detail {

template <class Op>
concept Runnable = requires(Op const& operation, LaunchPlan const& plan) { operation.run(plan); };

/// Work that can be planned for a request, and run by that plan.
template <class Op>
concept Operation = Runnable<Op> && requires(Op const& operation, LaunchRequest const& request) {
  { operation.plan(request) } -> std::same_as<LaunchPlan>;
};

template <class Op>
constexpr OperationTraits traits_of() {
  if constexpr (requires { Op::traits; }) {
    constexpr OperationTraits traits = Op::traits;
    return traits;
  } else {
    return {};
  }
}

/// The name of the variant that the request asks for; empty if it leaves the choice open.
constexpr std::string_view asked_variant(OperationTraits const& traits,
                                         LaunchRequest const& request) {
  if (request.variant < 1 || std::cmp_greater(request.variant, traits.variants.size())) return {};
  return traits.variants[static_cast<std::size_t>(request.variant - 1)];
}

template <class Op, class Tag = void>
KernelType& kernel_type_of() {
  if constexpr (requires { typename Op::kernel_type; }) {
    return KernelTypeOf<typename Op::kernel_type, Tag>::value;
  } else {
    return KernelTypeOf<Op, Tag>::value;
  }
}

template <Policy P, class Op>
LaunchIdentity identity_of(std::string_view label, [[maybe_unused]] Op const& operation) {
  if constexpr (requires { operation.run_time_type(); }) {
    return {label, &operation.run_time_type()};
  } else {
    return {label, &kernel_type_of<Op, typename P::work_tag>()};
  }
}

/// The policy of a launch that scatters, as the properties see it, so that those for scatters
/// apply.
template <Policy P>
struct Scattering {
  using execution_space = typename P::execution_space;
  using work_tag = typename P::work_tag;
  using property_set = typename P::property_set;
  using scattering = void;

  P const& policy;

  [[nodiscard]] decltype(auto) space() const { return policy.space(); }
  [[nodiscard]] decltype(auto) domain() const { return policy.domain(); }
  [[nodiscard]] decltype(auto) properties() const { return policy.properties(); }
};

/// The type by which the policy's properties apply to this operation, or not.
template <Policy P, class Op>
using PropertyTarget = std::conditional_t<traits_of<Op>().scatters, Scattering<P>, P>;

/// Adds what the operation knows of the work to what its policy does.
template <Operation Op>
void describe_work([[maybe_unused]] Op const& operation, LaunchRequest& work) {
  constexpr OperationTraits traits = traits_of<Op>();
  work.variants = traits.tunes_variants ? static_cast<int>(traits.variants.size()) : 0;
  if constexpr (requires { operation.describe(work); }) operation.describe(work);
}

/// The request with the policy's properties applied in order, and none judged.
template <Policy P, Operation Op>
LaunchRequest request_of(P const& policy, Op const& operation) {
  LaunchRequest request = policy.domain().request();
  detail::describe_work(operation, request);
  apply_properties<PropertyTarget<P, Op>>(policy.properties(), request);
  return request;
}

template <Operation Op>
struct PlannerOf {
  Op const& operation;

  LaunchPlan operator()(LaunchRequest const& request) const { return operation.plan(request); }
};

/// The part of a launch's description that comes from its policy. All operations share this code.
template <class Target, Policy P>
class DescribedPolicy {
 public:
  [[gnu::noinline]] DescribedPolicy(P const& policy, LaunchIdentity const& identity,
                                    OperationTraits const& traits, Planner planner)
      : hints_(hints_of<Target>(policy.properties())),
        launch_{{identity, place_of(policy.space()), traits},
                policy.domain().request(),
                hints_,
                nullptr,
                0,
                planner} {
    if constexpr (P::property_set::template has<TunerSettings>) {
      launch_.tuned = &policy.properties().template get<TunerSettings>();
      if (!launch_.properties.empty() && launch_.properties.back().property == launch_.tuned) {
        launch_.properties = launch_.properties.first(launch_.properties.size() - 1);
      }
    }
  }
  DescribedPolicy(DescribedPolicy const&) = delete;
  DescribedPolicy& operator=(DescribedPolicy const&) = delete;
  ~DescribedPolicy() = default;

  LaunchDescription& launch() { return launch_; }

 private:
  decltype(hints_of<Target>(std::declval<P const&>().properties())) hints_;
  LaunchDescription launch_;
};

/// Returns `use(description)`.
template <Policy P, Operation Op, class Use>
[[gnu::noinline]] auto with_description(std::string_view label, P const& policy,
                                        Op const& operation, Use const& use) {
  PlannerOf<Op> const planner{operation};
  DescribedPolicy<PropertyTarget<P, Op>, P> described(policy, identity_of<P>(label, operation),
                                                      traits_of<Op>(), planner);
  LaunchDescription& launch = described.launch();
  detail::describe_work(operation, launch.work);
  if constexpr (requires { operation.box_rank(); }) launch.box_rank = operation.box_rank();
  if constexpr (requires { operation.foreign_instance(); }) {
    launch.context.foreign_instance = operation.foreign_instance();
  }
  return use(launch);
}

}  // namespace berth::detail
