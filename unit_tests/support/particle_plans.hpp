// Berth's plans behind the interface ParticlePlan.
#pragma once

#include <optional>
#include <utility>

#include "support/particle_scene.hpp"

namespace berth::test {

template <class Real>
Component<Real> component_of(ComponentShape const& shape, std::size_t dimensions) {
  auto const window = [&](std::size_t d) {
    int const width = shape.widths.at(d);
    return shape.semicircle.at(d)
               ? PolynomialWindow<Real>(ExpSemicircle<Real>(std::pow(10.0, 1 - width)))
               : BSpline<Real>(width);
  };
  Component<Real> component(window(0));
  if (dimensions == 2) component = Component<Real>(window(0), window(1));
  if (dimensions == 3) component = Component<Real>(window(0), window(1), window(2));
  for (std::size_t d = 0; d < dimensions; ++d) {
    if (shape.staggered.at(d)) component = component.staggered(static_cast<int>(d));
  }
  return component;
}

/// `{make(0), make(1), ...}`, for types that have no default.
template <std::size_t Count, class Make>
auto array_made_by(Make const& make) {
  return [&]<std::size_t... Each>(std::index_sequence<Each...>) {
    return std::array<decltype(make(0U)), Count>{make(Each)...};
  }(std::make_index_sequence<Count>{});
}

template <class T>
struct CopyElements {
  T const* from;
  T* to;

  BERTH_FUNCTION void operator()(std::int64_t i) const { to[i] = from[i]; }
};

template <class T, class Space>
std::vector<T> copied_to_host(Space const& space, std::span<T const> elements) {
  Buffer<T, Space> copy(space, elements.size());
  parallel_for(RangePolicy(space, 0, std::ssize(elements)),
               CopyElements<T>{elements.data(), copy.data()});
  return copy.to_host();
}

/// Stores what ParticlePlan::interpolate_gradient returns.
template <class Value, std::size_t Dimensions, std::size_t Components>
struct StoreGradients {
  using Gradient = std::array<Value, Dimensions>;

  Value* out;
  std::size_t points;

  BERTH_FUNCTION void store(int i, std::size_t component, Value value,
                            Gradient const& gradient) const {
    Value* const first = out + component * points + i;
    first[0] = value;
    for (std::size_t d = 0; d < Dimensions; ++d) first[(d + 1) * Components * points] = gradient[d];
  }

  BERTH_FUNCTION void operator()(int i, Value value, Gradient const& gradient) const
    requires(Components == 1)
  {
    store(i, 0, value, gradient);
  }

  BERTH_FUNCTION void operator()(int i, std::array<Value, Components> const& values,
                                 std::array<Gradient, Components> const& gradients) const
    requires(Components > 1)
  {
    for (std::size_t c = 0; c < Components; ++c) store(i, c, values[c], gradients[c]);
  }
};

template <class Value, std::size_t Dimensions, std::size_t Spread, std::size_t Interpolated,
          class Space>
auto plan_of_scene(Space const& space, ParticleScene const& scene, SpreadMethod method) {
  using Real = decltype(std::real(Value{}));
  auto const policy =
      std::apply([&](auto const&... axes) { return SpreadPolicy(space, axes...); },
                 array_made_by<Dimensions>([&](std::size_t d) { return scene.axes[d]; }));
  auto const from = [](std::vector<ComponentShape> const& shapes) {
    return [&shapes](std::size_t c) {
      return component_of<Real>(shapes[c % shapes.size()], Dimensions);
    };
  };
  return make_spread_plan<Value>(prefer(policy, method, scene.tile, scene.subproblem),
                                 array_made_by<Spread>(from(scene.shapes.spread)),
                                 array_made_by<Interpolated>(from(scene.shapes.interpolated)));
}

template <class Real, std::size_t Dimensions>
auto coordinates_in(std::span<Real const> all) {
  std::size_t const count = all.size() / Dimensions;
  if constexpr (Dimensions == 1) {
    return all;
  } else if constexpr (Dimensions == 2) {
    return coordinates_of(all.first(count), all.last(count));
  } else {
    return coordinates_of(all.first(count), all.subspan(count, count), all.last(count));
  }
}

template <class Value, std::size_t Dimensions, std::size_t Spread, std::size_t Interpolated,
          class Space>
class TypedParticlePlan final : public ParticlePlan {
 public:
  TypedParticlePlan(Space const& space, ParticleScene const& scene, SpreadMethod method)
      : space_(space),
        plan_(plan_of_scene<Value, Dimensions, Spread, Interpolated>(space, scene, method)),
        coordinates_(space, 0) {}

  void set_points(Positions const& points) override {
    at_.reset();
    plan_.set_points(upload(points));
    coordinates_.zero();
  }

  void move_points(Positions const& points, int uses) override {
    at_.emplace(plan_.move_points(upload(points), uses));
  }

  std::vector<Complex> spread(std::vector<Complex> const& strengths, LaidOutGrids const& grids,
                              bool add) override {
    Values const in(space_, narrowed<Value>(strengths));
    Values out(space_, narrowed<Value>(grids.elements));
    call<Spread>(out.span(), grids.layouts, [&](auto& points, auto const& into) {
      if (add) {
        points.spread_add(in.span(), into);
      } else {
        points.spread(in.span(), into);
      }
    });
    return widened(out);
  }

  std::vector<Complex> interpolate(LaidOutGrids const& grids) override {
    Values const in(space_, narrowed<Value>(grids.elements));
    Values out = stale_values(Interpolated);
    call<Interpolated>(in.span(), grids.layouts, [&](auto& points, auto const& from) {
      points.interpolate(from, out.span());
    });
    return widened(out);
  }

  std::vector<Complex> interpolate_gradient(LaidOutGrids const& grids) override {
    Values const in(space_, narrowed<Value>(grids.elements));
    Values out = stale_values((1 + Dimensions) * Interpolated);
    StoreGradients<Value, Dimensions, Interpolated> const store{out.data(), count()};
    call<Interpolated>(in.span(), grids.layouts, [&](auto& points, auto const& from) {
      points.interpolate_gradient(from, store);
    });
    return widened(out);
  }

  [[nodiscard]] SpreadReport report() const override { return explain(plan_); }
  [[nodiscard]] std::vector<int> order() const override {
    return copied_to_host(space_, plan_.order());
  }

 private:
  using Real = decltype(std::real(Value{}));
  using Values = Buffer<Value, Space>;
  using Plan = decltype(plan_of_scene<Value, Dimensions, Spread, Interpolated>(
      std::declval<Space>(), std::declval<ParticleScene>(), {}));
  using Moved = decltype(std::declval<Plan&>().move_points(coordinates_in<Real, Dimensions>({})));

  [[nodiscard]] std::size_t count() const { return coordinates_.size() / Dimensions; }

  auto upload(Positions const& points) {
    std::vector<Real> all;
    all.reserve(Dimensions * points.size());
    for (std::size_t d = 0; d < Dimensions; ++d) {
      for (auto const& point : points) all.push_back(static_cast<Real>(point.at(d)));
    }
    if (all.size() != coordinates_.size()) coordinates_ = Buffer<Real, Space>(space_, all.size());
    coordinates_.copy_from(all);
    return coordinates_in<Real, Dimensions>(coordinates_.span());
  }

  /// They show if a value is not overwritten.
  [[nodiscard]] Values stale_values(std::size_t each) const {
    return Values(space_, std::vector<Value>(each * count(), Value{777}));
  }

  static std::vector<Complex> widened(Values const& values) {
    auto const host = values.to_host();
    return {host.begin(), host.end()};
  }

  /// Calls `use` with the plan or its moved points, and with the grids in the form asked for.
  template <std::size_t Count, class Element, class Use>
  void call(std::span<Element> elements, std::vector<GridLayout> const& layouts, Use const& use) {
    auto const on = [&](auto const& grids) { at_ ? use(*at_, grids) : use(plan_, grids); };
    if (layouts.empty()) {
      on(elements);
      return;
    }
    on(array_made_by<Count>([&](std::size_t c) {
      auto const& [strides, first] = layouts.at(c);
      return StridedGrid<Element>(elements, {strides[0], strides[1], strides[2]}, first);
    }));
  }

  Space space_;
  Plan plan_;
  Buffer<Real, Space> coordinates_;
  std::optional<Moved> at_;
};

template <class Value, std::size_t Dimensions, std::size_t Spread, std::size_t Interpolated,
          class Space>
ParticlePlanType particle_plan_type(Space const& space) {
  return {int{Dimensions},
          !SpreadReal<Value>,
          sizeof(std::real(Value{})) == 4,
          std::is_same_v<Space, Recording>,
          Spread,
          Interpolated,
          [=](ParticleScene const& scene, SpreadMethod method) -> std::unique_ptr<ParticlePlan> {
            using Typed = TypedParticlePlan<Value, Dimensions, Spread, Interpolated, Space>;
            return std::make_unique<Typed>(space, scene, method);
          }};
}

}  // namespace berth::test
