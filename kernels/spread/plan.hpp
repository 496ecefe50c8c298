#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>

#include <berth/kernels/spread/engine.hpp>

namespace berth {
namespace detail::spread {

template <class Value>
struct PartsOf {
  using type = Value;
};

template <class Value>
  requires requires { typename Value::value_type; }
struct PartsOf<Value> {
  using type = typename Value::value_type;
};

template <class Value>
using RealOf = typename PartsOf<Value>::type;

template <class... Arrays>
concept AnyForeign = (extend::ForeignArray<Arrays> || ...);

template <class Array, class T>
concept ArrayOf = AnyForeign<Array> || std::convertible_to<Array, std::span<T>>;

}  // namespace detail::spread

/// float, double, or a complex type of them, such as `std::complex<float>`.
template <class T>
concept SpreadValue = SpreadReal<T> || (SpreadReal<typename T::value_type> &&
                                        sizeof(T) == 2 * sizeof(typename T::value_type));

/// Adds points into a grid, and reads them back from it. `make_spread_plan` makes one. All spans
/// are in the memory of the execution space. With <berth/kokkos.hpp>, each can be a View. One
/// thread uses a plan at a time.
template <SpreadValue Value, int Dimensions, ExecutionSpace Space = DefaultSpace,
          SpreadWindow<detail::spread::RealOf<Value>> Window =
              PolynomialWindow<detail::spread::RealOf<Value>>>
class SpreadPlan {
 public:
  using real_type = detail::spread::RealOf<Value>;

  /// Throws Error if the window's width is not from 2 to 16, if its tolerance is too fine for the
  /// values' precision, or if a requirement cannot be met.
  template <class Properties>
  SpreadPlan(SpreadPolicy<Space, Dimensions, Properties> const& policy, Window const& window)
      : engine_(policy, window) {
    detail::spread::check_precision<real_type>(window);
    std::ranges::transform(policy.axes(), shape_.begin(), &Axis::nodes);
  }

  /// Takes a copy of the points, with one span of coordinates for each axis, chooses the method
  /// and sorts. It is complete when it returns. It throws Error for a coordinate that is not
  /// finite, or a requirement that cannot be met, and the plan then keeps the points that it had.
  template <detail::spread::ArrayOf<real_type const>... Coordinates>
    requires(sizeof...(Coordinates) == Dimensions)
  void set_points(Coordinates&&... coordinates) {
    AllAxes const spans{extend::as_span<real_type const, Space>("the coordinates", coordinates)...};
    int const size = count_points(spans);
    engine_.set_points(size, addresses(spans));
  }

  /// As `set_points`, but it searches for the fastest way to spread them, as `berth::tune` does,
  /// and keeps that for later points too. It spreads one vector of `strengths` into `grid` many
  /// times. A SpreadPolicy accepts the result.
  Tuning tune(std::string_view label,
              std::array<std::span<real_type const>, std::size_t{Dimensions}> const& coordinates,
              std::span<Value const> strengths, std::span<Value> grid,
              TuneOptions const& options = {}) {
    int const size = count_points(coordinates);
    if (count_vectors("the strengths", strengths, grid, size) != 1) {
      extend::fail("a plan is tuned with one grid of ", nodes(), " nodes, but ", grid.size(),
                   " were given");
    }
    return engine_.tune(label, size, addresses(coordinates),
                        reinterpret_cast<Cell const*>(strengths.data()),
                        reinterpret_cast<Cell*>(grid.data()), options);
  }

  /// Overwrites `grid` with the sum of each point's strength times its window. For a batch, both
  /// hold several vectors, one after another. It allocates nothing, and on a GPU it does not wait.
  void spread(std::span<Value const> strengths, std::span<Value> grid) {
    auto const vectors = count_vectors("the strengths", strengths, grid, points_set());
    engine_.spread(reinterpret_cast<Cell const*>(strengths.data()),
                   reinterpret_cast<Cell*>(grid.data()), vectors);
  }

  /// The adjoint: overwrites each point's value with the sum of the grid times its window.
  void interpolate(std::span<Value const> grid, std::span<Value> values) {
    auto const vectors = count_vectors("the values", values, grid, points_set());
    engine_.interpolate(reinterpret_cast<Cell const*>(grid.data()),
                        reinterpret_cast<Cell*>(values.data()), vectors);
  }

  // The same three for Views.

  template <class Coordinates, class Strengths, class Grid>
    requires detail::spread::AnyForeign<Coordinates, Strengths, Grid>
  Tuning tune(std::string_view label, Coordinates const (&coordinates)[std::size_t{Dimensions}],
              Strengths&& strengths, Grid&& grid, TuneOptions const& options = {}) {
    AllAxes spans;
    for (std::size_t d = 0; d < spans.size(); ++d) {
      spans[d] = extend::as_span<real_type const, Space>("the coordinates", coordinates[d]);
    }
    return tune(label, spans, extend::as_span<Value const, Space>("the strengths", strengths),
                extend::as_span<Value, Space>("the grid", grid, shape_), options);
  }

  template <class Strengths, class Grid>
    requires detail::spread::AnyForeign<Strengths, Grid>
  void spread(Strengths&& strengths, Grid&& grid) {
    spread(
        extend::as_span<Value const, Space>("the strengths", strengths, std::array{points_set()}),
        extend::as_span<Value, Space>("the grid", grid, shape_));
  }

  template <class Grid, class Values>
    requires detail::spread::AnyForeign<Grid, Values>
  void interpolate(Grid&& grid, Values&& values) {
    interpolate(extend::as_span<Value const, Space>("the grid", grid, shape_),
                extend::as_span<Value, Space>("the values", values, std::array{points_set()}));
  }

  /// The same as `berth::explain(plan)`.
  [[nodiscard]] SpreadReport explain() const { return engine_.report(); }

  [[nodiscard]] Space const& space() const { return engine_.space(); }
  /// The size of one grid.
  [[nodiscard]] std::int64_t nodes() const { return engine_.nodes(); }
  [[nodiscard]] std::int64_t points() const { return engine_.points(); }

 private:
  static_assert(extend::CanLaunchHere<Space>,
                "berth: to spread on a GPU, compile this file with that GPU's compiler");

  using Kind = detail::spread::Kind<Dimensions, real_type, SpreadReal<Value> ? 1 : 2, Window,
                                    extend::Caller<Space>>;
  using Cell = typename Kind::Value;
  using AllAxes = std::array<std::span<real_type const>, std::size_t{Dimensions}>;

  [[nodiscard]] int count_points(AllAxes const& spans) const {
    auto const size = extend::checked<int>("the number of points", spans[0].size(), 0,
                                           detail::spread::max_points);
    for (std::size_t d = 0; d < spans.size(); ++d) {
      if (spans[d].size() != spans[0].size()) {
        extend::fail("there are ", size, " coordinates along x, but ", spans[d].size(), " along ",
                     d == 1 ? "y" : "z");
      }
      check_memory("the coordinates", spans[d]);
    }
    return size;
  }

  static auto addresses(AllAxes const& spans) {
    detail::spread::PerAxis<real_type const*> axes{};
    int d = 0;
    for (auto const span : spans) axes[d++] = span.data();
    return axes;
  }

  [[nodiscard]] std::int64_t points_set() const {
    if (!engine_.has_points()) extend::fail("the plan has no points yet; call set_points first");
    return points();
  }

  template <class T>
  void check_memory(std::string_view what, std::span<T const> span) const {
    if (span.empty()) return;
    extend::check_reachable(space(), what, span.data());
    if (reinterpret_cast<std::uintptr_t>(span.data()) % sizeof(T) != 0) {
      extend::fail("the address of ", what, " must be a multiple of ", sizeof(T));
    }
  }

  [[nodiscard]] std::int64_t count_vectors(std::string_view what, std::span<Value const> values,
                                           std::span<Value const> grid, std::int64_t count) const {
    auto const vectors = std::ssize(grid) / nodes();
    if (std::ssize(grid) % nodes() != 0 || (vectors == 0 && !values.empty())) {
      extend::fail("a grid has ", nodes(), " nodes, but ", grid.size(),
                   " were given, which is no whole number of grids");
    }
    if (std::ssize(values) != vectors * count) {
      extend::fail("there must be ", vectors * count, " of ", what, ", for ", count, " points and ",
                   vectors, vectors == 1 ? " grid" : " grids", ", but there are ", values.size());
    }
    check_memory(what, values);
    check_memory("the grid", grid);
    std::less<> const before;
    if (!values.empty() && before(values.data(), grid.data() + grid.size()) &&
        before(grid.data(), values.data() + values.size())) {
      extend::fail(what, " and the grid must not overlap");
    }
    return vectors;
  }

  detail::spread::Engine<Space, Kind> engine_;
  std::array<std::int64_t, std::size_t{Dimensions}> shape_{};
};

/// `make_spread_plan<std::complex<float>>(policy, window)`. The plan's type does not depend on the
/// policy's properties.
template <SpreadValue Value, class Space, int Dimensions, class Properties,
          SpreadWindow<detail::spread::RealOf<Value>> Window>
[[nodiscard]] auto make_spread_plan(SpreadPolicy<Space, Dimensions, Properties> const& policy,
                                    Window const& window) {
  using Stored = detail::spread::StoredWindow<Window, detail::spread::RealOf<Value>>;
  return SpreadPlan<Value, Dimensions, Space, Stored>(policy, window);
}

}  // namespace berth
