// The operator behind one result: a reducer's, the functor's own, or a sum. Each has `init`, `join`
// and `final`, which take the functor first.
#pragma once

#include <cstddef>
#include <type_traits>

#include <berth/backends/patterns/reduce/operator_members.hpp>
#include <berth/policies/callers.hpp>
#include <berth/policies/reducers.hpp>

namespace berth::detail {

/// How a reduction calls users' code.
template <class ItsCaller, class ItsTag, bool HasResult = true>
struct Calling {
  using Caller = ItsCaller;
  using Tag = ItsTag;

  /// Where there is no result, a `final` that only reads is how the value gets out.
  template <class Value, class Functor, class Argument>
  static BERTH_INLINE_FUNCTION void final([[maybe_unused]] Functor const& functor,
                                          [[maybe_unused]] Argument& value) {
    using Final = FinalOf<Functor const, Tag, Value>;
    if constexpr (HasResult ? Final::exists : Final::callable) {
      Final::template call<Caller>(functor, value);
    }
  }
};

template <class Caller, Reducer R>
struct ByReducer {
  using value_type = typename R::value_type;
  static_assert(JoinOf<R const, void, value_type>::exists,
                "berth: a reducer's join must take its first argument by reference");

  R reducer;

  template <class Functor>
  BERTH_INLINE_FUNCTION void init(Functor const& /*functor*/, value_type& value) const {
    Caller::init(reducer, value);
  }

  template <class Functor>
  BERTH_INLINE_FUNCTION void join(Functor const& /*functor*/, value_type& into,
                                  value_type const& from) const {
    Caller::join(reducer, into, from);
  }

  template <class Functor>
  BERTH_INLINE_FUNCTION void final(Functor const& /*functor*/, value_type& value) const {
    Calling<Caller, void>::template final<value_type>(reducer, value);
  }
};

/// Whether `join` has a rule for equal values, which the functor may not keep.
template <class Operator>
inline constexpr bool breaks_ties = false;

template <class Caller, Reducer R>
inline constexpr bool breaks_ties<ByReducer<Caller, R>> = requires { typename R::breaks_ties; };

template <class Caller, class T>
struct BySum {
  using value_type = T;

  template <class Functor>
  static BERTH_INLINE_FUNCTION void init(Functor const& /*functor*/, T& value) {
    Caller::template start_sum<reduction_identity<T>>(value);
  }

  template <class Functor>
  static BERTH_INLINE_FUNCTION void join(Functor const& /*functor*/, T& into, T const& from) {
    Caller::add(into, from);
  }

  template <class Functor>
  static BERTH_INLINE_FUNCTION void final(Functor const& /*functor*/, T& /*value*/) {}
};

/// What the functor leaves out is that of a sum. `Calls` is a Calling.
template <class Calls, class T>
struct ByFunctor {
  using value_type = T;
  using Caller = typename Calls::Caller;

  template <class Functor>
  static BERTH_INLINE_FUNCTION void init(Functor const& functor, T& value) {
    using Init = InitOf<Functor const, typename Calls::Tag, T>;
    if constexpr (Init::exists) {
      Init::template call<Caller>(functor, value);
    } else {
      BySum<Caller, T>::init(functor, value);
    }
  }

  template <class Functor>
  static BERTH_INLINE_FUNCTION void join(Functor const& functor, T& into, T const& from) {
    using Join = JoinOf<Functor const, typename Calls::Tag, T>;
    if constexpr (Join::exists) {
      Join::template call<Caller>(functor, into, from);
    } else {
      Caller::add(into, from);
    }
  }

  template <class Functor>
  static BERTH_INLINE_FUNCTION void final(Functor const& functor, T& value) {
    Calls::template final<T>(functor, value);
  }
};

}  // namespace berth::detail
