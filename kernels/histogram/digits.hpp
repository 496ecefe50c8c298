// Sums floats exactly in shared memory, where a GPU adds only 32-bit integers in one instruction.
//
// A round cuts one digit from each value, and sums those as 64-bit integers. The first digit begins
// at the largest value's first bit, and is as long as the number of rows allows: 46 bits for
// 32,768. Further rounds follow while any value has bits left.
#pragma once

#include <cmath>
#include <cstdint>

#include <berth/extend.hpp>

namespace berth::detail::histogram {

/// The biased exponent, which is `not_finite` for an infinity and a NaN.
BERTH_INLINE_FUNCTION unsigned exponent_of(float value) {
  return (extend::FloatBits<float>::of(value) >> 23) & 0xFFU;
}

inline constexpr unsigned not_finite = 0xFF;

class Digits {
 public:
  BERTH_INLINE_FUNCTION Digits(unsigned largest_exponent, int rows) {
    int bits = 62;
    for (; rows > 0; rows /= 2) --bits;
    base_ = ldexp(1.0, bits);
    scale_ = ldexp(base_, 126 - static_cast<int>(largest_exponent));
  }

  BERTH_INLINE_FUNCTION void next_round() { scale_ *= base_; }

  /// Starts the round that counts infinities by their sign. A NaN counts as both.
  BERTH_INLINE_FUNCTION void count_infinities() { scale_ = 0; }

  /// Sets `more` if the value has bits for a later round.
  BERTH_INLINE_FUNCTION std::int64_t of(float value, bool& more) const {
    if (exponent_of(value) == not_finite) {
      if (scale_ != 0) return 0;
      if (extend::is_nan(value)) return 1 + negative_count;
      return extend::is_negative(value) ? negative_count : 1;
    }
    double const scaled = value * scale_;
    double const whole = trunc(scaled);
    more = more || whole != scaled;
    // Only a later round has earlier digits to take away.
    return static_cast<std::int64_t>(fabs(whole) < base_ ? whole
                                                         : whole - trunc(whole / base_) * base_);
  }

  /// What a digit of 1 is worth, for `value_of`.
  [[nodiscard]] BERTH_INLINE_FUNCTION double unit() const { return scale_ != 0 ? 1 / scale_ : 0; }

  static BERTH_INLINE_FUNCTION double value_of(std::int64_t sum, double unit) {
    if (unit != 0) return static_cast<double>(sum) * unit;
    bool const positive = sum % negative_count != 0;
    if (sum < negative_count) return positive ? extend::positive_infinity<double>() : 0;
    return positive ? extend::quiet_nan<double>() : -extend::positive_infinity<double>();
  }

 private:
  static constexpr std::int64_t negative_count = std::int64_t{1} << 32;

  double base_;
  double scale_;
};

/// 64-bit sums whose halves lie in two arrays.
struct SplitSums {
  unsigned* low;
  unsigned* high;

  /// To the first `count` cells. All low halves go first, so that no carry is waited for.
  BERTH_INLINE_FUNCTION void add(int const (&cells)[4], int count, std::int64_t digit) const {
    auto const bits = static_cast<std::uint64_t>(digit);
    auto const half = static_cast<unsigned>(bits);
    unsigned before[4]{};
    BERTH_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i < count) before[i] = atomic_fetch_add(low + cells[i], half);
    }
    BERTH_UNROLL
    for (int i = 0; i < 4; ++i) {
      unsigned const carry = before[i] + half < half ? 1 : 0;
      if (i < count) atomic_add(high + cells[i], static_cast<unsigned>(bits >> 32) + carry);
    }
  }

  BERTH_INLINE_FUNCTION std::int64_t operator[](int cell) const {
    return static_cast<std::int64_t>(std::uint64_t{high[cell]} << 32 | low[cell]);
  }
};

}  // namespace berth::detail::histogram
