// The calls that users make, such as `parallel_for` and `explain_reduce`. Each makes an operation
// of its arguments, and hands that to the pipeline.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include <berth/backends/launch/backend.hpp>
#include <berth/backends/launch/launch.hpp>
#include <berth/core/properties/adapter.hpp>

namespace berth::detail {

enum class Action : std::uint8_t { run, explain, measure };

template <Action action>
using ActionResult = std::conditional_t<
    action == Action::run, void,
    std::conditional_t<action == Action::explain, LaunchPlan, MeasuredOccupancy>>;

/// Stands for the operation of a call that has failed a `static_assert`, so that no errors follow.
struct NoOperation {};

template <Action action, Policy P, class Op>
ActionResult<action> perform([[maybe_unused]] std::string_view label,
                             [[maybe_unused]] P const& policy,
                             [[maybe_unused]] Op const& operation) {
  if constexpr (std::is_same_v<Op, NoOperation>) {
    return ActionResult<action>();
  } else if constexpr (action == Action::run) {
    detail::launch(label, policy, operation);
  } else if constexpr (action == Action::explain) {
    return detail::explain_operation(label, policy, operation);
  } else {
    return operation.probe(detail::explain_operation(label, policy, operation));
  }
}

/// Specialised by each pattern, with `static auto make(label, policy, functor, results...)`.
template <Pattern pattern>
struct OperationFor;

template <Pattern pattern, Action action, class P, class Functor, class... Results>
concept Takes = AnyWork<P> && (pattern != Pattern::loop || sizeof...(Results) == 0) &&
                (action != Action::measure ||
                 GpuExecutionSpace<typename AsPolicy<P, Functor>::execution_space>);

template <Pattern pattern, Action action>
struct EntryPoint {
  template <AnyWork P, class Functor, class... Results>
    requires Takes<pattern, action, P, Functor, Results...>
  ActionResult<action> operator()(std::string_view label, P const& work, Functor const& functor,
                                  Results&&... results) const {
    if constexpr (OwnPolicy<P>) {
      return perform<action>(
          label, work,
          OperationFor<pattern>::make(label, work, functor, std::forward<Results>(results)...));
    } else {
      using Dispatch = typename AsPolicy<P, Functor>::execution_space::dispatch;
      return Dispatch::template enter<pattern, action>(label, as_policy<Functor>(work), functor,
                                                       std::forward<Results>(results)...);
    }
  }

  template <AnyWork P, class Functor, class... Results>
    requires Takes<pattern, action, P, Functor, Results...>
  ActionResult<action> operator()(P const& work, Functor const& functor,
                                  Results&&... results) const {
    return (*this)(std::string_view{}, work, functor, std::forward<Results>(results)...);
  }

  template <Adapted<Foreign::nested_range> Range, class... Arguments>
    requires(action == Action::run)
  BERTH_INLINE_FUNCTION void operator()(Range const& range, Arguments&&... arguments) const {
    Adapter<Range>::template run<pattern>(range, static_cast<Arguments&&>(arguments)...);
  }
};

}  // namespace berth::detail
