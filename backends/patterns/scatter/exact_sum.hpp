// Sums floating-point numbers with atomics, to bits that do not depend on their order.
//
// A first pass finds the largest exponent that each sum receives. A second cuts every number into
// three digits of 28 bits below that exponent, and adds those as integers. So a sum of up to 2^35
// numbers loses less than 2^-83 of the largest for each, and is rounded at the end.
//
// In both passes a block can hold the first sums in shared memory, and merge them when it ends.
// That changes no bit of the result.
#pragma once

#include <cmath>
#include <cstdint>

#include <berth/backends/patterns/scatter/route.hpp>
#include <berth/backends/patterns/scatter/values.hpp>

namespace berth::detail {

class ExactSum {
 public:
  /// Of the `slot`th number in the route's window. `copy` is this thread's replica of the first
  /// word that its block holds.
  BERTH_FUNCTION ExactSum(ScatterRoute const& route, std::uint64_t slot, int* copy = nullptr)
      : route_(route), slot_(slot), copy_(copy) {}

  [[nodiscard]] BERTH_INLINE_FUNCTION bool held() const { return slot_ < route_.held_sums; }

  /// Returns false for an infinity or a NaN, which the caller adds itself.
  [[nodiscard]] BERTH_INLINE_FUNCTION bool widen_for(double number) const {
    int const exponent = exponent_of(number);
    if (exponent == not_finite) return false;
    if (number == 0) return true;
    if (held()) {
      raise(copy_ + static_cast<unsigned>(slot_), exponent + 1);
    } else {
      raise(route_.scales + slot_, exponent + 1);
    }
    return true;
  }

  BERTH_INLINE_FUNCTION void add(double number) const {
    int const exponent = exponent_of(number);
    if (exponent == not_finite) return;
    std::uint64_t const fraction = bits_of(number) << 12;
    // A normal number's leading bit is the highest here. It is the first digit's highest, if the
    // number is the sum's largest.
    std::uint64_t const bits = exponent == 0 ? fraction : fraction >> 1 | std::uint64_t{1} << 63;
    int const scale = held() ? *word(scale_word) : route_.scales[slot_];
    add_digits(bits, scale - 1 - exponent + 64 - sum_digits * digit_bits,
               bits_of(number) >> 63 != 0);
  }

  /// Modulo 2^64.
  BERTH_INLINE_FUNCTION void add(std::int64_t number) const {
    auto const bits = static_cast<std::uint64_t>(number);
    add_digits(number < 0 ? 0 - bits : bits, 0, number < 0);
  }

  /// What a block's `nth` word of the sum begins the second pass with.
  [[nodiscard]] BERTH_INLINE_FUNCTION int first_value(unsigned nth) const {
    return nth == scale_word ? route_.scales[slot_] : 0;
  }

  /// Takes a block's `nth` word of the sum, added up over its replicas.
  BERTH_INLINE_FUNCTION void merge_word(unsigned nth, std::int64_t total) const {
    if (nth == scale_word || total == 0) return;
    bool const carries = nth == carry_word;
    atomic_add(digits() + (carries ? sum_digits - 1 : nth), carries ? total * base : total);
  }

  BERTH_INLINE_FUNCTION void merge_scale(int scale) const {
    if (scale > 0) raise(route_.scales + slot_, scale);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION double value() const {
    // Which digit holds a carry depends on the blocks. So the sum is first brought into the one
    // form whose two halves have the same sign, and whose lower is below 1.
    constexpr std::int64_t one = base * base;
    std::int64_t const middle = digits()[1] + (digits()[0] >> digit_bits);
    std::int64_t high = digits()[2] + (middle >> digit_bits);
    std::int64_t low = (middle & (base - 1)) * base + (digits()[0] & (base - 1));
    if (high < 0 && low > 0) {
      ++high;
      low -= one;
    }
    return ldexp(static_cast<double>(high) + static_cast<double>(low) / one,
                 route_.scales[slot_] - bias - digit_bits);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION std::uint64_t whole_value() const {
    auto const* const digit = reinterpret_cast<std::uint64_t const*>(digits());
    return digit[0] + (digit[1] << digit_bits) + (digit[2] << 2 * digit_bits);
  }

 private:
  static constexpr int digit_bits = 28;
  static constexpr std::int64_t base = 1 << digit_bits;
  static constexpr int bias = 1023;
  static constexpr int not_finite = 0x7FF;

  // A block has a word for each digit, and then these.
  static constexpr unsigned carry_word = sum_digits;
  static constexpr unsigned scale_word = sum_digits + 1;
  static_assert(scale_word + 1 == held_sum_words);

  static BERTH_INLINE_FUNCTION int exponent_of(double number) {
    return static_cast<int>(bits_of(number) >> 52) & not_finite;
  }

  /// All numbers of a sum are below 2^(scale - bias).
  static BERTH_INLINE_FUNCTION void raise(int* scale, int least) {
    if (atomic_load(scale) < least) atomic_max(scale, least);
  }

  /// In shared memory a GPU adds only 32-bit integers in one instruction. Returns what the next
  /// word must get for a wrap-around of this one.
  static BERTH_INLINE_FUNCTION int add_with_carry(int* word, int digit) {
    int const before = atomic_fetch_add(word, digit);
    auto const after =
        static_cast<int>(static_cast<unsigned>(before) + static_cast<unsigned>(digit));
    if (((before ^ after) & (digit ^ after)) >= 0) return 0;
    return (digit < 0 ? -1 : 1) * (1 << (32 - digit_bits));
  }

  /// The lowest first.
  [[nodiscard]] BERTH_INLINE_FUNCTION std::int64_t* digits() const {
    return route_.digits + slot_ * sum_digits;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION int* word(unsigned nth) const {
    return copy_ + ((static_cast<unsigned>(slot_) * held_sum_words + nth) << route_.replica_bits);
  }

  /// Adds `bits / 2^shift`, without its fraction.
  BERTH_INLINE_FUNCTION void add_digits(std::uint64_t bits, int shift, bool negative) const {
    int const raised = shift < 0 ? -shift : 0;
    std::uint64_t const kept = shift < 64 ? bits >> (shift + raised) : 0;
    std::uint64_t const upper = kept >> (digit_bits - raised);
    auto const digit = [&](std::uint64_t lowest) {
      auto const magnitude = static_cast<int>(lowest & (base - 1));
      return negative ? -magnitude : magnitude;
    };
    int const cut[sum_digits]{digit(kept << raised), digit(upper), digit(upper >> digit_bits)};
    if (held()) {
      int carry = 0;
      BERTH_DETAIL_UNROLLED
      for (unsigned i = 0; i < sum_digits; ++i) {
        carry += cut[i];
        if (carry != 0) carry = add_with_carry(word(i), carry);
      }
      if (carry != 0) atomic_add(word(carry_word), carry);
    } else {
      BERTH_DETAIL_UNROLLED
      for (int i = 0; i < sum_digits; ++i) {
        if (cut[i] != 0) atomic_add(digits() + i, cut[i]);
      }
    }
  }

  ScatterRoute const& route_;
  std::uint64_t slot_;
  int* copy_;
};

/// Takes one value through the route's step. Integers are added in the second.
template <class T>
BERTH_INLINE_FUNCTION void sum_exactly(ScatterRoute const& route, int* copy, std::uint64_t index,
                                       T const& value) {
  if (index - route.window >= route.window_size) return;
  std::uint64_t slot = (index - route.window) * Numbers<T>::count;
  pair_numbers(static_cast<T*>(route.target) + index, value, [&](auto* to, auto number) {
    ExactSum const sum(route, slot++, copy);
    if constexpr (std::is_floating_point_v<decltype(number)>) {
      if (route.way == Way::add_digits) {
        sum.add(static_cast<double>(number));
      } else if (!sum.widen_for(number)) {
        atomic_add(to, number);
      }
    } else if (route.way == Way::add_digits) {
      if (sum.held()) {
        sum.add(static_cast<std::int64_t>(number));
      } else {
        atomic_add(to, number);
      }
    }
  });
}

/// Adds the sums of the `nth` element in the route's window to the target.
template <class T>
BERTH_INLINE_FUNCTION void round_sums(ScatterRoute const& route, std::uint64_t nth) {
  T* const element = static_cast<T*>(route.target) + route.window + nth;
  std::uint64_t slot = nth * Numbers<T>::count;
  pair_numbers(element, *element, [&]<class Number>(Number* to, Number /*same*/) {
    ExactSum const sum(route, slot++);
    if constexpr (std::is_floating_point_v<Number>) {
      *to = static_cast<Number>(*to + sum.value());
    } else {
      *to = static_cast<Number>(static_cast<std::uint64_t>(*to) + sum.whole_value());
    }
  });
}

}  // namespace berth::detail
