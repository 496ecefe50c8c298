// The costly items of the suite `scatter`: a particle adds its charge and three components of its
// current to the 27 nodes around it, on a periodic grid.
#pragma once

#include <cstdint>

#include <berth/berth.hpp>

namespace berth::bench {

struct Particle {
  float x, y, z;
  float speed;
};

struct Deposit {
  static constexpr int side = 128;
  static constexpr int components = 4;
  static constexpr int values = side * side * side * components;
  static constexpr int additions = 27 * components;

  /// The quadratic spline's nodes and weights on one axis.
  struct Window {
    int nodes[3];
    double weights[3];
  };

  struct Plainly {
    double* target;

    BERTH_INLINE_FUNCTION void add(int index, double value) const { target[index] += value; }
  };

  struct Atomically {
    double* target;

    BERTH_INLINE_FUNCTION void add(int index, double value) const {
      atomic_add(target + index, value);
    }
  };

  static BERTH_INLINE_FUNCTION Window window_at(float position) {
    int const cell = static_cast<int>(position);
    double const t = static_cast<double>(position) - cell;
    return {{(cell - 1) & (side - 1), cell, (cell + 1) & (side - 1)},
            {0.5 * (1 - t) * (1 - t), 0.5 + t * (1 - t), 0.5 * t * t}};
  }

  template <class Sums>
  static BERTH_INLINE_FUNCTION void deposit(Particle const& particle, Sums const& sums) {
    Window const x = window_at(particle.x);
    Window const y = window_at(particle.y);
    Window const z = window_at(particle.z);
    double const speed = particle.speed;
    double const strengths[components]{1, speed, -speed, 2 * speed};
    for (int k = 0; k < 3; ++k) {
      for (int j = 0; j < 3; ++j) {
        for (int i = 0; i < 3; ++i) {
          int const node = (z.nodes[k] * side + y.nodes[j]) * side + x.nodes[i];
          double const weight = z.weights[k] * y.weights[j] * x.weights[i];
          for (int c = 0; c < components; ++c)
            sums.add(node * components + c, weight * strengths[c]);
        }
      }
    }
  }

  BERTH_FUNCTION void operator()(std::int64_t i, Scatter<double> const& sums) const {
    deposit(particles[i], sums);
  }

  /// Without the library.
  BERTH_FUNCTION void operator()(std::int64_t i) const {
    deposit(particles[i], Atomically{target});
  }

  Particle const* particles;
  double* target;
};

}  // namespace berth::bench
