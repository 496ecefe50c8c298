// Searches compare squared distances, and report their roots. Each step is rounded in one way,
// whatever the compiler's flags, so a point is within a radius exactly if its reported distance is.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string>

#include <berth/kernels/neighbors/bounds.hpp>

namespace berth::detail::neighbors {

/// Above the squared distance of any point from any query that `can_search_around` accepts.
template <class Real>
inline constexpr Real unbounded_reach = std::numeric_limits<Real>::max();

template <class Real>
inline constexpr Real relative_rounding = std::numeric_limits<Real>::epsilon();

/// The square of a shorter distance loses digits.
template <class Real>
inline constexpr Real least_distance = static_cast<Real>(sizeof(Real) == 4 ? 1.1e-19 : 1.5e-154);

/// Whether no squared distance from `centre` to an index's points can overflow or be NaN.
template <class Real>
BERTH_INLINE_FUNCTION bool can_search_around(Point<Real> const& centre) {
  return has_coordinates_up_to(centre, 9 * max_coordinate<Real>);
}

template <class Real>
BERTH_INLINE_FUNCTION bool is_radius(Real value) {
  return !extend::is_nan(value) && !extend::is_negative(value);
}

/// For errors. Unlike `std::to_string`, it keeps the digits of a radius in metres.
std::string as_text(double length);

template <class Real>
void check_is_radius(Real radius) {
  if (!is_radius(radius)) extend::fail("the radius must be 0 or more, but is ", as_text(radius));
}

/// Never fused with a sum. So points at exactly the radius, as on a lattice, count the same on a
/// GPU as on the host, and a box is never further away than a point in it.
template <class Real>
BERTH_INLINE_FUNCTION Real square(Real a) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::same_as<Real, float>) {
    return __fmul_rn(a, a);
  } else {
    return __dmul_rn(a, a);
  }
#else
  return extend::opaque(a * a);
#endif
}

template <class Real>
BERTH_INLINE_FUNCTION Real squared_length(Point<Real> const& a) {
  return extend::opaque(square(a.x) + square(a.y)) + square(a.z);
}

/// The correctly rounded root of a squared distance; infinity for `unbounded_reach`.
template <class Real>
BERTH_INLINE_FUNCTION Real reported_distance(Real squared) {
  if (squared == unbounded_reach<Real>) return extend::positive_infinity<Real>();
#if defined(__CUDA_ARCH__)
  if constexpr (std::same_as<Real, float>) {
    return __fsqrt_rn(squared);
  } else {
    return __dsqrt_rn(squared);
  }
#else
  // Fast math only estimates a float's root. A double's rounds to the right float.
  return static_cast<Real>(extend::opaque(std::sqrt(extend::opaque(static_cast<double>(squared)))));
#endif
}

/// The largest squared distance whose reported distance is at most `radius`, which is 0 or more.
/// The rounded `radius * radius` can be less, since several squares have the same rounded root.
///
/// A root rounds to at most the radius if it lies below the midpoint between the radius and the
/// next number. So this squares that midpoint and rounds down, in integers, which cannot trap.
template <class Real>
BERTH_INLINE_FUNCTION Real squared_reach(Real radius) {
  using Format = extend::FloatBits<Real>;
  using Bits = typename Format::Bits;
  Bits const bits = Format::of_magnitude(radius);
  std::uint64_t const significand = bits % Format::least_normal + Format::least_normal;
  std::uint64_t const midpoint = (2 * significand + 1) << (52 - Format::fraction_bits);

  // The upper half of the square of these 54 bits.
  std::uint64_t const high = midpoint >> 27;
  std::uint64_t const low = midpoint - (high << 27);
  std::uint64_t const upper = high * high + ((2 * high * low + (low * low >> 27)) >> 27);
  auto const carry = static_cast<int>(upper >> 53);
  auto const digits = static_cast<Bits>(upper >> (52 - Format::fraction_bits + carry));

  int const exponent = 2 * static_cast<int>(bits >> Format::fraction_bits) - Format::bias + carry;
  if (exponent > 2 * Format::bias) return unbounded_reach<Real>;
  if (exponent <= -Format::fraction_bits) return 0;
  if (exponent <= 0) return Format::to_real(digits >> (1 - exponent));  // Subnormal.
  return Format::to_real(static_cast<Bits>(exponent - 1) * Format::least_normal + digits);
}

}  // namespace berth::detail::neighbors
