// What a scatter can add into, and the checks of its arguments.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>

#include <berth/backends/patterns/reduce/operation.hpp>
#include <berth/backends/patterns/scatter/scatter.hpp>
#include <berth/core/properties/adapter.hpp>

namespace berth::detail {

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
  if constexpr (!ScatterTarget<Target>) {
    static_assert(
        !Policy<P>,
        "berth: a scatter's target must be a Buffer, a span, a vector or a View that can be "
        "written to, of numbers of 4 or 8 bytes, or of plain structs of them");
    return false;
  } else if constexpr (!within_reach<typename P::execution_space, Target>()) {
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

/// In the order in which they lie in memory. Throws Error if there are gaps between them.
template <class Space, ScatterTarget Target>
std::span<TargetValue<Target>> target_elements(Target& target) {
  if constexpr (Adapted<Target, Foreign::array>) {
    return Adapter<std::remove_cv_t<Target>>::template elements<Space>("the target of a scatter",
                                                                       target);
  } else {
    if constexpr (requires { target.span_is_contiguous(); }) {
      if (!target.span_is_contiguous()) fail("the target of a scatter must be contiguous");
    }
    return {target.data(), static_cast<std::size_t>(target.size())};
  }
}

}  // namespace berth::detail
