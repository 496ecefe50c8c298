// Division by a number that is fixed for a launch, as a multiplication and a shift.
// The method is that of Granlund and Montgomery, "Division by invariant integers using
// multiplication" (1994); the dividend's top bit is kept clear, which saves its correction step.
#pragma once

#include <bit>
#include <cstdint>

#include <berth/core/support/portability.hpp>

namespace berth::detail {

class Divider {
  __extension__ using Wide = unsigned __int128;

 public:
  Divider() = default;

  /// `divisor` is from 1 to 2^63 - 1. If `narrow`, it and all dividends are below 2^31, and are
  /// passed as 32-bit numbers; otherwise they are below 2^63, and passed as 64-bit numbers.
  Divider(std::int64_t divisor, bool narrow)
      : divisor_(static_cast<std::uint64_t>(divisor)),
        shift_(static_cast<unsigned>(std::bit_width(divisor_ - 1))) {
    std::uint64_t const excess = (std::uint64_t{1} << shift_) - divisor_;
    factor_ = 1 + (narrow ? (excess << 32) / divisor_
                          : static_cast<std::uint64_t>((Wide{excess} << 64) / divisor_));
  }

  /// Replaces `number` by the quotient, and returns the remainder.
  template <class Unsigned>
  BERTH_INLINE_FUNCTION Unsigned divide(Unsigned& number) const {
    Unsigned const dividend = number;
    number = (high_product(dividend, static_cast<Unsigned>(factor_)) + dividend) >> shift_;
    return dividend - number * static_cast<Unsigned>(divisor_);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION std::uint64_t divisor() const { return divisor_; }

 private:
  static BERTH_INLINE_FUNCTION std::uint32_t high_product(std::uint32_t a, std::uint32_t b) {
    return static_cast<std::uint32_t>(std::uint64_t{a} * b >> 32);
  }

  static BERTH_INLINE_FUNCTION std::uint64_t high_product(std::uint64_t a, std::uint64_t b) {
#if BERTH_ON_DEVICE
    return __umul64hi(a, b);
#else
    return static_cast<std::uint64_t>(Wide{a} * b >> 64);
#endif
  }

  std::uint64_t divisor_ = 1;
  std::uint64_t factor_ = 1;
  unsigned shift_ = 0;
};

}  // namespace berth::detail
