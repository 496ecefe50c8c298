#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include <berth/kernels/spread/calls.hpp>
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

template <class Window, class Real>
inline constexpr bool are_components = false;
template <class Real, std::size_t Spread, std::size_t Interpolated>
inline constexpr bool are_components<Components<Real, Spread, Interpolated>, Real> = true;

template <class Window, class Real>
concept PlanWindow = SpreadWindow<Window, Real> || are_components<Window, Real>;

template <class Value, int Dimensions, class Space, class Window>
using KindOf =
    Kind<Dimensions, RealOf<Value>, SpreadReal<Value> ? 1 : 2, Window, extend::Caller<Space>>;

}  // namespace detail::spread

/// float, double, or a complex type of them, such as `std::complex<float>`.
template <class T>
concept SpreadValue = SpreadReal<T> || (SpreadReal<typename T::value_type> &&
                                        sizeof(T) == 2 * sizeof(typename T::value_type));

/// The points of one step, as `SpreadPlan::move_points` returns them. It has the plan's `spread`,
/// `spread_add`, `interpolate` and `interpolate_gradient`. It refers to the plan, which must not be
/// moved meanwhile, and to the user's coordinates. Its template arguments are not public.
template <class Space, class Kind, class Value, class Source>
class MovingPoints
    : public detail::spread::Calls<MovingPoints<Space, Kind, Value, Source>, Space, Kind, Value> {
  using Engine = detail::spread::Engine<Space, Kind>;

 public:
  /// Not public.
  MovingPoints(Engine const& engine, Source const& source)
      : engine_(&engine), source_(source), generation_(engine.generation()) {}

 private:
  friend detail::spread::Calls<MovingPoints, Space, Kind, Value>;

  [[nodiscard]] Engine const& engine() const {
    if (engine_->generation() != generation_) {
      extend::fail("the plan has had other points since; use what the last move_points returned");
    }
    return *engine_;
  }
  [[nodiscard]] Source const& reading() const { return source_; }

  Engine const* engine_;
  Source source_;
  std::int64_t generation_;
};

/// Adds points into a grid, and reads them back from it. `make_spread_plan` makes one, and
/// calls.hpp has the calls that spread and interpolate. All spans are in the memory of the
/// execution space. With <berth/kokkos.hpp>, each can be a View. One thread uses a plan at a time.
template <SpreadValue Value, int Dimensions, ExecutionSpace Space = DefaultSpace,
          detail::spread::PlanWindow<detail::spread::RealOf<Value>> Window =
              PolynomialWindow<detail::spread::RealOf<Value>>>
class SpreadPlan
    : public detail::spread::Calls<SpreadPlan<Value, Dimensions, Space, Window>, Space,
                                   detail::spread::KindOf<Value, Dimensions, Space, Window>,
                                   Value> {
 public:
  using real_type = detail::spread::RealOf<Value>;

  /// Throws Error if the window's width is not from 1 to 16, if its tolerance is too fine for the
  /// values' precision, or if a requirement cannot be met.
  template <class Properties>
  SpreadPlan(SpreadPolicy<Space, Dimensions, Properties> const& policy, Window const& window)
      : engine_(policy, window) {
    detail::spread::check_precision<real_type>(window);
  }

  /// Takes a copy of the points, with one span of coordinates for each axis, chooses the method
  /// and sorts. It is complete when it returns. It throws Error for a coordinate that is not
  /// finite, or a requirement that cannot be met, and the plan then keeps the points that it had.
  template <detail::spread::ArrayOf<real_type const>... Coordinates>
    requires(sizeof...(Coordinates) == Dimensions)
  void set_points(Coordinates&&... coordinates) {
    AllAxes const spans{extend::as_span<real_type const, Space>("the coordinates", coordinates)...};
    engine_.set_points(detail::spread::source_of_spans(space(), spans));
  }

  /// The same from `coordinates_of`, `coordinates_from`, or a View with a row for each point.
  template <detail::spread::PointsFor<real_type, Dimensions> Points>
    requires(Dimensions > 1 || detail::spread::is_computed<Points>)
  void set_points(Points const& points) {
    engine_.set_points(detail::spread::source_of<real_type, Dimensions>(space(), points));
  }

  /// For points that move: call it once a step, and spread and interpolate with what it returns,
  /// about `uses` times. It checks the points as `set_points` does, and sorts their indices when
  /// that pays. The coordinates are read in place, and must not change while they are used.
  template <detail::spread::PointsFor<real_type, Dimensions> Points, Integer Uses = int>
  [[nodiscard]] auto move_points(Points const& points, Uses uses = 2) {
    auto source = detail::spread::source_of<real_type, Dimensions>(space(), points);
    engine_.move_points(source, extend::checked<int>("the uses of moving points", uses, 1));
    return MovingPoints<Space, Kind, Value, decltype(source)>(engine_, source);
  }

  /// As `set_points`, but it searches for the fastest way to spread them, as `berth::tune` does,
  /// and keeps that for later points too. It spreads one vector of `strengths` into `grid` many
  /// times, for each component. A SpreadPolicy accepts the result.
  Tuning tune(std::string_view label,
              std::array<std::span<real_type const>, std::size_t{Dimensions}> const& coordinates,
              std::span<Value const> strengths, std::span<Value> grid,
              TuneOptions const& options = {}) {
    return tune_on(label, coordinates, strengths, grid, options);
  }

  /// The same for Views.
  template <class Coordinates, class Strengths, class Grid>
    requires detail::spread::AnyForeign<Coordinates, Strengths, Grid>
  Tuning tune(std::string_view label, Coordinates const (&coordinates)[std::size_t{Dimensions}],
              Strengths&& strengths, Grid&& grid, TuneOptions const& options = {}) {
    AllAxes spans;
    for (std::size_t d = 0; d < spans.size(); ++d) {
      spans[d] = extend::as_span<real_type const, Space>("the coordinates", coordinates[d]);
    }
    return tune_on(label, spans, strengths, grid, options);
  }

  /// The same as `berth::explain(plan)`.
  [[nodiscard]] SpreadReport explain() const { return engine_.report(); }

  [[nodiscard]] Space const& space() const { return engine_.space(); }
  /// The size of one grid.
  [[nodiscard]] std::int64_t nodes() const { return engine_.grid().nodes(); }
  [[nodiscard]] std::int64_t points() const { return engine_.points(); }

  /// The points' indices, in the order that the plan takes them. It is empty if the plan takes them
  /// as they lie. It is in the space's memory, and holds until the plan next gets points.
  [[nodiscard]] std::span<int const> order() const {
    int const* const first = engine_.order();
    return {first, first != nullptr ? static_cast<std::size_t>(points()) : 0};
  }

 private:
  static_assert(extend::CanLaunchHere<Space>,
                "berth: to spread on a GPU, compile this file with that GPU's compiler");

  using Kind = detail::spread::KindOf<Value, Dimensions, Space, Window>;
  using AllAxes = std::array<std::span<real_type const>, std::size_t{Dimensions}>;
  friend detail::spread::Calls<SpreadPlan, Space, Kind, Value>;

  [[nodiscard]] auto const& engine() const {
    if (!engine_.has_points()) extend::fail("the plan has no points yet; call set_points first");
    if (engine_.moving()) {
      extend::fail("the plan's points move; spread and interpolate with what move_points returned");
    }
    return engine_;
  }
  [[nodiscard]] static detail::spread::FixedPoints reading() { return {}; }

  template <class Strengths, class Grid>
  Tuning tune_on(std::string_view label, AllAxes const& coordinates, Strengths& strengths,
                 Grid& grid, TuneOptions const& options) {
    constexpr int count = Kind::Counts::spread;
    auto const source = detail::spread::source_of_spans(space(), coordinates);
    typename decltype(engine_)::template ArrayTransfer<count> transfer{};
    std::int64_t grids = 0;
    detail::spread::Arguments<Space, Kind, Value, count>{space(), engine_.grid(), source.size,
                                                         "the strengths"}
        .template with_transfer<Value const, Value>(strengths, grid,
                                                    [&](auto const& given, std::int64_t batches) {
                                                      transfer = given;
                                                      grids = batches * count;
                                                    });
    if (grids != count) {
      extend::fail("a plan is tuned with one grid of ", nodes(), " nodes",
                   count > 1 ? " for each component" : "", ", but ", grids * nodes(),
                   " were given");
    }
    return engine_.tune(label, source, transfer, options);
  }

  detail::spread::Engine<Space, Kind> engine_;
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

/// A plan that spreads some components of a field, and interpolates others: in a particle-in-cell
/// code, the sources and the fields. Each list has up to 16.
template <SpreadValue Value, class Space, int Dimensions, class Properties, std::size_t Spread,
          std::size_t Interpolated>
[[nodiscard]] auto make_spread_plan(
    SpreadPolicy<Space, Dimensions, Properties> const& policy,
    std::array<Component<detail::spread::RealOf<Value>>, Spread> const& spread,
    std::array<Component<detail::spread::RealOf<Value>>, Interpolated> const& interpolated) {
  using Window = Components<detail::spread::RealOf<Value>, Spread, Interpolated>;
  return SpreadPlan<Value, Dimensions, Space, Window>(policy, Window{spread, interpolated});
}

/// The same components in both directions.
template <SpreadValue Value, class Space, int Dimensions, class Properties, std::size_t Count>
[[nodiscard]] auto make_spread_plan(
    SpreadPolicy<Space, Dimensions, Properties> const& policy,
    std::array<Component<detail::spread::RealOf<Value>>, Count> const& components) {
  return make_spread_plan<Value>(policy, components, components);
}

}  // namespace berth
