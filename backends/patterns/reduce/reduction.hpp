// A functor with its operators and the places of its results: all that a back end needs to know
// about a reduction or a scan. There are two kinds, with one interface. A value is `count()`
// consecutive `Element`s, and is passed as a pointer to the first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <berth/backends/patterns/reduce/operators.hpp>
#include <berth/backends/patterns/reduce/target.hpp>
#include <berth/policies/policy_base.hpp>

namespace berth::detail {

template <std::size_t I, class T>
struct Slot {
  T value;
};

/// A tuple that device code can use, and that is as trivial as its members.
template <class Indices, class... T>
struct Pack;

template <std::size_t... I, class... T>
struct Pack<std::index_sequence<I...>, T...> : Slot<I, T>... {};

template <std::size_t I, class T>
BERTH_INLINE_FUNCTION T& at(Slot<I, T>& slot) {
  return slot.value;
}

template <std::size_t I, class T>
BERTH_INLINE_FUNCTION T const& at(Slot<I, T> const& slot) {
  return slot.value;
}

template <class Calls, class Functor, class Indices, class... Operators>
struct ValueReduction;

/// One or several values of fixed size. `Calls` is a Calling.
template <class Calls, class Functor, std::size_t... I, class... Operators>
struct ValueReduction<Calls, Functor, std::index_sequence<I...>, Operators...> {
  static_assert(sizeof...(I) <= max_results, "berth: a launch has at most 32 results");

  using functor_type = Functor;
  using Caller = typename Calls::Caller;
  using Tag = typename Calls::Tag;
  using Element = Pack<std::index_sequence<I...>, typename Operators::value_type...>;
  static constexpr bool is_array = false;

  static constexpr bool of_numbers = (std::is_arithmetic_v<typename Operators::value_type> && ...);
  static constexpr bool of_reals =
      (std::is_floating_point_v<typename Operators::value_type> && ...);

  /// Whether a launch of `P` can call the functor. `After` follows the values.
  template <class P, class... After>
  static constexpr bool fits =
      P::template accepts<Functor, typename Operators::value_type&..., After...>;

  /// Whether it would take temporaries too, as it does if its parameters lack their `&`.
  template <class P, class... After>
  static constexpr bool copies =
      P::template accepts<Functor, typename Operators::value_type..., After...>;

  Functor const* functor;
  Pack<std::index_sequence<I...>, Operators...> operators;
  Target targets[sizeof...(I)];

  static BERTH_FUNCTION constexpr std::size_t count() { return 1; }
  /// The elements from one thread's value to the next.
  static BERTH_FUNCTION constexpr std::size_t stride() { return 1; }

  BERTH_INLINE_FUNCTION void init(Element* value) const {
    (at<I>(operators).init(*functor, at<I>(*value)), ...);
  }

  BERTH_INLINE_FUNCTION void join(Element* into, Element const* from) const {
    (at<I>(operators).join(*functor, at<I>(*into), at<I>(*from)), ...);
  }

  /// Lets the functor add one item to the value.
  BERTH_DETAIL_UNCHECKED
  template <class... Arguments>
  BERTH_INLINE_FUNCTION void add(Element* value, Arguments const&... arguments) const {
    if constexpr ((breaks_ties<Operators> || ...)) {
      // Else the functor would settle the ties among one thread's items, which hints decide.
      Element item = identity();
      call<Caller, Tag>(*functor, arguments..., at<I>(item)...);
      join(value, &item);
    } else {
      call<Caller, Tag>(*functor, arguments..., at<I>(*value)...);
    }
  }

  template <class Index>
  BERTH_INLINE_FUNCTION void scan(Element* value, Index const& index, bool final) const {
    call<Caller, Tag>(*functor, index, at<I>(*value)..., static_cast<bool const&>(final));
  }

  /// Applies `final`, and writes the results.
  BERTH_INLINE_FUNCTION void deliver(Element* value) const {
    (at<I>(operators).final(*functor, at<I>(*value)), ...);
    deliver_total(value);
  }

  /// As in Kokkos, a scan's total passes through no `final`.
  BERTH_INLINE_FUNCTION void deliver_total(Element const* value) const {
    (store(targets[I].address, at<I>(*value)), ...);
  }

  BERTH_DETAIL_UNCHECKED
  [[nodiscard]] BERTH_INLINE_FUNCTION Element identity() const {
    Element value{};
    init(&value);
    return value;
  }

  BERTH_DETAIL_UNCHECKED
  [[nodiscard]] BERTH_INLINE_FUNCTION Element joined(Element left, Element const& right) const {
    join(&left, &right);
    return left;
  }

 private:
  template <class T>
  static BERTH_INLINE_FUNCTION void store(void* address, T const& value) {
    if (address != nullptr) Caller::assign(*static_cast<T*>(address), value);
  }
};

/// An array whose length is known at run time.
template <class Calls, class Functor, class T>
struct ArrayReduction {
  using functor_type = Functor;
  using Caller = typename Calls::Caller;
  using Tag = typename Calls::Tag;
  using Element = T;
  static constexpr bool is_array = true;
  static constexpr bool of_numbers = false;

  // Without the functor's own operators, threads can share an array element by element.
  using Init = InitOf<Functor const, Tag, T[]>;
  using Join = JoinOf<Functor const, Tag, T[]>;
  static constexpr bool own_init = Init::exists;
  static constexpr bool own_join = Join::exists;

  template <class P, class... After>
  static constexpr bool fits = P::template accepts<Functor, T*, After...>;

  Functor const* functor;
  Target targets[1];

  [[nodiscard]] BERTH_FUNCTION std::size_t count() const { return targets[0].bytes / sizeof(T); }
  /// Odd, so that the threads of a warp meet different banks of shared memory.
  [[nodiscard]] BERTH_FUNCTION std::size_t stride() const { return count() | 1; }

  BERTH_INLINE_FUNCTION void init_element(T& element) const {
    BySum<Caller, T>::init(*functor, element);
  }

  static BERTH_INLINE_FUNCTION void join_element(T& into, T const& from) {
    Caller::add(into, from);
  }

  BERTH_INLINE_FUNCTION void init(T* value) const {
    if constexpr (own_init) {
      Init::template call<Caller>(*functor, value);
    } else {
      for (std::size_t i = 0; i < count(); ++i) init_element(value[i]);
    }
  }

  BERTH_INLINE_FUNCTION void join(T* into, T const* from) const {
    if constexpr (own_join) {
      Join::template call<Caller>(*functor, into, from);
    } else {
      for (std::size_t i = 0; i < count(); ++i) join_element(into[i], from[i]);
    }
  }

  template <class... Arguments>
  BERTH_INLINE_FUNCTION void add(T* value, Arguments const&... arguments) const {
    call<Caller, Tag>(*functor, arguments..., value);
  }

  BERTH_INLINE_FUNCTION void apply_final(T* value) const {
    Calls::template final<T[]>(*functor, value);
  }

  /// Writes every `step`th element of the result, from the `first` on.
  BERTH_INLINE_FUNCTION void write(T const* value, std::size_t first, std::size_t step) const {
    if (auto* const result = static_cast<T*>(targets[0].address)) {
      for (std::size_t i = first; i < count(); i += step) Caller::assign(result[i], value[i]);
    }
  }

  BERTH_INLINE_FUNCTION void deliver(T* value) const {
    apply_final(value);
    write(value, 0, 1);
  }
};

/// The same reduction, with another copy of its functor.
BERTH_DETAIL_UNCHECKED
template <class Reduction, class Functor>
BERTH_INLINE_FUNCTION Reduction with_functor(Reduction reduction, Functor const& functor) {
  reduction.functor = __builtin_addressof(functor);
  return reduction;
}

/// Turns a reduction and a value into a functor for a plain loop.
template <class Reduction>
struct AddTo {
  Reduction const& reduction;
  typename Reduction::Element* value;

  template <class... Arguments>
  BERTH_INLINE_FUNCTION void operator()(Arguments const&... arguments) const {
    reduction.add(value, arguments...);
  }
};

}  // namespace berth::detail
