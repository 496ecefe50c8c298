// How another library's policies, spaces and arrays reach Berth: it specialises Adapter for them.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <berth/core/properties/concepts.hpp>

namespace berth::detail {

/// What a foreign type stands for, and what its Adapter has beside `kind`.
enum class Foreign : std::uint8_t {
  policy,  ///< `adopt(policy)` returns a Policy.
  count,   ///< `adopt<Functor>(count)` returns a Policy.
  space,   ///< `adopt(instance)` returns an ExecutionSpace.
  /// `span<T, Space>(what, array, shape)` returns its elements, or throws Error;
  /// `elements<Space>(what, array)` does so for any type and shape.
  array,
  nested_range  ///< `run<Pattern>(range, functor, results...)` runs it inside a team.
};

template <class T>
struct Adapter;

template <class T, Foreign kind>
concept Adapted = requires { requires Adapter<std::remove_cvref_t<T>>::kind == kind; };

template <class P>
concept AnyPolicy = Policy<P> || Adapted<P, Foreign::policy>;

/// What takes properties, and can be launched.
template <class P>
concept AnyWork = AnyPolicy<P> || Adapted<P, Foreign::count>;

template <class Functor = void, AnyWork P>
constexpr decltype(auto) as_policy(P const& work) {
  if constexpr (Policy<P>) {
    return work;  // NOLINT(bugprone-return-const-ref-from-parameter)
  } else if constexpr (Adapted<P, Foreign::count>) {
    return Adapter<P>::template adopt<Functor>(work);
  } else {
    return Adapter<P>::adopt(work);
  }
}

template <class P, class Functor = void>
using AsPolicy = std::remove_cvref_t<decltype(as_policy<Functor>(std::declval<P const&>()))>;

/// The space of an adopted policy has a `dispatch`, whose `enter<pattern, action>(label, policy,
/// functor, results...)` makes the operation and launches it.
template <class P>
concept OwnPolicy = Policy<P> && !requires { typename P::execution_space::dispatch; };

/// Whether launches on both run in one place, as far as types tell.
template <class A, class B>
concept SameSpace =
    std::is_same_v<A, B> || std::is_same_v<typename A::instance_type, typename B::instance_type>;

template <class P>
concept ForeignWork = AnyWork<P> && !OwnPolicy<P>;

}  // namespace berth::detail
