// The kernels that a particle code would write for itself: a thread for each particle, an addition
// for each node, and a direct gather.
#pragma once

#include <bit>
#include <cstdint>

#include <berth/extend.hpp>

#include "suites/spread/particle_data.hpp"

namespace berth::bench {

/// A periodic cube. Its side is known to the compiler, unless `Side` is 0.
template <int Side>
struct PlainCube {
  int given_side;

  [[nodiscard]] BERTH_INLINE_FUNCTION int side() const { return Side > 0 ? Side : given_side; }
  [[nodiscard]] BERTH_INLINE_FUNCTION std::int64_t nodes() const {
    return std::int64_t{side()} * side() * side();
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION int wrap(int i) const {
    if constexpr (std::has_single_bit(unsigned{Side})) {
      return i & (Side - 1);
    } else {
      return into_period(i, side());
    }
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION int index(int i, int j, int k) const {
    return wrap(i) + side() * (wrap(j) + side() * wrap(k));
  }
};

/// The nodes of a particle along one axis.
template <class Real, int Width>
struct PlainShape {
  int first;
  Real weight[unsigned{Width}];
};

/// For an `x` of at least -1/2.
template <class Real>
BERTH_INLINE_FUNCTION PlainShape<Real, 3> quadratic_shape(Real x) {
  Real const half = 0.5;
  int const nearest = static_cast<int>(x + half);
  Real const d = x - static_cast<Real>(nearest);
  return {nearest - 1,
          {half * (half - d) * (half - d), Real{0.75} - d * d, half * (half + d) * (half + d)}};
}

template <class Real>
BERTH_INLINE_FUNCTION PlainShape<Real, 4> cubic_shape(Real x) {
  int const below = static_cast<int>(x);
  Real const t = x - static_cast<Real>(below);
  Real const s = 1 - t;
  Real const sixth = Real{1} / 6;
  return {below - 1,
          {sixth * s * s * s, sixth * (4 + t * t * (3 * t - 6)), sixth * (4 + s * s * (3 * s - 6)),
           sixth * t * t * t}};
}

/// The derivatives of the cubic weights by `x`.
template <class Real>
BERTH_INLINE_FUNCTION PlainShape<Real, 4> cubic_slopes(Real x) {
  int const below = static_cast<int>(x);
  Real const t = x - static_cast<Real>(below);
  Real const s = 1 - t;
  return {below - 1, {-s * s / 2, t * (3 * t - 4) / 2, s * (4 - 3 * s) / 2, t * t / 2}};
}

template <bool Atomic, class Cube, class Real, int Width>
BERTH_INLINE_FUNCTION void plain_add(Cube cube, Real* grid, PlainShape<Real, Width> const& x,
                                     PlainShape<Real, Width> const& y,
                                     PlainShape<Real, Width> const& z, Real strength) {
  BERTH_UNROLL
  for (int k = 0; k < Width; ++k) {
    BERTH_UNROLL
    for (int j = 0; j < Width; ++j) {
      Real const row = strength * z.weight[k] * y.weight[j];
      BERTH_UNROLL
      for (int i = 0; i < Width; ++i) {
        Real* const node = grid + cube.index(x.first + i, y.first + j, z.first + k);
        if constexpr (Atomic) {
          atomic_add(node, row * x.weight[i]);
        } else {
          *node += row * x.weight[i];
        }
      }
    }
  }
}

template <class Cube, class Real>
BERTH_INLINE_FUNCTION Real plain_read(Cube cube, Real const* grid, PlainShape<Real, 3> const& x,
                                      PlainShape<Real, 3> const& y, PlainShape<Real, 3> const& z) {
  Real sum = 0;
  BERTH_UNROLL
  for (int k = 0; k < 3; ++k) {
    BERTH_UNROLL
    for (int j = 0; j < 3; ++j) {
      Real row = 0;
      BERTH_UNROLL
      for (int i = 0; i < 3; ++i) {
        row += x.weight[i] * grid[cube.index(x.first + i, y.first + j, z.first + k)];
      }
      sum += z.weight[k] * y.weight[j] * row;
    }
  }
  return sum;
}

/// A particle's quadratic shapes on the nodes of an axis, and on those half a cell further.
template <class Real>
struct YeeShapes {
  PlainShape<Real, 3> whole;
  PlainShape<Real, 3> half;

  BERTH_INLINE_FUNCTION explicit YeeShapes(Real x)
      : whole(quadratic_shape(x)), half(quadratic_shape(x - Real{0.5})) {}
};

template <class Real, class Cube, bool Atomic>
struct PlainYeeDeposit {
  ParticleArrays<Real> arrays;
  Cube cube;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t p) const {
    std::int64_t const n = arrays.count;
    YeeShapes<Real> const x(arrays.position[p]);
    YeeShapes<Real> const y(arrays.position[n + p]);
    YeeShapes<Real> const z(arrays.position[2 * n + p]);
    Real const q = arrays.charge[p];
    Real const along_x = q * arrays.velocity[p];
    Real const along_y = q * arrays.velocity[n + p];
    Real const along_z = q * arrays.velocity[2 * n + p];
    Real* const grids = arrays.deposited;
    plain_add<Atomic>(cube, grids, x.whole, y.whole, z.whole, q);
    plain_add<Atomic>(cube, grids + cube.nodes(), x.half, y.whole, z.whole, along_x);
    plain_add<Atomic>(cube, grids + 2 * cube.nodes(), x.whole, y.half, z.whole, along_y);
    plain_add<Atomic>(cube, grids + 3 * cube.nodes(), x.whole, y.whole, z.half, along_z);
  }
};

template <class Real, class Cube>
struct PlainYeeGather {
  ParticleArrays<Real> arrays;
  Cube cube;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t p) const {
    std::int64_t const n = arrays.count;
    YeeShapes<Real> const x(arrays.position[p]);
    YeeShapes<Real> const y(arrays.position[n + p]);
    YeeShapes<Real> const z(arrays.position[2 * n + p]);
    Real const* const grids = arrays.fields;
    Real const values[] = {plain_read(cube, grids, x.half, y.whole, z.whole),
                           plain_read(cube, grids + cube.nodes(), x.whole, y.half, z.whole),
                           plain_read(cube, grids + 2 * cube.nodes(), x.whole, y.whole, z.half),
                           plain_read(cube, grids + 3 * cube.nodes(), x.whole, y.half, z.half),
                           plain_read(cube, grids + 4 * cube.nodes(), x.half, y.whole, z.half),
                           plain_read(cube, grids + 5 * cube.nodes(), x.half, y.half, z.whole)};
    BERTH_UNROLL
    for (int m = 0; m < 6; ++m) arrays.gathered[m * n + p] = values[m];
  }
};

template <class Real, class Cube, bool Atomic>
struct PlainCubicDeposit {
  ParticleArrays<Real> arrays;
  Cube cube;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t p) const {
    Real const* const at = arrays.position + p;
    plain_add<Atomic>(cube, arrays.deposited, cubic_shape(at[0]), cubic_shape(at[arrays.count]),
                      cubic_shape(at[2 * arrays.count]), arrays.charge[p]);
  }
};

template <class Real, class Cube>
struct PlainCubicForces {
  ParticleArrays<Real> arrays;
  Cube cube;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t p) const {
    std::int64_t const n = arrays.count;
    Real const* const at = arrays.position + p;
    auto const x = cubic_shape(at[0]);
    auto const y = cubic_shape(at[n]);
    auto const z = cubic_shape(at[2 * n]);
    auto const dx = cubic_slopes(at[0]);
    auto const dy = cubic_slopes(at[n]);
    auto const dz = cubic_slopes(at[2 * n]);
    Real gradient[3] = {};
    BERTH_UNROLL
    for (int k = 0; k < 4; ++k) {
      BERTH_UNROLL
      for (int j = 0; j < 4; ++j) {
        Real row = 0;
        Real slope = 0;
        BERTH_UNROLL
        for (int i = 0; i < 4; ++i) {
          Real const value = arrays.fields[cube.index(x.first + i, y.first + j, z.first + k)];
          row += x.weight[i] * value;
          slope += dx.weight[i] * value;
        }
        gradient[0] += slope * y.weight[j] * z.weight[k];
        gradient[1] += row * dy.weight[j] * z.weight[k];
        gradient[2] += row * y.weight[j] * dz.weight[k];
      }
    }
    Real const q = arrays.charge[p];
    BERTH_UNROLL
    for (int d = 0; d < 3; ++d) arrays.gathered[d * n + p] = -q * gradient[d];
  }
};

}  // namespace berth::bench
