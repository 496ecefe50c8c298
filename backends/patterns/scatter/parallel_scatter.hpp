// `parallel_scatter` and `explain_scatter`.
#pragma once

#include <string_view>
#include <utility>

#include <berth/backends/patterns/scatter/operation.hpp>
#include <berth/backends/patterns/scatter/target.hpp>

namespace berth {
namespace detail {

template <Action action>
struct ScatterEntryPoint {
  template <AnyWork P, class Functor, class Target>
  ActionResult<action> operator()(std::string_view label, P const& work, Functor const& functor,
                                  Target&& target) const {
    if constexpr (!OwnPolicy<P>) {
      using Dispatch = typename AsPolicy<P, Functor>::execution_space::dispatch;
      return Dispatch::template scatter<action>(label, as_policy<Functor>(work), functor, target);
    } else if constexpr (check_scatter<P, Functor, Target>()) {
      using Scatter = ScatterOperation<P, Functor, TargetValue<Target>>;
      return perform<action>(
          label, work,
          Scatter(work, functor, target_elements<typename P::execution_space>(target), label));
    } else {
      return ActionResult<action>();
    }
  }

  template <AnyWork P, class Functor, class Target>
  ActionResult<action> operator()(P const& work, Functor const& functor, Target&& target) const {
    return (*this)(std::string_view{}, work, functor, std::forward<Target>(target));
  }
};

}  // namespace detail

/// `parallel_scatter([label,] policy, functor, target)` calls `functor(item..., scatter)` for each
/// item, and the functor calls `scatter.add(index, value)` any number of times. The values are
/// added to what the target holds: a Buffer, or a span, a vector or a View in the space's memory.
/// On a GPU it returns before the work is done.
inline constexpr detail::ScatterEntryPoint<detail::Action::run> parallel_scatter{};

/// As `explain`, with the arguments of `parallel_scatter`. `plan.scatter` has the method. It
/// never calls the functor, so on the host its plan can be `provisional`.
inline constexpr detail::ScatterEntryPoint<detail::Action::explain> explain_scatter{};

}  // namespace berth
