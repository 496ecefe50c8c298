// The particles and grids of a step, and the check of its results. All of it is made and compared
// in the execution space, since copying it would take longer than the steps do.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <type_traits>

#include <berth/berth.hpp>

#include "suites/spread/split_mix.hpp"

namespace berth::bench {

enum class ParticleOrder : std::uint8_t {
  by_cell,      ///< A cell's particles follow each other.
  interleaved,  ///< One particle of each cell, then the next of each.
  random
};

/// Particles on a periodic cube whose cells are 1 long.
struct ParticleProblem {
  int side = 0;  ///< The nodes along an axis.
  std::int64_t count = 0;
  ParticleOrder order = ParticleOrder::by_cell;
  int cells = 0;      ///< Along an axis, of those by which the particles are ordered.
  double margin = 0;  ///< How far a particle may start outside its cell, as a share of it.
  double speed = 0;   ///< The most that it moves in a step, along each axis.

  [[nodiscard]] std::int64_t nodes() const { return std::int64_t{side} * side * side; }
};

/// What the kernels see. Each array has one component after another.
template <class Real>
struct ParticleArrays {
  std::int64_t count;
  Real const* position;
  Real const* velocity;
  Real const* charge;
  Real const* fields;
  Real* deposited;
  Real* gathered;
};

/// From 0 up to 1, and a function of its arguments alone.
BERTH_INLINE_FUNCTION double hashed_share(std::int64_t index, int stream) {
  return split_mix(static_cast<std::uint64_t>(16 * index + stream + 1));
}

/// For an `x` that is less than a period outside. A tiny negative one can round to the period.
template <class Real>
BERTH_INLINE_FUNCTION Real into_period(Real x, Real period) {
  if (x < 0) x += period;
  return x >= period ? x - period : x;
}

template <class Real>
struct PlaceParticles {
  ParticleProblem problem;
  Real* position;
  Real* velocity;
  Real* charge;

  BERTH_FUNCTION void operator()(std::int64_t p) const {
    std::int64_t const cells = std::int64_t{problem.cells} * problem.cells * problem.cells;
    auto cell = static_cast<std::int64_t>(hashed_share(p, 0) * static_cast<double>(cells));
    if (problem.order == ParticleOrder::by_cell) cell = p * cells / problem.count;
    if (problem.order == ParticleOrder::interleaved) cell = p % cells;
    for (int d = 0; d < 3; ++d) {
      double const within = hashed_share(p, 1 + d) * (1 + 2 * problem.margin) - problem.margin;
      double const x =
          (static_cast<double>(cell % problem.cells) + within) * problem.side / problem.cells;
      cell /= problem.cells;
      std::int64_t const i = d * problem.count + p;
      position[i] = into_period(static_cast<Real>(x), static_cast<Real>(problem.side));
      velocity[i] = static_cast<Real>((2 * hashed_share(p, 4 + d) - 1) * problem.speed);
    }
    charge[p] = static_cast<Real>(0.5 + hashed_share(p, 7));
  }
};

template <class Real>
struct FillField {
  Real* field;

  BERTH_FUNCTION void operator()(std::int64_t i) const {
    field[i] = static_cast<Real>(2 * hashed_share(i, 8) - 1);
  }
};

/// An item is one coordinate of a particle.
template <class Real>
struct MoveParticles {
  Real const* from;
  Real const* velocity;
  Real* to;
  Real shift;
  Real period;

  BERTH_FUNCTION void operator()(std::int64_t i) const {
    to[i] = into_period(from[i] + velocity[i] + shift, period);
  }
};

template <class Real>
struct SpoilResults {
  Real* results;
  Real spoilt;

  BERTH_FUNCTION void operator()(std::int64_t i) const { results[i] = spoilt; }
};

template <class Real>
struct AddUpCharge {
  Real const* charge;

  BERTH_FUNCTION void operator()(std::int64_t i, double& sum) const { sum += charge[i]; }
};

/// A NaN counts too.
template <class Real>
struct CountDifferences {
  Real const* a;
  Real const* b;
  Real tolerance;

  BERTH_FUNCTION void operator()(std::int64_t i, std::int64_t& count) const {
    count += std::abs(a[i] - b[i]) <= tolerance ? 0 : 1;
  }
};

/// `Code` says how many grids and values a step has.
template <class Space, class Real, class Code>
class ParticleData {
 public:
  ParticleData(Space const& space, ParticleProblem const& problem)
      : space_(space),
        problem_(problem),
        initial_(space, 3 * problem.count),
        moved_(space, 3 * problem.count),
        velocity_(space, 3 * problem.count),
        charge_(space, problem.count),
        fields_(space, Code::fields * problem.nodes()),
        deposited_(space, Code::deposits * problem.nodes()),
        gathered_(space, Code::values * problem.count),
        expected_deposited_(space, deposited_.size()),
        expected_gathered_(space, gathered_.size()) {
    parallel_for(over(charge_),
                 PlaceParticles<Real>{problem, initial_.data(), velocity_.data(), charge_.data()});
    parallel_for(over(fields_), FillField<Real>{fields_.data()});
  }

  [[nodiscard]] ParticleArrays<Real> initial() { return arrays_at(initial_); }
  [[nodiscard]] ParticleArrays<Real> moved() { return arrays_at(moved_); }

  /// The move that starts anew from the initial positions, `shift` cells further along each axis.
  [[nodiscard]] MoveParticles<Real> first_move(int shift) {
    return {initial_.data(), velocity_.data(), moved_.data(), static_cast<Real>(shift),
            static_cast<Real>(problem_.side)};
  }

  [[nodiscard]] MoveParticles<Real> next_move() {
    MoveParticles<Real> move = first_move(0);
    move.from = move.to;
    return move;
  }

  void clear_deposit() { deposited_.zero(); }

  /// Later results are compared with the present ones.
  void expect_these_results() {
    std::swap(deposited_, expected_deposited_);
    std::swap(gathered_, expected_gathered_);
  }

  void spoil_results() {
    for (Array* const results : {&deposited_, &gathered_}) {
      parallel_for(over(*results),
                   SpoilResults<Real>{results->data(), std::numeric_limits<Real>::quiet_NaN()});
    }
  }

  /// What is wrong with the expected charge on the grid, or nothing.
  [[nodiscard]] std::string fault_in_expected_charge() const {
    return fault_in_charge(expected_deposited_);
  }

  [[nodiscard]] std::string fault_in_deposit() const {
    std::string const fault = fault_in_charge(deposited_);
    return fault.empty() ? differences(deposited_, expected_deposited_, "nodes") : fault;
  }

  [[nodiscard]] std::string fault_in_gather() const {
    return differences(gathered_, expected_gathered_, "gathered values");
  }

 private:
  using Array = Buffer<Real, Space>;

  /// A node sums hundreds of terms, in any order, to about 16.
  static constexpr Real tolerance = static_cast<Real>(std::is_same_v<Real, float> ? 5e-4 : 1e-11);

  [[nodiscard]] auto over(Array const& array) const {
    return RangePolicy(space_, 0, std::ssize(array.span()));
  }

  [[nodiscard]] ParticleArrays<Real> arrays_at(Array const& position) {
    return {problem_.count, position.data(),   velocity_.data(), charge_.data(),
            fields_.data(), deposited_.data(), gathered_.data()};
  }

  [[nodiscard]] std::string fault_in_charge(Array const& grids) const {
    double given = 0;
    double found = 0;
    parallel_reduce(over(charge_), AddUpCharge<Real>{charge_.data()}, given);
    parallel_reduce(RangePolicy(space_, 0, problem_.nodes()), AddUpCharge<Real>{grids.data()},
                    found);
    if (std::abs(found - given) <= tolerance / 50 * given) return {};
    return "the grid has a charge of " + std::to_string(found) + ", not " + std::to_string(given);
  }

  [[nodiscard]] std::string differences(Array const& found, Array const& expected,
                                        std::string const& what) const {
    std::int64_t count = 0;
    parallel_reduce(over(found), CountDifferences<Real>{found.data(), expected.data(), tolerance},
                    count);
    return count == 0 ? "" : std::to_string(count) + " " + what + " differ from plain's";
  }

  Space space_;
  ParticleProblem problem_;
  Array initial_;
  Array moved_;
  Array velocity_;
  Array charge_;
  Array fields_;
  Array deposited_;
  Array gathered_;
  Array expected_deposited_;
  Array expected_gathered_;
};

}  // namespace berth::bench
