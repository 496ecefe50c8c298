// Floating-point tests and constants that hold whatever flags a user compiles with.
//
// Under -ffast-math a compiler assumes that no value is NaN or infinite: it removes `std::isnan`
// and may discard an infinite constant. The library's own files need these functions too, since the
// linker may pick the user's copy of any inline function. None raises a floating-point exception.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include <berth/core/support/portability.hpp>

namespace berth::detail {

template <class To, class From>
BERTH_INLINE_FUNCTION To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

/// Returns `value`, of which the optimiser then knows nothing. So it cannot fuse or reorder the
/// arithmetic on its two sides, or assume that it is finite. It costs no instruction.
/// It does nothing in nvcc's device code, which only fuses; intrinsics prevent that.
template <class T>
BERTH_INLINE_FUNCTION T opaque(T value) {
#if defined(__CUDA_ARCH__)
#elif BERTH_ON_DEVICE
  asm("" : "+v"(value));
#else
  if constexpr (std::is_integral_v<T>) {  // NOLINT(bugprone-branch-clone): the constraints differ
    asm("" : "+r"(value));
  } else {
#if defined(__x86_64__)
    asm("" : "+x"(value));
#elif defined(__aarch64__)
    asm("" : "+w"(value));
#else
    asm("" : "+m"(value));
#endif
  }
#endif
  return value;
}

/// The IEEE 754 encoding of a float or a double. The bits of numbers that are not negative have the
/// same order as the numbers.
template <class Real>
struct Encoding {
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>);
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

  static constexpr int fraction_bits = std::numeric_limits<Real>::digits - 1;
  static constexpr int bias = std::numeric_limits<Real>::max_exponent - 1;
  static constexpr Bits sign = Bits{1} << (8 * sizeof(Real) - 1);
  static constexpr Bits least_normal = Bits{1} << fraction_bits;
  static constexpr Bits infinity = sign - least_normal;

  /// For the exponent of a normal number.
  static BERTH_INLINE_FUNCTION Real power_of_two(int exponent) {
    return same_bits<Real>(static_cast<Bits>(exponent + bias) << fraction_bits);
  }
};

template <class Real>
BERTH_INLINE_FUNCTION auto bits_of(Real value) {
  return opaque(same_bits<typename Encoding<Real>::Bits>(value));
}

/// The bits of the absolute value. Those of a NaN are above those of infinity.
template <class Real>
BERTH_INLINE_FUNCTION auto magnitude_bits(Real value) {
  return bits_of(value) & ~Encoding<Real>::sign;
}

template <class Real>
BERTH_INLINE_FUNCTION bool is_finite(Real value) {
  return magnitude_bits(value) < Encoding<Real>::infinity;
}

template <class Real>
BERTH_INLINE_FUNCTION bool is_nan(Real value) {
  return magnitude_bits(value) > Encoding<Real>::infinity;
}

/// `value < 0`, which is false for -0 and for a NaN.
template <class Real>
BERTH_INLINE_FUNCTION bool is_negative(Real value) {
  auto const bits = bits_of(value);
  return bits > Encoding<Real>::sign && bits <= (Encoding<Real>::sign | Encoding<Real>::infinity);
}

template <class Real>
BERTH_INLINE_FUNCTION Real positive_infinity() {
  return same_bits<Real>(opaque(Encoding<Real>::infinity));
}

template <class Real>
BERTH_INLINE_FUNCTION Real quiet_nan() {
  return same_bits<Real>(opaque(Encoding<Real>::infinity | Encoding<Real>::least_normal / 2));
}

}  // namespace berth::detail
