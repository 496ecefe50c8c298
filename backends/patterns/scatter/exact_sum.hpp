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
  BERTH_FUNCTION ExactSum(ScatterRoute const& route, unsigned slot, unsigned* copy = nullptr)
      : route_(route), slot_(slot), copy_(copy) {}

  [[nodiscard]] BERTH_INLINE_FUNCTION bool held() const { return slot_ < route_.held_sums; }

  /// Returns false for an infinity or a NaN, which the caller adds itself.
  [[nodiscard]] BERTH_INLINE_FUNCTION bool widen_for(double number) const {
    int const exponent = exponent_of(number);
    if (exponent == not_finite) return false;
    if (number == 0) return true;
    if (held()) {
      raise(reinterpret_cast<int*>(copy_) + slot_, exponent + 1);
    } else {
      raise(route_.scales + slot_, exponent + 1);
    }
    return true;
  }

  BERTH_INLINE_FUNCTION void add(double number) const {
    if (exponent_of(number) == not_finite) return;
    if (held()) {
      add_in_block(cut(number, static_cast<int>(*word(scale_word))));
      return;
    }
    Digits const digits = cut(number, route_.scales[slot_]);
    BERTH_DETAIL_UNROLLED
    for (int i = 0; i < sum_digits; ++i) {
      if (digits.at[i] != 0) atomic_add(sums() + i, digits.at[i]);
    }
  }

  /// Modulo 2^64, to a sum that is held.
  BERTH_INLINE_FUNCTION void add(std::int64_t number) const {
    add_in_block({{static_cast<int>(number & (base - 1)),
                   static_cast<int>(number >> digit_bits & (base - 1)),
                   static_cast<int>(number >> 2 * digit_bits)}});
  }

  /// What a block's `nth` word of the sum begins the second pass with.
  [[nodiscard]] BERTH_INLINE_FUNCTION unsigned first_value(unsigned nth) const {
    return nth == scale_word ? static_cast<unsigned>(route_.scales[slot_]) : 0;
  }

  /// Takes a block's `nth` word of the sum, added up over its replicas.
  BERTH_INLINE_FUNCTION void merge_word(unsigned nth, std::int64_t total) const {
    if (nth == scale_word || total == 0) return;
    // Only the word of carries has a sign.
    bool const carries = nth == carry_word;
    atomic_add(sums() + (carries ? sum_digits - 1 : nth),
               carries ? static_cast<int>(total) * word_values : total);
  }

  BERTH_INLINE_FUNCTION void merge_scale(int scale) const {
    if (scale > 0) raise(route_.scales + slot_, scale);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION double value() const {
    // Which digit holds a carry depends on the blocks. So the sum is first brought into the one
    // form whose two halves have the same sign, and whose lower is below 1.
    constexpr std::int64_t one = base * base;
    std::int64_t const middle = sums()[1] + (sums()[0] >> digit_bits);
    std::int64_t high = sums()[2] + (middle >> digit_bits);
    std::int64_t low = (middle & (base - 1)) * base + (sums()[0] & (base - 1));
    if (high < 0 && low > 0) {
      ++high;
      low -= one;
    }
    return ldexp(static_cast<double>(high) + static_cast<double>(low) / base / base,
                 route_.scales[slot_] - bias - digit_bits);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION std::uint64_t whole_value() const {
    auto const* const digit = reinterpret_cast<std::uint64_t const*>(sums());
    return digit[0] + (digit[1] << digit_bits) + (digit[2] << 2 * digit_bits);
  }

 private:
  static constexpr int digit_bits = 28;
  static constexpr std::int64_t base = 1 << digit_bits;
  static constexpr std::int64_t word_values = std::int64_t{1} << 32;
  static constexpr int bias = 1023;
  static constexpr int not_finite = 0x7FF;

  struct Digits {
    int at[sum_digits];  ///< The lowest first.
  };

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

  static BERTH_INLINE_FUNCTION Digits cut(double number, int scale) {
    // No one double has every factor that is needed.
    int const shift = bias + digit_bits - scale;
    double rest = opaque(number * Encoding<double>::power_of_two(shift >> 1)) *
                  Encoding<double>::power_of_two(shift - (shift >> 1));
    Digits digits{};
    BERTH_DETAIL_UNROLLED
    for (int i = sum_digits - 1; i >= 0; --i) {
      digits.at[i] = static_cast<int>(rest);
      rest = (rest - digits.at[i]) * base;
    }
    return digits;
  }

  /// Of each digit.
  [[nodiscard]] BERTH_INLINE_FUNCTION std::int64_t* sums() const {
    return route_.digits + std::size_t{slot_} * sum_digits;
  }

  /// A block holds the first words of all sums, then their second words, and so on.
  [[nodiscard]] BERTH_INLINE_FUNCTION unsigned* word(unsigned nth) const {
    unsigned const before = nth * (route_.held_sums << route_.replica_bits);
    return copy_ + (slot_ << route_.replica_bits) + before;
  }

  /// In shared memory a GPU adds only 32-bit integers in one instruction. So the thread that makes
  /// a word wrap around carries that to the next.
  BERTH_INLINE_FUNCTION void add_in_block(Digits const& digits) const {
    int carry = 0;
    BERTH_DETAIL_UNROLLED
    for (unsigned i = 0; i < sum_digits; ++i) {
      int const digit = digits.at[i] + carry * int{word_values / base};
      if (i == 0 && digit == 0) continue;  // As for most floats, and the largest doubles.
      std::int64_t const before = atomic_fetch_add(word(i), static_cast<unsigned>(digit));
      carry = static_cast<int>((before + digit) >> 32);
    }
    if (carry != 0) atomic_add(word(carry_word), static_cast<unsigned>(carry));
  }

  ScatterRoute const& route_;
  unsigned slot_;
  unsigned* copy_;
};

/// Takes one value through the route's step. It does nothing for a route without a window.
/// Integers are added in the first pass, unless blocks hold sums.
template <class T>
BERTH_INLINE_FUNCTION void sum_exactly(ScatterRoute const& route, unsigned* copy,
                                       std::uint64_t index, T const& value) {
  if (index - route.window >= route.window_size) return;
  unsigned slot = static_cast<unsigned>(index - route.window) * Numbers<T>::count;
  pair_numbers(static_cast<T*>(route.target) + index, value, [&](auto* to, auto number) {
    ExactSum const sum(route, slot++, copy);
    if constexpr (std::is_floating_point_v<decltype(number)>) {
      if (route.way == Way::add_digits) {
        sum.add(static_cast<double>(number));
      } else if (!sum.widen_for(number)) {
        atomic_add(to, number);
      }
    } else if (route.way == (route.held_sums > 0 ? Way::add_digits : Way::find_scales)) {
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
  unsigned slot = static_cast<unsigned>(nth) * Numbers<T>::count;
  pair_numbers(element, *element, [&]<class Number>(Number* to, Number /*same*/) {
    ExactSum const sum(route, slot++);
    if constexpr (std::is_floating_point_v<Number>) {
      *to = static_cast<Number>(*to + sum.value());
    } else if (sum.held()) {
      *to = static_cast<Number>(static_cast<std::uint64_t>(*to) + sum.whole_value());
    }
  });
}

}  // namespace berth::detail
