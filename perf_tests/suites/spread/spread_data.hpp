// The arrays of one spreading problem, and the checks of what an implementation leaves in them.
#pragma once

#include <cmath>
#include <complex>
#include <numbers>
#include <string>

#include <berth/spread.hpp>

#include "suites/spread/split_mix.hpp"
#include "suites/spread/spread_problems.hpp"

namespace berth::bench {

/// From 0 up to 1.
BERTH_INLINE_FUNCTION double uniform(std::uint64_t stream, std::int64_t index) {
  return split_mix((stream << 40) + static_cast<std::uint64_t>(index));
}

/// Numbers of either precision, so that the checks are compiled once.
struct Reals {
  void* data;
  bool single;

  BERTH_FUNCTION double operator[](std::int64_t i) const {
    return single ? static_cast<float*>(data)[i] : static_cast<double*>(data)[i];
  }

  BERTH_FUNCTION void set(std::int64_t i, double value) const {
    if (single) {
      static_cast<float*>(data)[i] = static_cast<float>(value);
    } else {
      static_cast<double*>(data)[i] = value;
    }
  }
};

/// Complex values at the points, or with no coordinates, at the nodes.
struct Samples {
  Reals values;
  Reals coordinates;  ///< One axis after another.
  std::int64_t size;
  int dimensions;
  int nodes;

  [[nodiscard]] BERTH_FUNCTION double position(std::int64_t i, int axis) const {
    if (coordinates.data != nullptr) return coordinates[axis * size + i];
    for (int d = 0; d < axis; ++d) i /= nodes;
    return std::numbers::pi * (2.0 * static_cast<double>(i % nodes) / nodes - 1);
  }

  [[nodiscard]] BERTH_FUNCTION double phase(std::int64_t i) const {
    double sum = 0;
    for (int d = 0; d < dimensions; ++d) sum += position(i, d);
    return sum;
  }
};

struct FillSamples {
  Samples samples;
  double cluster_side;
  double cluster_share;

  /// Points get random places and strengths. Nodes get a plane wave.
  BERTH_FUNCTION void operator()(std::int64_t i) const {
    bool const nodes = samples.coordinates.data == nullptr;
    samples.values.set(2 * i, nodes ? std::cos(samples.phase(i)) : 2 * uniform(1, i) - 0.9);
    samples.values.set(2 * i + 1, nodes ? std::sin(samples.phase(i)) : 2 * uniform(2, i) - 1);
    bool const clustered = uniform(3, i) < cluster_share;
    for (int d = 0; d < samples.dimensions && !nodes; ++d) {
      double const share = uniform(4 + static_cast<unsigned>(d), i);
      samples.coordinates.set(
          d * samples.size + i,
          2 * std::numbers::pi * (clustered ? 0.13 + cluster_side * share : share - 0.5));
    }
  }
};

/// Sums of the values: plain, times a plane wave, times the window around a node, and of squares.
struct Moments {
  double parts[7]{};

  BERTH_FUNCTION Moments& operator+=(Moments const& other) {
    for (int i = 0; i < 7; ++i) parts[i] += other.parts[i];
    return *this;
  }

  [[nodiscard]] std::complex<double> plain() const { return {parts[0], parts[1]}; }
  [[nodiscard]] std::complex<double> wave() const { return {parts[2], parts[3]}; }
  [[nodiscard]] std::complex<double> at_node() const { return {parts[4], parts[5]}; }
  [[nodiscard]] double squares() const { return parts[6]; }
};

struct SumMoments {
  Samples samples;
  DirectExpSemicircle<double> window;
  int node;  ///< Along each axis.

  BERTH_FUNCTION void operator()(std::int64_t i, Moments& sum) const {
    double const re = samples.values[2 * i];
    double const im = samples.values[2 * i + 1];
    double const cosine = std::cos(samples.phase(i));
    double const sine = std::sin(samples.phase(i));
    double weight = 1;
    for (int d = 0; d < samples.dimensions && weight > 0; ++d) {
      double const distance =
          node - (samples.position(i, d) / std::numbers::pi + 1) * samples.nodes / 2;
      if (samples.coordinates.data != nullptr) {
        weight *= window(distance);
      } else if (std::abs(distance) >= 0.5) {
        weight = 0;  // For the grid, the sum is the node's own value.
      }
    }
    sum += {{re, im, re * cosine + im * sine, im * cosine - re * sine, re * weight, im * weight,
             re * re + im * im}};
  }
};

template <class Space>
class SpreadData {
 public:
  SpreadData(Space const& space, SpreadProblem const& problem)
      : problem_(problem),
        coordinates(space, problem.dimensions * problem.points * real_bytes(), Uninitialized{}),
        values(space, 2 * problem.points * real_bytes(), Uninitialized{}),
        grid(space, 2 * problem.cells() * real_bytes(), Uninitialized{}) {
    fill(points());
    given_ = moments(points());
  }

  [[nodiscard]] std::array<void*, 3> axes() {
    std::array<void*, 3> axes{};
    for (int d = 0; d < problem_.dimensions; ++d) {
      axes.at(static_cast<std::size_t>(d)) =
          coordinates.data() + d * problem_.points * real_bytes();
    }
    return axes;
  }

  /// Returns what is wrong with the grid that `plan` makes, or nothing. A peer's window has its own
  /// shape and scale, so for a peer only what any window keeps is checked: a long wave.
  std::string check_spreading(Spreading& plan, bool exactly) {
    fill(points());
    fill(nodes());
    plan.execute(values.data(), grid.data());
    Moments const made = moments(nodes());
    double const cell = 2 * std::numbers::pi / problem_.nodes;
    double const damping = std::exp(-problem_.dimensions * cell * cell * problem_.width() / 18.4);
    std::complex<double> const wave = made.wave() / made.plain() * given_.plain() / damping;
    double const allowed = 0.01 * std::sqrt(given_.squares()) + (1 - damping) / 2 * std::abs(wave) +
                           2e-3 * std::abs(wave);
    if (!(std::abs(wave - given_.wave()) < allowed)) return "the grid's longest wave is wrong";
    // A float that a million terms are added to, one by one, loses the small ones.
    if (exactly && !(std::abs(made.at_node() - given_.at_node()) <
                     problem_.tolerance() * (1 + 500 * std::abs(given_.at_node())))) {
      return "a node differs from the direct sum";
    }
    return {};
  }

  /// The points of a plane wave must have that wave, at some scale.
  std::string check_interpolation(Spreading& plan) {
    fill(points());
    fill(nodes());
    plan.execute(values.data(), grid.data());
    Moments const made = moments(points());
    bool const right =
        std::norm(made.wave()) > 0.9999 * static_cast<double>(problem_.points) * made.squares();
    return right ? "" : "the points do not have the grid's wave";
  }

 private:
  [[nodiscard]] std::int64_t real_bytes() const { return problem_.single ? 4 : 8; }

  Samples samples(void* data, void* places, std::int64_t size) const {
    return {{data, problem_.single},
            {places, problem_.single},
            size,
            problem_.dimensions,
            problem_.nodes};
  }
  Samples points() { return samples(values.data(), coordinates.data(), problem_.points); }
  Samples nodes() { return samples(grid.data(), nullptr, problem_.cells()); }

  void fill(Samples const& where) {
    parallel_for(RangePolicy(grid.space(), 0, where.size),
                 FillSamples{where, problem_.cluster_side, problem_.cluster_share});
  }

  Moments moments(Samples const& where) {
    // The node is inside any cluster.
    auto const node =
        static_cast<int>((0.63 + std::min(problem_.cluster_side, 0.1) / 2) * problem_.nodes);
    Moments sum;
    parallel_reduce(RangePolicy(grid.space(), 0, where.size),
                    SumMoments{where, DirectExpSemicircle<double>(problem_.tolerance()), node},
                    sum);
    return sum;
  }

  SpreadProblem problem_;
  Moments given_;

 public:
  Buffer<std::byte, Space> coordinates;
  Buffer<std::byte, Space> values;
  Buffer<std::byte, Space> grid;
};

}  // namespace berth::bench
