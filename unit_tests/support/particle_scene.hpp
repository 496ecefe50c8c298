// Components, points and the layout of grids as plain data, and what the tests ask of a plan.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "support/spreading.hpp"

namespace berth::test {

using Positions = std::vector<std::array<double, 3>>;

struct ComponentShape {
  std::array<int, 3> widths{};
  std::array<bool, 3> staggered{};
  std::array<bool, 3> semicircle{};  ///< Or else a B-spline.
};

/// The same B-spline along all axes. Bit `d` of `staggered` is for axis `d`.
inline ComponentShape spline_shape(int order, unsigned staggered = 0) {
  return {{order, order, order},
          {(staggered & 1U) != 0, (staggered & 2U) != 0, (staggered & 4U) != 0}};
}

/// A plan takes as many shapes as it has components, and starts again if it needs more.
struct ComponentShapes {
  std::vector<ComponentShape> spread;
  std::vector<ComponentShape> interpolated;
};

/// Current and charge, and then E and B. The first shapes differ in one and two dimensions too.
inline ComponentShapes yee_shapes(int order) {
  ComponentShapes shapes;
  for (unsigned const axes : {1U, 2U, 4U, 0U}) shapes.spread.push_back(spline_shape(order, axes));
  for (unsigned const axes : {1U, 6U, 2U, 5U, 4U, 3U}) {
    shapes.interpolated.push_back(spline_shape(order, axes));
  }
  return shapes;
}

/// Of the Scene's fields, `width`, `spline`, `vectors` and `occupancy` are not used.
struct ParticleScene : Scene {
  ComponentShapes shapes;

  ParticleScene(std::vector<Axis> const& grid, ComponentShapes const& components)
      : Scene{grid}, shapes(components) {}

  [[nodiscard]] std::size_t nodes() const {
    std::size_t nodes = 1;
    for (Axis const& axis : axes) nodes *= static_cast<std::size_t>(axis.nodes());
    return nodes;
  }
};

/// Where one component's nodes lie in an array that all components share.
struct GridLayout {
  std::array<std::int64_t, 3> strides{1, 1, 1};
  std::int64_t first = 0;
};

/// Without layouts, the grids are one after another.
struct LaidOutGrids {
  std::vector<Complex> elements;
  std::vector<GridLayout> layouts{};
};

/// A plan of any type. Strengths and values are one component's after another's.
class ParticlePlan {
 public:
  ParticlePlan() = default;
  ParticlePlan(ParticlePlan const&) = delete;
  ParticlePlan& operator=(ParticlePlan const&) = delete;
  virtual ~ParticlePlan() = default;

  virtual void set_points(Positions const& points) = 0;
  /// The coordinates stay at the same address while their number does.
  virtual void move_points(Positions const& points, int uses) = 0;

  /// Returns all the elements afterwards.
  virtual std::vector<Complex> spread(std::vector<Complex> const& strengths,
                                      LaidOutGrids const& grids, bool add) = 0;
  virtual std::vector<Complex> interpolate(LaidOutGrids const& grids) = 0;
  /// The values, and after them as many derivatives along each axis.
  virtual std::vector<Complex> interpolate_gradient(LaidOutGrids const& grids) = 0;

  [[nodiscard]] virtual SpreadReport report() const = 0;
  [[nodiscard]] virtual std::vector<int> order() const = 0;
};

/// What a plan's types come to, so that the checks are compiled once.
struct ParticlePlanType {
  int dimensions;
  bool complex;
  bool single;
  bool recorded;             ///< On Recording, which is slow over kernels with many threads.
  std::size_t spread;        ///< The number of components.
  std::size_t interpolated;  ///< Likewise.
  std::function<std::unique_ptr<ParticlePlan>(ParticleScene const&, SpreadMethod)> make;
};

}  // namespace berth::test
