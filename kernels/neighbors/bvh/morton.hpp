// Morton order in two forms: short codes in a frame around the points, which a radix sort takes;
// and the exact order of the coordinates' own bits, which tells any two points apart.
#pragma once

#include <bit>
#include <cstdint>

#include <berth/kernels/neighbors/sample.hpp>

namespace berth::detail::neighbors {

/// Gives one axis its bits of a code. A short axis has fewer than a long one, and a flat one none.
template <class Real>
struct MortonAxis {
  static constexpr int stages = 5;

  Real lower = 0;
  Real cells_per_unit = 0;
  std::uint32_t last_cell = 0;
  /// The bits of the cell's number that move up by 16, then by 8, 4, 2 and 1 places.
  std::uint32_t moves[stages] = {};

  [[nodiscard]] BERTH_INLINE_FUNCTION std::uint32_t code(Real x) const {
    auto bits = static_cast<std::uint32_t>(extend::opaque(x - lower) * cells_per_unit);
    bits = bits < last_cell ? bits : last_cell;
    BERTH_UNROLL
    for (int stage = 0; stage < stages; ++stage) {
      bits = (bits & ~moves[stage]) | (bits & moves[stage]) << (16 >> stage);
    }
    return bits;
  }
};

template <class Real>
struct MortonFrame {
  MortonAxis<Real> x;
  MortonAxis<Real> y;
  MortonAxis<Real> z;
  int bits = 0;

  /// For a point within the bounds that the frame was made for.
  [[nodiscard]] BERTH_INLINE_FUNCTION std::uint32_t code(Point<Real> const& point) const {
    return x.code(point.x) | y.code(point.y) | z.code(point.z);
  }
};

template <class Real>
MortonFrame<Real> frame_around(Sample<Real> const& sample);

/// Whether many thousands of points share a code, as beside far strays.
template <class Real>
bool has_crowded_code(MortonFrame<Real> const& frame, Sample<Real> const& sample);

/// The number of bits up to the highest that is set.
template <class Bits>
BERTH_INLINE_FUNCTION int bit_width(Bits bits) {
#if BERTH_ON_DEVICE
  if constexpr (sizeof(Bits) == 4) {
    return 32 - static_cast<int>(__clz(static_cast<int>(bits)));
  } else {
    return 64 - static_cast<int>(__clzll(static_cast<long long>(bits)));
  }
#else
  return static_cast<int>(std::bit_width(bits));
#endif
}

/// How high the highest bit is in which two numbers differ, were they written in fixed point. It is
/// 0 if they are equal, and highest if their signs differ.
template <class Real>
BERTH_INLINE_FUNCTION int differing_level(Real a, Real b) {
  using Format = extend::FloatBits<Real>;
  auto const first = Format::of_magnitude(a);
  auto const second = Format::of_magnitude(b);
  if (extend::is_negative(a) != extend::is_negative(b)) return 4 * Format::bias;
  if (first == second) return 0;
  auto const exponent =
      static_cast<int>((first > second ? first : second) >> Format::fraction_bits);
  int const width = bit_width(first ^ second);
  return exponent + (width > Format::fraction_bits ? Format::fraction_bits + 1 : width);
}

/// The plane that first separates two points, in the octree that their coordinates' bits define.
struct Separation {
  int level;  ///< Higher nearer the root; 0 if the points are equal.
  int axis;
};

template <class Real>
BERTH_INLINE_FUNCTION Separation separation(Point<Real> const& a, Point<Real> const& b) {
  int const x = 4 * differing_level(a.x, b.x) + 2;
  int const y = 4 * differing_level(a.y, b.y) + 1;
  int const z = 4 * differing_level(a.z, b.z);
  int const x_or_y = x > y ? x : y;
  int const level = x_or_y > z ? x_or_y : z;
  return {level < 4 ? 0 : level, 2 - level % 4};
}

/// The exact Morton order (Connor and Kumar, 2010). Equal points go by their indices.
template <class Real>
BERTH_INLINE_FUNCTION bool precedes(StoredPoint<Real> const& a, StoredPoint<Real> const& b) {
  auto const [level, axis] = separation(a.point, b.point);
  if (level == 0) return a.index < b.index;
  // By the bits, since a processor that flushes subnormal numbers would call them equal.
  using Format = extend::FloatBits<Real>;
  Real const first = along(a.point, axis);
  Real const second = along(b.point, axis);
  bool const negative = extend::is_negative(first);
  if (negative != extend::is_negative(second)) return negative;
  return (Format::of_magnitude(first) < Format::of_magnitude(second)) != negative;
}

}  // namespace berth::detail::neighbors
