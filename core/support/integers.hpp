// Integer arithmetic that does not overflow or wrap unnoticed.
#pragma once

#include <concepts>
#include <limits>
#include <string_view>
#include <type_traits>
#include <utility>

#include <berth/core/error.hpp>

namespace berth {

/// A type that can be an index, a count or a size: any built-in integer but bool.
template <class T>
concept Integer = std::integral<T> && !std::same_as<std::remove_cv_t<T>, bool>;

namespace detail {

/// For `dividend >= 0` and `divisor > 0`.
template <Integer T>
constexpr T divide_up(T dividend, T divisor) {
  return dividend / divisor + (dividend % divisor != 0 ? 1 : 0);
}

template <Integer T>
constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

/// It takes copies, so that a check that passes need not put them in memory.
template <Integer To, Integer From>
[[noreturn, gnu::noinline]] void fail_not_between(std::string_view what, From value, To lowest,
                                                  To highest) {
  fail(what, " must be from ", lowest, " to ", highest, ", but is ", value);
}

/// Converts `value`, or throws an error that names `what` and the range.
template <Integer To, Integer From>
constexpr To checked(std::string_view what, From value, To lowest = std::numeric_limits<To>::min(),
                     To highest = std::numeric_limits<To>::max()) {
  // The unary plus promotes character types, which the comparisons do not take.
  if (std::cmp_less(+value, +lowest) || std::cmp_greater(+value, +highest)) {
    detail::fail_not_between(what, value, lowest, highest);
  }
  return static_cast<To>(value);
}

}  // namespace detail
}  // namespace berth
