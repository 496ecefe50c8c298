// Two kinds of particle code: the size of their problems, and their steps with Berth and without.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include <berth/spread.hpp>

#include "suites/spread/plain_particles.hpp"

namespace berth::bench {

/// The first `parts` arrays of `each` elements.
template <class T>
std::span<T> arrays_of(T* first, int parts, std::int64_t each) {
  return {first, static_cast<std::size_t>(parts * each)};
}

template <class Real>
struct ChargeAndCurrent {
  ParticleArrays<Real> arrays;

  BERTH_FUNCTION std::array<Real, 4> operator()(int p) const {
    Real const q = arrays.charge[p];
    Real const* const v = arrays.velocity + p;
    return {q, q * v[0], q * v[arrays.count], q * v[2 * arrays.count]};
  }
};

/// Quadratic particles on a Yee grid. They deposit charge and current, and gather E and B.
struct ParticleInCell {
  static constexpr int deposits = 4;
  static constexpr int fields = 6;
  static constexpr int values = 6;
  static constexpr int width = 3;
  static constexpr int gpu_side = 128;

  template <class Real, class Cube, bool Atomic>
  using PlainDeposit = PlainYeeDeposit<Real, Cube, Atomic>;
  template <class Real, class Cube>
  using PlainGather = PlainYeeGather<Real, Cube>;

  static ParticleProblem problem(int side, ParticleOrder order) {
    return {side, std::int64_t{16} * side * side * side, order, side, 0.3, 0.3};
  }

  template <class Real, class Policy>
  static auto make_plan(Policy const& policy) {
    Component<Real> const node(BSpline<Real>{width});
    return make_spread_plan<Real>(
        policy, std::array{node, node.staggered(0), node.staggered(1), node.staggered(2)},
        std::array{node.staggered(0), node.staggered(1), node.staggered(2), node.staggered(1, 2),
                   node.staggered(0, 2), node.staggered(0, 1)});
  }

  template <class Points, class Real>
  static void deposit(Points const& at, ParticleArrays<Real> const& arrays, std::int64_t nodes) {
    at.spread(ChargeAndCurrent<Real>{arrays}, arrays_of(arrays.deposited, deposits, nodes));
  }

  template <class Points, class Real>
  static void gather(Points const& at, ParticleArrays<Real> const& arrays, std::int64_t nodes) {
    at.interpolate(arrays_of(arrays.fields, fields, nodes),
                   arrays_of(arrays.gathered, values, arrays.count));
  }
};

template <class Real>
struct StoreForce {
  ParticleArrays<Real> arrays;

  BERTH_FUNCTION void operator()(int p, Real /*potential*/,
                                 std::array<Real, 3> const& gradient) const {
    Real const q = arrays.charge[p];
    Real* const force = arrays.gathered + p;
    force[0] = -q * gradient[0];
    force[arrays.count] = -q * gradient[1];
    force[2 * arrays.count] = -q * gradient[2];
  }
};

/// Atoms with cubic windows. They spread their charges, and feel the gradient of a potential.
struct ParticleMeshEwald {
  static constexpr int deposits = 1;
  static constexpr int fields = 1;
  static constexpr int values = 3;
  static constexpr int width = 4;
  static constexpr int gpu_side = 192;

  template <class Real, class Cube, bool Atomic>
  using PlainDeposit = PlainCubicDeposit<Real, Cube, Atomic>;
  template <class Real, class Cube>
  using PlainGather = PlainCubicForces<Real, Cube>;

  /// A million atoms on a GPU's grid. They are ordered by the cells of their neighbour search,
  /// which are about 8 of the grid's wide.
  static ParticleProblem problem(int side, ParticleOrder order) {
    auto const atoms = std::llround(1e6 * std::pow(static_cast<double>(side) / gpu_side, 3));
    return {side, atoms, order, std::max(side / 8, 1), 0, 0.02};
  }

  template <class Real, class Policy>
  static auto make_plan(Policy const& policy) {
    return make_spread_plan<Real>(policy, BSpline<Real>(width));
  }

  template <class Points, class Real>
  static void deposit(Points const& at, ParticleArrays<Real> const& arrays, std::int64_t nodes) {
    at.spread(arrays_of(arrays.charge, 1, arrays.count), arrays_of(arrays.deposited, 1, nodes));
  }

  template <class Points, class Real>
  static void gather(Points const& at, ParticleArrays<Real> const& arrays, std::int64_t nodes) {
    at.interpolate_gradient(arrays_of(arrays.fields, 1, nodes), StoreForce<Real>{arrays});
  }
};

}  // namespace berth::bench
