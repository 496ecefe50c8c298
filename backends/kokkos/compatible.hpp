// Whether a launch that Berth can make is also one for Kokkos, with the same meaning. Berth takes
// more kinds of results and operators, and a launch with those must go on compiling.
#pragma once

#include <tuple>
#include <type_traits>

#include <berth/backends/kokkos/results.hpp>
#include <berth/backends/patterns/reduce/make_reduction.hpp>

namespace berth::detail::kokkos {

/// Earlier versions need `volatile` overloads, and read the value's type off the functor.
constexpr bool kokkos_4 = KOKKOS_VERSION >= 40000;

/// Whether the functor has a member with just these parameters, which is what Kokkos looks for.
template <class Member, class Functor, class... Parameters>
constexpr bool declares() {
  // NOLINTNEXTLINE(misc-redundant-expression): the check does not see the template arguments
  return Member::template has_type<Functor, void (Functor::*)(Parameters...) const>() ||
         Member::template has_type<Functor, void (*)(Parameters...)>();
}

template <class Member, class Functor, class Tag, class... Parameters>
constexpr bool kokkos_finds() {
  bool found = declares<Member, Functor, Parameters...>();
  if constexpr (!std::is_void_v<Tag>) {
    found = found || declares<Member, Functor, Tag, Parameters...>() ||
            declares<Member, Functor, Tag const&, Parameters...>();
  }
  return found;
}

/// Whether Kokkos finds the same `init`, `join` and `final` in the functor as Berth does. `Value`
/// may be `T[]`.
template <class Functor, class Tag, class Value>
constexpr bool same_operators() {
  using Element = std::remove_extent_t<Value>;
  using Into = std::conditional_t<std::is_array_v<Value>, Element*, Element&>;
  using From = std::conditional_t<std::is_array_v<Value>, Element const*, Element const&>;
  constexpr bool inits = InitOf<Functor, Tag, Value>::callable;
  constexpr bool joins = JoinOf<Functor, Tag, Value>::callable;
  constexpr bool finishes = FinalOf<Functor, Tag, Value>::callable;
  if constexpr (!inits && !joins && !finishes) {
    return kokkos_4 || std::is_arithmetic_v<Value>;
  } else {
    return kokkos_4 && inits == kokkos_finds<InitMember, Functor, Tag, Into>() &&
           joins == kokkos_finds<JoinMember, Functor, Tag, Into, From>() &&
           finishes == kokkos_finds<FinalMember, Functor, Tag, Into>();
  }
}

/// The value behind a variable or a View of rank 0; void for any other result.
template <class Result>
auto* scalar_of() {
  using Plain = std::remove_reference_t<Result>;
  if constexpr (IsView<Plain>) {
    return static_cast<std::conditional_t<Plain::rank == 0, typename Plain::value_type, void>*>(
        nullptr);
  } else if constexpr (std::is_lvalue_reference_v<Result> && !Sized<Plain> &&
                       !std::is_pointer_v<Plain> && !std::is_const_v<Plain> && !Reducer<Plain>) {
    return static_cast<Plain*>(nullptr);
  } else {
    return static_cast<void*>(nullptr);
  }
}

template <class Result>
using ScalarOf = std::remove_pointer_t<decltype(scalar_of<Result>())>;

/// Earlier versions move values as whole `int`s.
template <class Value>
concept FitsKokkos3 = sizeof(Value) % sizeof(int) == 0;

template <class Result>
concept KokkosReducer =
    IsReducer<Result> &&
    (kokkos_4 ||
     requires(Result reducer, typename std::remove_cvref_t<Result>::value_type volatile& value) {
       requires FitsKokkos3<decltype(value)>;
       reducer.join(value, value);
     });

/// Whether earlier versions can read the value's type off the functor.
template <class Functor>
concept ShowsOneValue =
    requires { typename Functor::value_type; } || requires { &Functor::operator(); };

template <bool intercepted, class Functor, class Tag, class Value>
constexpr bool takes_value() {
  using Declared = DeclaredValue<Tag, Functor>;
  constexpr bool agrees =
      std::is_same_v<Declared, Value> || ((kokkos_4 || intercepted) && std::is_void_v<Declared>);
  if constexpr (!std::is_void_v<Value> && !DeclaresArray<Functor> && agrees &&
                (kokkos_4 || (ShowsOneValue<Functor> && FitsKokkos3<Value>))) {
    return same_operators<Functor, Tag, Value>();
  } else {
    return false;
  }
}

/// A C array or a View of rank 1, for a functor whose `value_type` says how much of it is meant.
template <class Functor, class Tag, class Result>
constexpr bool takes_elements() {
  using Plain = std::remove_reference_t<Result>;
  using Declared = DeclaredValue<Tag, Functor>;
  constexpr bool is_view = requires {
    requires IsView<Plain> && Plain::rank == 1;
    requires std::is_same_v<typename Plain::value_type, Declared>;
  };
  constexpr bool is_array =
      std::is_bounded_array_v<Plain> && std::is_same_v<std::remove_extent_t<Plain>, Declared>;
  constexpr bool is_counted =
      DeclaresArray<Functor> && requires(Functor const& functor) { functor.value_count; };
  if constexpr (kokkos_4 && requires { typename Functor::value_type; } &&
                (DeclaresArray<Functor> ? is_counted && (is_view || is_array) : is_view)) {
    return same_operators<Functor, Tag, typename Functor::value_type>();
  } else {
    return false;
  }
}

/// A launch that was `intercepted` is known to compile with Kokkos.
template <bool intercepted, Pattern pattern, class Tag, class Functor, class... Results>
constexpr bool kokkos_takes() {
  if constexpr (pattern == Pattern::loop || !std::is_copy_constructible_v<Functor>) {
    return std::is_copy_constructible_v<Functor>;
  } else if constexpr (pattern == Pattern::scan) {
    using Value =
        std::tuple_element_t<0, std::tuple<ScalarOf<Results>..., DeclaredValue<Tag, Functor>>>;
    return sizeof...(Results) <= 1 && takes_value<intercepted, Functor, Tag, Value>() &&
           ((!IsView<Results> || (kokkos_4 && std::is_lvalue_reference_v<Results>)) && ...);
  } else if constexpr (sizeof...(Results) == 1) {
    return ((KokkosReducer<Results> ||
             takes_value<intercepted, Functor, Tag, ScalarOf<Results>>() ||
             takes_elements<Functor, Tag, Results>()) &&
            ...);
  } else {
    return kokkos_4 && sizeof...(Results) > 1 &&
           ((KokkosReducer<Results> || std::is_arithmetic_v<ScalarOf<Results>>) && ...);
  }
}

}  // namespace berth::detail::kokkos
