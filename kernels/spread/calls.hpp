// The calls that a plan has for its fixed points, and MovingPoints for one step's.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include <berth/kernels/spread/arguments.hpp>

namespace berth::detail::spread {

/// `Self` has `engine()`, which throws Error unless that has its points, and `reading()`.
///
/// Grids are a span or a View with one after another, a StridedGrid, or a `std::array` with a span
/// or a StridedGrid for each component. Strengths and values are such a span or View, what
/// `values_of` returns, or a functor. With several components, a functor gives or takes a
/// `std::array` of them. On a GPU no call waits. None allocates, but for a GPU's first with a
/// functor or a gradient, which loads its kernels.
template <class Self, class Space, class K, class Value>
class Calls {
  static constexpr int spread_count = K::Counts::spread;
  static constexpr int interpolated_count = K::Counts::interpolated;

 public:
  /// Overwrites `grid` with the sum of each point's strength times its window. For a batch, both
  /// hold several vectors, one after another.
  void spread(std::span<Value const> strengths, std::span<Value> grid) const {
    add(strengths, grid, false);
  }

  /// The same in any form. A functor is called as `strengths(i)`, perhaps more than once.
  template <StrengthsOf<Value, spread_count> Strengths, GridsOf<Value, spread_count> Grids>
  void spread(Strengths&& strengths, Grids&& grids) const {
    add(strengths, grids, false);
  }

  /// As `spread`, but it adds to what the grids hold.
  template <StrengthsOf<Value, spread_count> Strengths, GridsOf<Value, spread_count> Grids>
  void spread_add(Strengths&& strengths, Grids&& grids) const {
    add(strengths, grids, true);
  }

  /// The adjoint: overwrites each point's value with the sum of the grid times its window.
  void interpolate(std::span<Value const> grid, std::span<Value> values) const {
    sum(grid, values);
  }

  /// The same in any form. A functor is called as `values(i, value)`, once for each point.
  template <GridsOf<Value const, interpolated_count> Grids,
            ValuesOf<Value, interpolated_count> Values>
  void interpolate(Grids&& grids, Values&& values) const {
    sum(grids, values);
  }

  /// Calls `functor(i, value, gradient)` once for each point. The gradient is a `std::array` of the
  /// value's derivatives by the point's coordinates.
  template <GridsOf<Value const, interpolated_count> Grids,
            GradientsOf<Value, interpolated_count, K::dimensions> Functor>
  void interpolate_gradient(Grids&& grids, Functor const& functor) const {
    static_assert(K::polynomial,
                  "berth: a gradient needs a window of polynomials; wrap yours in a FittedWindow");
    using Gradients = GradientFunctor<K, Value, interpolated_count, Functor>;
    Transfer<typename K::Value, Gradients> transfer{
        {functor, {}},
        arguments<interpolated_count>("the values").template refs_to<Value const>(grids)};
    for (int d = 0; d < K::dimensions; ++d) {
      transfer.values.slopes[d] =
          static_cast<typename K::Real>(-self().engine().grid().axes[d].scale);
    }
    self().engine().interpolate(self().reading(), transfer, 1);
  }

 private:
  [[nodiscard]] Self const& self() const { return static_cast<Self const&>(*this); }

  template <int Count>
  [[nodiscard]] Arguments<Space, K, Value, Count> arguments(std::string_view what) const {
    auto const& engine = self().engine();
    return {engine.space(), engine.grid(), engine.points(), what};
  }

  template <class Strengths, class Grids>
  void add(Strengths& strengths, Grids& grids, bool adds) const {
    arguments<spread_count>("the strengths")
        .template with_transfer<Value const, Value>(
            strengths, grids, [&](auto const& transfer, std::int64_t batches) {
              self().engine().spread(self().reading(), transfer, batches, adds);
            });
  }

  template <class Grids, class Values>
  void sum(Grids& grids, Values& values) const {
    arguments<interpolated_count>("the values")
        .template with_transfer<Value, Value const>(
            values, grids, [&](auto const& transfer, std::int64_t batches) {
              self().engine().interpolate(self().reading(), transfer, batches);
            });
  }
};

}  // namespace berth::detail::spread
