// Lets the teams that share a node add to its sums in any order, with the same bits and with no
// memory beside the sums.
//
// A sum's eight bytes first hold a fixed-point number with a scale of its own. One launch finds
// that scale from the count and the largest exponent of the bin's values. In a second, each team
// rounds its exact share to the scale, and adds that as an integer. A third makes doubles of them.
#pragma once

#include <cmath>
#include <cstdint>

#include <berth/kernels/histogram/digits.hpp>

namespace berth::detail::histogram {

/// The lowest bits hold the scale, and the others a signed number of units. It starts as 0.
class FixedPointSum {
 public:
  BERTH_INLINE_FUNCTION explicit FixedPointSum(double* sum)
      : word_(reinterpret_cast<std::uint64_t*>(sum)) {}

  /// Makes room for `count` floats whose biased exponents are at most `exponent`. Of several calls
  /// the largest holds, so each must count for all teams.
  BERTH_INLINE_FUNCTION void widen_for(unsigned exponent, std::int64_t count) const {
    unsigned const bound = exponent + 1 + exponent_of(static_cast<float>(2 * count - 1)) - 127;
    atomic_max(word_, exponent == not_finite ? infinite : bound);
  }

  /// It stays the same while values are added.
  [[nodiscard]] BERTH_INLINE_FUNCTION unsigned scale() const {
    return static_cast<unsigned>(atomic_load(word_)) & infinite;
  }

  BERTH_INLINE_FUNCTION void add(double value, unsigned scale) const {
    if (value == 0) return;
    if (scale != infinite) {
      auto const units = llrint(value * power_of_two(unit_bias - static_cast<int>(scale)));
      atomic_add(word_, static_cast<std::uint64_t>(units) << scale_bits);
    } else if (!extend::is_finite(value)) {
      std::uint64_t const sign = extend::is_negative(value) ? negative : positive;
      atomic_fetch_or(word_, extend::is_nan(value) ? positive | negative : sign);
    }
  }

  /// Replaces the number by the nearest double.
  BERTH_INLINE_FUNCTION void to_double() const { *word_ = extend::FloatBits<double>::of(value()); }

 private:
  static constexpr int scale_bits = 9;
  /// A sum is below 2^(scale - 127), and has 54 bits. So a unit is 2^(scale - unit_bias).
  static constexpr int unit_bias = 127 + 63 - scale_bits;
  /// The scale of a sum with an infinity or a NaN. It has these flags in the place of units.
  static constexpr unsigned infinite = (1U << scale_bits) - 1;
  static constexpr std::uint64_t positive = 1U << scale_bits;
  static constexpr std::uint64_t negative = 2U << scale_bits;

  static BERTH_INLINE_FUNCTION double power_of_two(int exponent) {
    using Bits = extend::FloatBits<double>;
    return Bits::to_real(static_cast<std::uint64_t>(exponent + 1023) << Bits::fraction_bits);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION double value() const {
    std::uint64_t const word = *word_;
    if ((word & infinite) != infinite) {
      return static_cast<double>(static_cast<std::int64_t>(word) >> scale_bits) *
             power_of_two(static_cast<int>(word & infinite) - unit_bias);
    }
    if ((word & negative) == 0) return extend::positive_infinity<double>();
    return (word & positive) != 0 ? extend::quiet_nan<double>()
                                  : -extend::positive_infinity<double>();
  }

  std::uint64_t* word_;
};

}  // namespace berth::detail::histogram
