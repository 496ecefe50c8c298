// The built-in reducers. Their names and values are those of Kokkos.
#pragma once

#include <limits>
#include <type_traits>

#include <berth/core/support/floating_point.hpp>
#include <berth/policies/callers.hpp>
#include <berth/policies/results.hpp>

namespace berth {
namespace detail {

/// At run time it is no constant, which a compiler could discard under -ffast-math.
template <class T>
BERTH_FUNCTION constexpr T infinite_identity() {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::is_constant_evaluated()) {
      return static_cast<T>(__builtin_bit_cast(float, Encoding<float>::infinity));
    }
    return static_cast<T>(positive_infinity<float>());
  } else {
    return std::numeric_limits<T>::infinity();
  }
}

}  // namespace detail

/// The identity of each operator. Specialise it to use the reducers with a type of your own.
template <class T>
struct reduction_identity {
  BERTH_DETAIL_UNCHECKED
  static BERTH_FUNCTION constexpr T sum() { return T{}; }
  static BERTH_FUNCTION constexpr T prod() { return T(1); }
  static BERTH_FUNCTION constexpr T land() { return T(1); }
  static BERTH_FUNCTION constexpr T lor() { return T{}; }
  static BERTH_FUNCTION constexpr T band() { return static_cast<T>(~T{}); }
  static BERTH_FUNCTION constexpr T bor() { return T{}; }

  static BERTH_FUNCTION constexpr T min()
    requires std::numeric_limits<T>::is_specialized
  {
    if constexpr (std::numeric_limits<T>::has_infinity) {
      return detail::infinite_identity<T>();
    } else {
      return std::numeric_limits<T>::max();
    }
  }

  static BERTH_FUNCTION constexpr T max()
    requires std::numeric_limits<T>::is_specialized
  {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::has_infinity) {
      return -detail::infinite_identity<T>();
    } else {
      return Limits::lowest();
    }
  }
};

template <class T, class Index>
struct ValLocScalar {
  T val;
  Index loc;
};

template <class T>
struct MinMaxScalar {
  T min_val;
  T max_val;
};

template <class T, class Index>
struct MinMaxLocScalar {
  T min_val;
  T max_val;
  Index min_loc;
  Index max_loc;
};

namespace detail {

/// Of equal values, the lowest location wins, so the result does not depend on who came first.
template <class T, class Index>
BERTH_INLINE_FUNCTION void take_if(bool better, T& value, Index& location, T const& other,
                                   Index const& other_location) {
  if (better || (other == value && other_location < location)) {
    value = other;
    location = other_location;
  }
}

}  // namespace detail

template <ReductionValue T>
struct Sum : detail::ResultOf<T> {
  using detail::ResultOf<T>::ResultOf;
  static BERTH_FUNCTION void init(T& value) { value = reduction_identity<T>::sum(); }
  static BERTH_FUNCTION void join(T& into, T const& from) {
    detail::WarningCaller::add(into, from);
  }
};

template <ReductionValue T>
struct Prod : detail::ResultOf<T> {
  using detail::ResultOf<T>::ResultOf;
  static BERTH_FUNCTION void init(T& value) { value = reduction_identity<T>::prod(); }
  static BERTH_FUNCTION void join(T& into, T const& from) {
    if constexpr (std::is_arithmetic_v<T>) {
      into = static_cast<T>(into * from);
    } else {
      into *= from;
    }
  }
};

template <ReductionValue T>
struct Min : detail::ResultOf<T> {
  using detail::ResultOf<T>::ResultOf;
  static BERTH_FUNCTION void init(T& value) { value = reduction_identity<T>::min(); }
  static BERTH_FUNCTION void join(T& into, T const& from) {
    if (from < into) into = from;
  }
};

template <ReductionValue T>
struct Max : detail::ResultOf<T> {
  using detail::ResultOf<T>::ResultOf;
  static BERTH_FUNCTION void init(T& value) { value = reduction_identity<T>::max(); }
  static BERTH_FUNCTION void join(T& into, T const& from) {
    if (into < from) into = from;
  }
};

template <ReductionValue T>
struct LAnd : detail::ResultOf<T> {
  using detail::ResultOf<T>::ResultOf;
  static BERTH_FUNCTION void init(T& value) { value = reduction_identity<T>::land(); }
  static BERTH_FUNCTION void join(T& into, T const& from) { into = into && from; }
};

template <ReductionValue T>
struct LOr : detail::ResultOf<T> {
  using detail::ResultOf<T>::ResultOf;
  static BERTH_FUNCTION void init(T& value) { value = reduction_identity<T>::lor(); }
  static BERTH_FUNCTION void join(T& into, T const& from) { into = into || from; }
};

template <ReductionValue T>
struct BAnd : detail::ResultOf<T> {
  using detail::ResultOf<T>::ResultOf;
  static BERTH_FUNCTION void init(T& value) { value = reduction_identity<T>::band(); }
  static BERTH_FUNCTION void join(T& into, T const& from) { into = static_cast<T>(into & from); }
};

template <ReductionValue T>
struct BOr : detail::ResultOf<T> {
  using detail::ResultOf<T>::ResultOf;
  static BERTH_FUNCTION void init(T& value) { value = reduction_identity<T>::bor(); }
  static BERTH_FUNCTION void join(T& into, T const& from) { into = static_cast<T>(into | from); }
};

/// The least value and its location; of several, the lowest. With no item, the location is the
/// largest `Index`.
template <ReductionValue T, ReductionValue Index>
struct MinLoc : detail::ResultOf<ValLocScalar<T, Index>> {
  using value_type = ValLocScalar<T, Index>;
  using breaks_ties = void;
  using detail::ResultOf<value_type>::ResultOf;

  static BERTH_FUNCTION void init(value_type& value) {
    value = {reduction_identity<T>::min(), reduction_identity<Index>::min()};
  }
  static BERTH_FUNCTION void join(value_type& into, value_type const& from) {
    detail::take_if(from.val < into.val, into.val, into.loc, from.val, from.loc);
  }
};

template <ReductionValue T, ReductionValue Index>
struct MaxLoc : detail::ResultOf<ValLocScalar<T, Index>> {
  using value_type = ValLocScalar<T, Index>;
  using breaks_ties = void;
  using detail::ResultOf<value_type>::ResultOf;

  static BERTH_FUNCTION void init(value_type& value) {
    value = {reduction_identity<T>::max(), reduction_identity<Index>::min()};
  }
  static BERTH_FUNCTION void join(value_type& into, value_type const& from) {
    detail::take_if(into.val < from.val, into.val, into.loc, from.val, from.loc);
  }
};

template <ReductionValue T>
struct MinMax : detail::ResultOf<MinMaxScalar<T>> {
  using value_type = MinMaxScalar<T>;
  using detail::ResultOf<value_type>::ResultOf;

  static BERTH_FUNCTION void init(value_type& value) {
    value = {reduction_identity<T>::min(), reduction_identity<T>::max()};
  }
  static BERTH_FUNCTION void join(value_type& into, value_type const& from) {
    Min<T>::join(into.min_val, from.min_val);
    Max<T>::join(into.max_val, from.max_val);
  }
};

template <ReductionValue T, ReductionValue Index>
struct MinMaxLoc : detail::ResultOf<MinMaxLocScalar<T, Index>> {
  using value_type = MinMaxLocScalar<T, Index>;
  using breaks_ties = void;
  using detail::ResultOf<value_type>::ResultOf;

  static BERTH_FUNCTION void init(value_type& value) {
    value = {reduction_identity<T>::min(), reduction_identity<T>::max(),
             reduction_identity<Index>::min(), reduction_identity<Index>::min()};
  }
  static BERTH_FUNCTION void join(value_type& into, value_type const& from) {
    detail::take_if(from.min_val < into.min_val, into.min_val, into.min_loc, from.min_val,
                    from.min_loc);
    detail::take_if(into.max_val < from.max_val, into.max_val, into.max_loc, from.max_val,
                    from.max_loc);
  }
};

// `Max(x)` is `Max<double>(x)` for a double.

template <class R>
BERTH_DETAIL_GUIDE Sum(R&&) -> Sum<detail::ValueOf<R>>;
template <class R>
BERTH_DETAIL_GUIDE Prod(R&&) -> Prod<detail::ValueOf<R>>;
template <class R>
BERTH_DETAIL_GUIDE Min(R&&) -> Min<detail::ValueOf<R>>;
template <class R>
BERTH_DETAIL_GUIDE Max(R&&) -> Max<detail::ValueOf<R>>;
template <class R>
BERTH_DETAIL_GUIDE LAnd(R&&) -> LAnd<detail::ValueOf<R>>;
template <class R>
BERTH_DETAIL_GUIDE LOr(R&&) -> LOr<detail::ValueOf<R>>;
template <class R>
BERTH_DETAIL_GUIDE BAnd(R&&) -> BAnd<detail::ValueOf<R>>;
template <class R>
BERTH_DETAIL_GUIDE BOr(R&&) -> BOr<detail::ValueOf<R>>;
template <class R>
BERTH_DETAIL_GUIDE MinMax(R&&) -> MinMax<decltype(detail::ValueOf<R>::min_val)>;
template <class R>
BERTH_DETAIL_GUIDE MinLoc(R&&)
    -> MinLoc<decltype(detail::ValueOf<R>::val), decltype(detail::ValueOf<R>::loc)>;
template <class R>
BERTH_DETAIL_GUIDE MaxLoc(R&&)
    -> MaxLoc<decltype(detail::ValueOf<R>::val), decltype(detail::ValueOf<R>::loc)>;
template <class R>
BERTH_DETAIL_GUIDE MinMaxLoc(R&&)
    -> MinMaxLoc<decltype(detail::ValueOf<R>::min_val), decltype(detail::ValueOf<R>::min_loc)>;

}  // namespace berth
