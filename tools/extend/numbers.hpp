// Part of <berth/extend.hpp>: errors, integers, and floating point that survives -ffast-math.
#pragma once

#include <berth/core/error.hpp>
#include <berth/core/properties/resolve.hpp>
#include <berth/core/support/divider.hpp>
#include <berth/core/support/floating_point.hpp>
#include <berth/core/support/integers.hpp>

namespace berth::extend {

/// `fail(parts...)` throws an Error whose message is the parts, strings and integers, in a row.
using detail::fail;

/// `fail_out_of_range(noun, index, size)` throws the Error that an IndexAlarm gives.
using detail::fail_out_of_range;

/// `fail_in_launch(label, error)` throws the Error again, with "launch 'LABEL': " in front.
using detail::fail_in_launch;

/// `checked<To>(what, value, lowest, highest)` converts an integer, or throws an Error that names
/// `what` and the range. The bounds default to those of `To`.
using detail::checked;

/// `divide_up(a, b)` is `a / b` rounded up, for `a >= 0` and `b > 0`. It cannot overflow.
using detail::divide_up;

/// `round_up(a, b)` is the least multiple of `b` that is at least `a`.
using detail::round_up;

/// Divides in a kernel by a number that is fixed for the launch, without a division instruction.
using detail::Divider;

// Under a user's -ffast-math, the standard's tests for NaN and infinity are optimised away. These
// are not. They take a float or a double, work in kernels, and raise no floating-point exception.
using detail::is_finite;
using detail::is_nan;
using detail::is_negative;  ///< False for -0 and for a NaN.
using detail::positive_infinity;
using detail::quiet_nan;

/// `opaque(x)` returns `x`, but keeps the optimiser from fusing or reordering arithmetic across it.
/// In nvcc's device code it does nothing; use intrinsics such as `__fmul_rn` there.
using detail::opaque;

/// The IEEE 754 encoding of a float or a double. It has the unsigned type `Bits`, the numbers
/// `fraction_bits` and `bias`, the encodings `sign`, `least_normal` and `infinity`, and
/// `power_of_two(exponent)`.
template <std::floating_point Real>
struct FloatBits : detail::Encoding<Real> {
  using Bits = typename detail::Encoding<Real>::Bits;

  static BERTH_INLINE_FUNCTION Bits of(Real value) { return detail::bits_of(value); }

  /// Of the absolute value. They have the order of the numbers, with NaN above infinity.
  static BERTH_INLINE_FUNCTION Bits of_magnitude(Real value) {
    return detail::magnitude_bits(value);
  }

  static BERTH_INLINE_FUNCTION Real to_real(Bits bits) { return detail::same_bits<Real>(bits); }
};

}  // namespace berth::extend
