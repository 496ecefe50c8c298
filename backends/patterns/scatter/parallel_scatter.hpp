// `parallel_scatter` and `explain_scatter`.
#pragma once

#include <span>
#include <string_view>
#include <type_traits>

#include <berth/backends/patterns/reduce/operation.hpp>
#include <berth/backends/patterns/scatter/operation.hpp>

namespace berth {
namespace detail {

template <class Target>
using TargetValue = std::remove_pointer_t<decltype(std::declval<Target&>().data())>;

template <class Target>
concept ScatterTarget = requires(Target& target) {
  { target.size() } -> std::convertible_to<std::size_t>;
  requires ScatterValue<TargetValue<Target>>;
};

/// As `check_pattern`.
template <Policy P, class Functor, class Target>
constexpr bool check_scatter() {
  using Space = typename P::execution_space;
  if constexpr (requires { typename Space::dispatch; }) {
    static_assert(!Policy<P>, "berth: parallel_scatter takes Berth's own policies and spaces");
    return false;
  } else if constexpr (!ScatterTarget<Target>) {
    static_assert(!Policy<P>,
                  "berth: a scatter's target must be a Buffer, a span or a vector that can be "
                  "written to, of numbers of 4 or 8 bytes, or of plain structs of them");
    return false;
  } else if constexpr (!within_reach<Space, Target>()) {
    static_assert(!Policy<P>, "berth: this launch cannot write to a Buffer on that GPU");
    return false;
  } else {
    constexpr bool callable = signature_hidden<Functor> ||
                              P::template accepts<Functor, Scatter<TargetValue<Target>> const&>;
    static_assert(callable,
                  "berth: a scatter's functor needs a const operator() that takes the policy's "
                  "work tag, if it has one, its indices or its team member, and a "
                  "berth::Scatter<T> const& of the target's type");
    return check_compiler<P>() && callable;
  }
}

template <Action action>
struct ScatterEntryPoint {
  template <OwnPolicy P, class Functor, class Target>
  ActionResult<action> operator()(std::string_view label, P const& policy, Functor const& functor,
                                  Target&& target) const {
    if constexpr (check_scatter<P, Functor, Target>()) {
      if constexpr (requires { target.span_is_contiguous(); }) {
        if (!target.span_is_contiguous()) fail("the target of a scatter must be contiguous");
      }
      using Scatter = ScatterOperation<P, Functor, TargetValue<Target>>;
      return perform<action>(
          label, policy, Scatter(policy, functor, std::span(target.data(), target.size()), label));
    } else {
      return ActionResult<action>();
    }
  }

  template <OwnPolicy P, class Functor, class Target>
  ActionResult<action> operator()(P const& policy, Functor const& functor, Target&& target) const {
    return (*this)(std::string_view{}, policy, functor, std::forward<Target>(target));
  }
};

}  // namespace detail

/// `parallel_scatter([label,] policy, functor, target)` calls `functor(item..., scatter)` for each
/// item, and the functor calls `scatter.add(index, value)` any number of times. The values are
/// added to what the target holds: a Buffer, or a span or vector in the space's memory.
/// On a GPU it returns before the work is done.
inline constexpr detail::ScatterEntryPoint<detail::Action::run> parallel_scatter{};

/// As `explain`, with the arguments of `parallel_scatter`. `plan.scatter` has the method.
inline constexpr detail::ScatterEntryPoint<detail::Action::explain> explain_scatter{};

}  // namespace berth
