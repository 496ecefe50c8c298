// The operator behind one result: a reducer's, the functor's own, or a sum. Each has `init`, `join`
// and `final`, which take the functor first.
#pragma once

#include <cstddef>
#include <type_traits>

#include <berth/policies/reducers.hpp>

namespace berth::detail {

template <Reducer R>
struct ByReducer {
  using value_type = typename R::value_type;
  R reducer;

  BERTH_DETAIL_CALLS_ANY_FUNCTOR
  template <class Functor>
  BERTH_INLINE_FUNCTION void init(Functor const& /*functor*/, value_type& value) const {
    reducer.init(value);
  }

  BERTH_DETAIL_CALLS_ANY_FUNCTOR
  template <class Functor>
  BERTH_INLINE_FUNCTION void join(Functor const& /*functor*/, value_type& into,
                                  value_type const& from) const {
    reducer.join(into, from);
  }

  BERTH_DETAIL_CALLS_ANY_FUNCTOR
  template <class Functor>
  BERTH_INLINE_FUNCTION void final(Functor const& /*functor*/, value_type& value) const {
    if constexpr (requires { reducer.final(value); }) reducer.final(value);
  }
};

/// Whether `join` has a rule for equal values, which the functor may not keep.
template <class Operator>
inline constexpr bool breaks_ties = false;

template <Reducer R>
inline constexpr bool breaks_ties<ByReducer<R>> = requires { typename R::breaks_ties; };

template <class T>
struct BySum {
  using value_type = T;

  BERTH_DETAIL_CALLS_ANY_FUNCTOR
  template <class Functor>
  static BERTH_INLINE_FUNCTION void init(Functor const& /*functor*/, T& value) {
    value = reduction_identity<T>::sum();
  }

  template <class Functor>
  static BERTH_INLINE_FUNCTION void join(Functor const& /*functor*/, T& into, T const& from) {
    add_to(into, from);
  }

  template <class Functor>
  static BERTH_INLINE_FUNCTION void final(Functor const& /*functor*/, T& /*value*/) {}
};

/// Stands in for a work tag where there is none. No member function takes it.
struct NoTag {};

/// Calls a functor's own `init`, `join` or `final`, with the work tag if it takes one. Each returns
/// whether there is such a function, as a type.
template <class WorkTag>
struct OwnOperator {
  using Tag = std::conditional_t<std::is_void_v<WorkTag>, NoTag, WorkTag>;

  BERTH_DETAIL_CALLS_ANY_FUNCTOR
  template <class Functor, class Value>
  static BERTH_INLINE_FUNCTION auto init(Functor& functor, Value& value) {
    constexpr bool tagged = requires { functor.init(Tag{}, value); };
    constexpr bool plain = requires { functor.init(value); };
    if constexpr (tagged) {
      functor.init(Tag{}, value);
    } else if constexpr (plain) {
      functor.init(value);
    }
    return std::bool_constant<(tagged || plain)>{};
  }

  BERTH_DETAIL_CALLS_ANY_FUNCTOR
  template <class Functor, class Into, class From>
  static BERTH_INLINE_FUNCTION auto join(Functor& functor, Into& into, From const& from) {
    constexpr bool tagged = requires { functor.join(Tag{}, into, from); };
    constexpr bool plain = requires { functor.join(into, from); };
    if constexpr (tagged) {
      functor.join(Tag{}, into, from);
    } else if constexpr (plain) {
      functor.join(into, from);
    }
    return std::bool_constant<(tagged || plain)>{};
  }

  BERTH_DETAIL_CALLS_ANY_FUNCTOR
  template <class Functor, class Value>
  static BERTH_INLINE_FUNCTION auto final(Functor& functor, Value& value) {
    constexpr bool tagged = requires { functor.final(Tag{}, value); };
    constexpr bool plain = requires { functor.final(value); };
    if constexpr (tagged) {
      functor.final(Tag{}, value);
    } else if constexpr (plain) {
      functor.final(value);
    }
    return std::bool_constant<(tagged || plain)>{};
  }

  template <class Functor, class Value>
  static constexpr bool has_init =
      decltype(init(std::declval<Functor&>(), std::declval<Value&>()))::value;

  template <class Functor, class Value, class From = Value>
  static constexpr bool has_join = decltype(join(std::declval<Functor&>(), std::declval<Value&>(),
                                                 std::declval<From&>()))::value;

  template <class Functor, class Value>
  static constexpr bool has_final =
      decltype(final(std::declval<Functor&>(), std::declval<Value&>()))::value;

  /// False if the functor has one that Berth cannot call, and would take for a sum unnoticed.
  template <class Functor, class Value, class From = Value>
  static constexpr bool well_formed =
      has_init<Functor, Value> == has_init<Functor const, Value> &&
      has_join<Functor, Value> == has_join<Functor const, Value, From> &&
      has_final<Functor, Value> == has_final<Functor const, Value>;
};

/// What the functor leaves out is that of a sum.
template <class Tag, class T>
struct ByFunctor {
  using value_type = T;
  using Own = OwnOperator<Tag>;

  BERTH_DETAIL_CALLS_ANY_FUNCTOR
  template <class Functor>
  static BERTH_INLINE_FUNCTION void init(Functor const& functor, T& value) {
    if constexpr (Own::template has_init<Functor const, T>) {
      Own::init(functor, value);
    } else {
      BySum<T>::init(functor, value);
    }
  }

  template <class Functor>
  static BERTH_INLINE_FUNCTION void join(Functor const& functor, T& into, T const& from) {
    if constexpr (Own::template has_join<Functor const, T>) {
      Own::join(functor, into, from);
    } else {
      add_to(into, from);
    }
  }

  template <class Functor>
  static BERTH_INLINE_FUNCTION void final(Functor const& functor, T& value) {
    Own::final(functor, value);
  }
};

}  // namespace berth::detail
