// Sums floating-point numbers with atomics, to bits that do not depend on their order.
//
// A first pass finds the largest exponent that each sum receives. A second cuts every number into
// three digits of 28 bits below that exponent, and adds those as integers. So a sum of up to 2^35
// numbers loses less than 2^-83 of the largest for each, and is rounded at the end.
#pragma once

#include <cmath>
#include <cstdint>

#include <berth/backends/patterns/scatter/route.hpp>
#include <berth/backends/patterns/scatter/values.hpp>

namespace berth::detail {

class ExactSum {
 public:
  /// Of the `slot`th number in the route's window.
  BERTH_FUNCTION ExactSum(ScatterRoute const& route, std::uint64_t slot)
      : scale_(route.scales + slot), digits_(route.digits + slot * sum_digits) {}

  /// Returns false for an infinity or a NaN, which the caller adds itself.
  [[nodiscard]] BERTH_INLINE_FUNCTION bool widen_for(double number) const {
    int const exponent = exponent_of(number);
    if (exponent == not_finite) return false;
    if (number != 0 && atomic_load(scale_) <= exponent) atomic_max(scale_, exponent + 1);
    return true;
  }

  BERTH_INLINE_FUNCTION void add(double number) const {
    if (exponent_of(number) == not_finite) return;
    double rest = ldexp(number, bias + digit_bits - *scale_);
    BERTH_DETAIL_ROLLED
    for (int i = 0; i < sum_digits && rest != 0; ++i) {
      int const digit = static_cast<int>(rest);
      if (digit != 0) atomic_add(digits_ + i, digit);
      rest = (rest - digit) * base;
    }
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION double value() const {
    // Carried first, since digits that cancel may each be too long for a double.
    std::int64_t const middle = digits_[1] + digits_[2] / base;
    std::int64_t const high = digits_[0] + middle / base;
    auto const low = static_cast<double>(middle % base * base + digits_[2] % base);
    return ldexp(static_cast<double>(high) + low / base / base, *scale_ - bias - digit_bits);
  }

 private:
  static constexpr int digit_bits = 28;
  static constexpr int base = 1 << digit_bits;
  static constexpr int bias = 1023;
  static constexpr int not_finite = 0x7FF;

  static BERTH_INLINE_FUNCTION int exponent_of(double number) {
    return static_cast<int>(bits_of(number) >> 52) & not_finite;
  }

  int* scale_;  ///< All its numbers are below 2^(scale - bias).
  std::int64_t* digits_;
};

/// Takes one value through the route's step. Integers are added in the first.
template <class T>
BERTH_INLINE_FUNCTION void sum_exactly(ScatterRoute const& route, std::uint64_t index,
                                       T const& value) {
  if (index - route.window >= route.window_size) return;
  std::uint64_t slot = (index - route.window) * Numbers<T>::count;
  pair_numbers(static_cast<T*>(route.target) + index, value, [&](auto* to, auto number) {
    [[maybe_unused]] ExactSum const sum(route, slot++);
    if constexpr (std::is_floating_point_v<decltype(number)>) {
      if (route.way == Way::add_digits) {
        sum.add(number);
      } else if (!sum.widen_for(number)) {
        atomic_add(to, number);
      }
    } else if (route.way == Way::find_scales) {
      atomic_add(to, number);
    }
  });
}

/// Adds the sums of the `nth` element in the route's window to the target.
template <class T>
BERTH_INLINE_FUNCTION void round_sums(ScatterRoute const& route, std::uint64_t nth) {
  T* const element = static_cast<T*>(route.target) + route.window + nth;
  std::uint64_t slot = nth * Numbers<T>::count;
  pair_numbers(element, *element, [&]<class Number>([[maybe_unused]] Number* to, Number /*same*/) {
    [[maybe_unused]] ExactSum const sum(route, slot++);
    if constexpr (std::is_floating_point_v<Number>) *to = static_cast<Number>(*to + sum.value());
  });
}

}  // namespace berth::detail
