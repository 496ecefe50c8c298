// Answers a TeamPolicy's `team_size_max` and `team_size_recommended` by planning the launch.
#pragma once

#include <algorithm>

#include <berth/backends/patterns/for/operation.hpp>
#include <berth/backends/patterns/reduce/operation.hpp>
#include <berth/policies/team_policy.hpp>

namespace berth::detail {

template <class P>
struct TeamSizes {
  // These operations are planned and never run, so their results need not last.

  template <class Functor>
  static auto operation(P const& policy, Functor const& functor, ParallelForTag /*tag*/) {
    return OperationFor<Pattern::loop>::make({}, policy, functor);
  }

  template <class Functor, Reducer R>
  static auto operation(P const& policy, Functor const& functor, R const& reducer,
                        ParallelReduceTag /*tag*/) {
    return OperationFor<Pattern::reduce>::make({}, policy, functor, reducer);
  }

  template <class Functor>
  static auto operation(P const& policy, Functor const& functor, ParallelReduceTag /*tag*/) {
    using Value = DeclaredValue<typename P::work_tag, Functor>;
    static_assert(ReductionValue<Value>,
                  "berth: pass a reducer before the tag, or give the functor a value_type");
    Value value{};
    return OperationFor<Pattern::reduce>::make({}, policy, functor, &value);
  }

  template <Operation Op>
  static int recommended(P const& policy, Op const& operation) {
    return operation.plan(with_auto(policy, operation)).team_size;
  }

  template <Operation Op>
  static int largest(P const& policy, Op const& operation) {
    LaunchRequest request = with_auto(policy, operation);
    request.block_size = max_team_size;
    request.max_block_size = 0;  // Preferred bounds give way. Required ones are the kernel's own.
    LaunchPlan const plan = operation.plan(request);
    if (!plan.on_host()) return plan.team_size;
    if (request.shared_per_member == 0) return max_team_size;
    return std::min((max_host_scratch - request.dynamic_shared) / request.shared_per_member,
                    max_team_size);
  }

 private:
  template <Operation Op>
  static LaunchRequest with_auto(P const& policy, Op const& operation) {
    LaunchRequest request = request_of(policy, operation);
    request.team_size = 0;
    return request;
  }
};

}  // namespace berth::detail
