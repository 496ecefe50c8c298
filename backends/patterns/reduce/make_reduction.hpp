// Reads a functor and the result arguments, as Kokkos does, and makes the reduction they mean.
#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include <berth/backends/patterns/reduce/reduction.hpp>
#include <berth/core/support/integers.hpp>

namespace berth::detail {

/// What arguments that mean no reduction come to.
struct NoReduction {};

template <class Result>
concept ReducerArgument = Reducer<std::remove_cvref_t<Result>>;

template <class Result>
concept SumReducer = std::is_same_v<Result, Sum<typename Result::value_type>>;

/// As in Kokkos, a plain result among several is a sum, whatever the functor defines.
template <class Calls, bool Alone, class Result>
BERTH_INLINE_FUNCTION auto operator_of(Result& result) {
  using Caller = typename Calls::Caller;
  using Plain = std::remove_const_t<Result>;
  if constexpr (SumReducer<Plain>) {
    return BySum<Caller, typename Plain::value_type>{};  // So that the caller checks `+=`.
  } else if constexpr (ReducerArgument<Result>) {
    return ByReducer<Caller, Plain>{result};
  } else if constexpr (Alone) {
    return ByFunctor<Calls, ValueOf<Result>>{};
  } else {
    return BySum<Caller, ValueOf<Result>>{};
  }
}

template <class Caller, class Result>
BERTH_INLINE_FUNCTION Target target_of(Result& result) {
  if constexpr (ReducerArgument<Result>) {
    return {__builtin_addressof(Caller::reference(result)), sizeof(typename Result::value_type)};
  } else {
    return {address_of_value(result), sizeof(ValueOf<Result>)};
  }
}

template <class Tag, class Functor, class Value>
BERTH_INLINE_FUNCTION constexpr void check_own_operator() {
  static_assert(operators_are_callable<Functor, Tag, Value>(),
                "berth: a functor's init, join and final must be const, and so must join's second "
                "argument; no other overload may make a call to them ambiguous");
}

template <class Result>
concept ValueResult = ReducerArgument<Result> || Writable<Result>;

/// `Maker` is the caller for the code that runs now, which for a whole launch is on the host.
template <class Calls, class Maker, class Functor, class... Results>
BERTH_INLINE_FUNCTION auto make_value_reduction(Functor const& functor, Results&... results) {
  constexpr bool alone = sizeof...(Results) == 1;
  if constexpr (alone && !(ReducerArgument<Results> || ...)) {
    check_own_operator<typename Calls::Tag, Functor, ValueOf<Results>...>();
  }
  return ValueReduction<Calls, Functor, std::index_sequence_for<Results...>,
                        decltype(operator_of<Calls, alone>(results))...>{
      __builtin_addressof(functor),
      {{operator_of<Calls, alone>(results)}...},
      {target_of<Maker>(results)...}};
}

/// For a reduction or a scan inside a team.
template <class Functor, class... Results>
BERTH_INLINE_FUNCTION auto make_nested_reduction(Functor const& functor, Results&... results) {
  return make_value_reduction<Calling<NestedCaller, void>, NestedCaller>(functor, results...);
}

/// Stands in for a work tag where there is none. No member function takes it.
struct NoTag {};

/// Finds the value in the signature of a functor's one call operator that fits.
template <class Tag, class... After>
struct Signature {
  template <class R, class Class, class Item, class Value>
    requires std::is_void_v<Tag>
  static Value find(R (Class::*)(Item, Value&, After...) const);

  using Tagged = std::conditional_t<std::is_void_v<Tag>, NoTag, Tag>;
  template <class R, class Class, class Item, class Value>
  static Value find(R (Class::*)(Tagged, Item, Value&, After...) const);
  template <class R, class Class, class Item, class Value>
  static Value find(R (Class::*)(Tagged const&, Item, Value&, After...) const);
};

/// The value of a launch that has no result to show it; void if the functor does not either.
template <class Tag, class Functor>
BERTH_FUNCTION auto* declared_value() {
  using Plain = Signature<Tag>;
  using Scan = Signature<Tag, bool>;
  using ScanByReference = Signature<Tag, bool const&>;
  if constexpr (requires { typename Functor::value_type; }) {
    return static_cast<std::remove_extent_t<typename Functor::value_type>*>(nullptr);
  } else if constexpr (requires { Scan::find(&Functor::operator()); }) {
    return static_cast<decltype(Scan::find(&Functor::operator()))*>(nullptr);
  } else if constexpr (requires { ScanByReference::find(&Functor::operator()); }) {
    return static_cast<decltype(ScanByReference::find(&Functor::operator()))*>(nullptr);
  } else if constexpr (requires { Plain::find(&Functor::operator()); }) {
    return static_cast<decltype(Plain::find(&Functor::operator()))*>(nullptr);
  } else {
    return static_cast<void*>(nullptr);
  }
}

template <class Tag, class Functor>
using DeclaredValue = std::remove_pointer_t<decltype(declared_value<Tag, Functor>())>;

template <class Functor>
concept DeclaresArray = std::is_unbounded_array_v<typename Functor::value_type>;

template <class Result>
concept Sized = HasElements<Result> || std::is_bounded_array_v<Result>;

template <class Result>
auto* first_element(Result& result) {
  if constexpr (Sized<Result>) {
    return std::data(result);
  } else {
    return address_of_value(result);
  }
}

template <class Result>
using ElementOf = std::remove_pointer_t<decltype(first_element(std::declval<Result&>()))>;

/// `size` is the result's, or -1 if it does not know it.
template <class Calls, class Functor, class T>
auto make_array_reduction(Functor const& functor, T* result, std::ptrdiff_t size) {
  check_own_operator<typename Calls::Tag, Functor, T[]>();
  constexpr std::size_t most = (std::size_t{1} << 30) / sizeof(T);
  std::size_t count = 0;
  if constexpr (requires { functor.value_count; }) {
    count = checked<std::size_t>("the functor's value_count", functor.value_count, 0, most);
    if (size >= 0 && std::cmp_less(size, count)) {
      fail("the functor's value_count is ", count, ", but the result has ", size, " elements");
    }
  } else {
    count = checked<std::size_t>("the length of a reduction's array", size, 0, most);
  }
  return ArrayReduction<Calls, Functor, T>{std::addressof(functor), {{result, count * sizeof(T)}}};
}

/// Whether a launch of `P` with this one result reduces an array.
template <class P, class Functor, class Result>
constexpr bool means_array() {
  if constexpr (ReducerArgument<Result> || !(Sized<Result> || std::is_pointer_v<Result>)) {
    return false;
  } else if constexpr (DeclaresArray<Functor>) {
    return true;
  } else {
    // The value is tried first: a generic lambda would not compile with a pointer in its place.
    return requires {
      requires !P::template accepts<Functor, ValueOf<Result>&>;
      requires P::template accepts<Functor, ElementOf<Result>*>;
    };
  }
}

/// Returns NoReduction, after a compile error, if the arguments are wrong. Throws Error for a
/// result that is null or has the wrong size.
template <Policy P, class Functor, class... Results>
auto make_reduction(Functor const& functor, Results&&... results) {
  using Tag = typename P::work_tag;
  using Calls = Calling<CallerOn<typename P::execution_space>, Tag, (sizeof...(Results) > 0)>;
  if constexpr (sizeof...(Results) == 0) {
    using Value = DeclaredValue<Tag, Functor>;
    if constexpr (!ReductionValue<Value>) {
      static_assert(ReductionValue<Value>,
                    "berth: pass a result, or give the functor a value_type");
      return NoReduction{};
    } else if constexpr (DeclaresArray<Functor>) {
      return make_array_reduction<Calls>(functor, static_cast<Value*>(nullptr), -1);
    } else {
      check_own_operator<Tag, Functor, Value>();
      return ValueReduction<Calls, Functor, std::index_sequence<0>, ByFunctor<Calls, Value>>{
          std::addressof(functor), {}, {}};
    }
  } else if constexpr (sizeof...(Results) == 1 &&
                       (means_array<P, Functor, std::remove_reference_t<Results>>() && ...)) {
    return (
        [&]<class Result>(Result& result) {
          static_assert(
              Sized<Result> || requires { functor.value_count; },
              "berth: give the array's length: pass a span, or add a value_count");
          std::ptrdiff_t size = -1;
          if constexpr (Sized<Result>) size = static_cast<std::ptrdiff_t>(std::size(result));
          return make_array_reduction<Calls>(functor, first_element(result), size);
        }(results),
        ...);
  } else if constexpr ((ValueResult<Results> && ...)) {
    return make_value_reduction<Calls, HostCaller>(functor, results...);
  } else {
    static_assert((ValueResult<Results> && ...),
                  "berth: a result is a reducer, a variable that is not const, or a pointer, span "
                  "or Buffer that leads to one");
    return NoReduction{};
  }
}

}  // namespace berth::detail
