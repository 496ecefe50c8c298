// The operation of `parallel_for`.
#pragma once

#include <string_view>

#include <berth/backends/launch/entry_point.hpp>
#include <berth/backends/patterns/for/specializations.hpp>
#include <berth/backends/patterns/pattern_operation.hpp>
#include <berth/core/planner/host_planner.hpp>
#include <berth/policies/team_policy.hpp>

namespace berth::detail {

/// It refers to the policy and the functor.
template <Policy P, class Functor>
class ForOperation : public PatternOperation<P> {
  using Space = typename P::execution_space;
  using Tag = typename P::work_tag;

 public:
  using kernel_type = Functor;

  ForOperation(P const& policy, Functor const& functor, std::string_view label = {})
      : PatternOperation<P>(policy, loop_kernel(functor, label)), functor_(functor) {}

  void run(LaunchPlan const& plan) const {
    Backend<Space>::template run_loop<Tag>(this->space(), this->kernel(), plan,
                                           this->domain(plan.request), functor_);
  }

  /// On the host, a whole plan takes longer to make than a short loop does to run.
  void run_unplanned(LaunchIdentity const& identity, LaunchRequest const& request) const
    requires(!Space::is_gpu && !OfTeams<P>)
  {
    HostShare share{this->space().concurrency(), 0};
    if constexpr (P::property_set::template any_applies_to<P>) {
      share = naming_errors(identity, [&] { return share_on_host(share.threads, request); });
    }
    Backend<Space>::template share_loop<Tag>(this->space(), identity.label, share,
                                             this->domain(request), functor_);
  }

  [[nodiscard]] MeasuredOccupancy probe(LaunchPlan const& plan) const {
    return Backend<Space>::template probe_loop<Tag>(this->space(), this->kernel(), plan,
                                                    this->domain(plan.request), functor_);
  }

 private:
  static Kernel loop_kernel([[maybe_unused]] Functor const& functor,
                            [[maybe_unused]] std::string_view label) {
    if constexpr (Space::is_gpu && Specialized<Functor>) {
      return SpecializationsOf<Functor>::template loop_kernel<Backend<Space>, P>(functor, label);
    } else if constexpr (Space::is_gpu) {
      return Backend<Space>::template loop_kernel<Functor, P>(label);
    } else {
      return {};
    }
  }

  Functor const& functor_;
};

template <>
struct OperationFor<Pattern::loop> {
  template <Policy P, class Functor>
  static auto make([[maybe_unused]] std::string_view label, [[maybe_unused]] P const& policy,
                   [[maybe_unused]] Functor const& functor) {
    constexpr bool compiled = check_compiler<P>();
    constexpr bool callable = OfGrid<P> || signature_hidden<Functor> ||
                              requires { requires P::template accepts<Functor>; };
    static_assert(callable,
                  "berth: the functor needs a const operator() that takes the policy's work tag, "
                  "if it has one, and then its indices or its team member");
    if constexpr (compiled && callable) {
      return ForOperation<P, Functor>(policy, functor, label);
    } else {
      return NoOperation{};
    }
  }
};

}  // namespace berth::detail
