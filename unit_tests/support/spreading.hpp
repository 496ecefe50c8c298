// A spreading problem as plain data, and its check against the direct sum.
#pragma once

#include <algorithm>
#include <complex>
#include <limits>
#include <random>
#include <sstream>
#include <vector>

#include <berth/spread.hpp>

#include "support/direct_sum.hpp"
#include "support/spaces.hpp"

namespace berth::test {

using Complex = std::complex<double>;

/// A user's window. It is not symmetric, so it shows the sign of the distance.
struct Lopsided {
  int cells;

  [[nodiscard]] int width() const { return cells; }
  BERTH_FUNCTION float operator()(float distance) const {
    float const z = 2 * distance / static_cast<float>(cells);
    return (1 - z * z) * (1 + z / 2);
  }
};

struct Scene {
  std::vector<Axis> axes;
  int width = 6;
  bool spline = true;  ///< Or else the exponential of a semicircle.
  std::vector<std::array<double, 3>> points{};
  int vectors = 1;
  TileShape tile{};
  SubproblemSize subproblem{};
  int occupancy = 100;

  /// Adds points that are uniform in a box, whose ends are shares of each axis.
  void add_points(int count, double from = 0, double to = 1) {
    std::mt19937 random(static_cast<unsigned>(points.size()) + 1);
    std::uniform_real_distribution<double> share(from, to);
    for (int i = 0; i < count; ++i) {
      auto& point = points.emplace_back();
      for (std::size_t d = 0; d < axes.size(); ++d) {
        point[d] = axes[d].lower() + share(random) * (axes[d].upper() - axes[d].lower());
      }
    }
  }
};

inline std::vector<Axis> cube(int dimensions, int nodes) {
  return std::vector<Axis>(static_cast<std::size_t>(dimensions), Axis::periodic(nodes));
}

inline int draw_between(std::mt19937& random, int from, int to) {
  return std::uniform_int_distribution(from, to)(random);
}

/// One in three is bounded.
inline Axis random_axis(std::mt19937& random, int most_nodes) {
  int const nodes = draw_between(random, 2, most_nodes);
  double const lower = draw_between(random, -30, 10) / 7.0;
  double const upper = lower + draw_between(random, 1, 50) / 3.0;
  return draw_between(random, 0, 2) == 0 ? Axis::bounded(nodes, lower, upper)
                                         : Axis::periodic(nodes, lower, upper);
}

/// Sixteenths, which every type holds exactly.
inline std::vector<Complex> random_values(std::size_t size, bool complex, unsigned seed) {
  std::minstd_rand random(seed);
  auto const draw = [&] { return static_cast<double>(random() % 33) / 16 - 1; };
  std::vector<Complex> values(size);
  for (Complex& value : values) value = {draw(), complex ? draw() : 0};
  return values;
}

/// What a plan's types come to, so that the checks are compiled once.
struct Spreader {
  int dimensions;
  bool complex;
  bool single;
  bool lopsided;
  int max_scratch;
  struct Results {
    std::vector<Complex> grid;
    std::vector<Complex> values;
    SpreadReport report;
  };
  std::function<Results(Scene const&, SpreadMethod, std::vector<Complex> const& strengths,
                        std::vector<Complex> const& field)>
      run;
};

template <class Value>
std::vector<Value> narrowed(std::vector<Complex> const& values) {
  std::vector<Value> result(values.size());
  std::ranges::transform(values, result.begin(), [](Complex value) {
    if constexpr (SpreadReal<Value>) {
      return static_cast<Value>(value.real());
    } else {
      return static_cast<Value>(value);
    }
  });
  return result;
}

template <class Real, class Space>
Buffer<Real, Space> coordinates(Space const& space, Scene const& scene, std::size_t axis) {
  std::vector<Real> along;
  along.reserve(scene.points.size());
  for (auto const& point : scene.points) along.push_back(static_cast<Real>(point[axis]));
  return Buffer(space, along);
}

template <class Value, bool UsersWindow, class Space, std::size_t... Axes>
Spreader::Results run_scene(Space const& space, Scene const& scene, SpreadMethod method,
                            std::vector<Complex> const& strengths,
                            std::vector<Complex> const& field, std::index_sequence<Axes...>) {
  using Real = decltype(std::real(Value{}));
  auto const window = [&] {
    if constexpr (UsersWindow) {
      return Lopsided{scene.width};
    } else {
      return scene.spline ? PolynomialWindow<Real>(BSpline<Real>(scene.width))
                          : ExpSemicircle<Real>(std::pow(10.0, 1 - scene.width));
    }
  }();
  auto plan =
      make_spread_plan<Value>(prefer(SpreadPolicy(space, scene.axes[Axes]...), method, scene.tile,
                                     scene.subproblem, DesiredOccupancy{scene.occupancy}),
                              window);
  plan.set_points(coordinates<Real>(space, scene, Axes).span()...);

  // Each output starts as the other direction's input, so it must be overwritten.
  Buffer in(space, narrowed<Value>(strengths));
  Buffer grid(space, narrowed<Value>(field));
  Buffer out(space, narrowed<Value>(strengths));
  plan.interpolate(grid.span(), out.span());
  plan.spread(in.span(), grid.span());
  auto const widened = [](std::vector<Value> const& values) {
    return std::vector<Complex>(values.begin(), values.end());
  };
  return {widened(grid.to_host()), widened(out.to_host()), explain(plan)};
}

template <class Value, int Dimensions, bool UsersWindow = false, class Space>
Spreader spreader(Space const& space) {
  return {Dimensions,
          !SpreadReal<Value>,
          sizeof(std::real(Value{})) == 4,
          UsersWindow,
          space.max_scratch(),
          [=](Scene const& scene, SpreadMethod method, std::vector<Complex> const& strengths,
              std::vector<Complex> const& field) {
            return run_scene<Value, UsersWindow>(space, scene, method, strengths, field,
                                                 std::make_index_sequence<Dimensions>{});
          }};
}

/// Each pair of dimensions, precision and number of parts is in one of these.
template <class Space>
std::vector<Spreader> spreaders(Space const& space) {
  return {spreader<float, 1>(space),
          spreader<std::complex<double>, 1>(space),
          spreader<std::complex<float>, 2>(space),
          spreader<double, 2>(space),
          spreader<std::complex<float>, 3>(space),
          spreader<std::complex<double>, 3>(space),
          spreader<float, 3, true>(space)};
}

/// The direct sums of a scene, with random strengths and a random field.
class Expected {
 public:
  Expected(Spreader const& spreader, Scene const& given) : spreader_(spreader), scene_(given) {
    // No tolerance that a float can give makes a semicircle wider than 8 cells.
    if (spreader.single && given.width > 8) scene_.spline = true;
    Scene const& scene = scene_;
    std::size_t nodes = 1;
    int longest = 1;
    for (Axis const& axis : scene.axes) {
      nodes *= static_cast<std::size_t>(axis.nodes());
      longest = std::max(longest, axis.nodes());
    }
    auto const vectors = static_cast<std::size_t>(scene.vectors);
    std::size_t const size = scene.points.size();
    strengths_ = random_values(vectors * size, spreader.complex, 1);
    field_ = random_values(vectors * nodes, spreader.complex, 2);
    grid_.resize(field_.size());
    values_.resize(strengths_.size());

    Profile profile = scene.spline ? b_spline(scene.width) : exp_semicircle(scene.width);
    if (spreader.lopsided) {
      profile = [&](long double distance) {
        return Lopsided{scene.width}(static_cast<float>(distance));
      };
    }
    std::vector<double> weight_on_node(nodes);
    for (std::size_t i = 0; i < size; ++i) {
      auto point = scene.points[i];
      for (double& x : point) x = spreader.single ? static_cast<float>(x) : x;
      double weight_of_point = 0;
      visit_window(scene.axes, point, scene.width, profile, [&](std::size_t node, double weight) {
        for (std::size_t v = 0; v < vectors; ++v) {
          grid_[v * nodes + node] += strengths_[v * size + i] * weight;
          values_[v * size + i] += field_[v * nodes + node] * weight;
        }
        grid_scale_ = std::max(grid_scale_, weight_on_node[node] += weight);
        value_scale_ = std::max(value_scale_, weight_of_point += weight);
      });
    }
    rounding_ = spreader.single ? 2e-6 : 1e-14 * (longest + scene.width);
    // The fitted window is as far from the formula as the jump at its ends is high.
    if (!scene.spline && !spreader.lopsided) fit_ = 10 * std::pow(10.0, -scene.width);
  }

  /// Spreads and interpolates, and expects the direct sums, and the two to be adjoint.
  SpreadReport check(SpreadMethod method) const {  // NOLINT(modernize-use-nodiscard)
    auto const [grid, values, report] = spreader_.run(scene_, method, strengths_, field_);
    auto const where = [&, &shown = report] {
      std::ostringstream text;
      text << (spreader_.single ? "float" : "double") << (spreader_.complex ? ", complex\n" : "\n")
           << shown;
      return text.str();
    };
    EXPECT_LE(distance(grid, grid_), (rounding_ + fit_) * grid_scale_) << where();
    EXPECT_LE(distance(values, values_), (rounding_ + fit_) * value_scale_) << where();
    double const terms = std::sqrt(static_cast<double>(values.size() + 1));
    EXPECT_LE(std::abs(dot(field_, grid) - dot(values, strengths_)),
              rounding_ * terms * value_scale_ * grid_scale_)
        << where();
    return report;
  }

  void check_all_methods() const {
    check(SpreadMethod::Auto);
    // Subproblem keeps at least one window in scratch memory. The widest fills an AMD GPU's.
    double const window_bytes = std::pow(scene_.width, spreader_.dimensions) *
                                (spreader_.single ? 4 : 8) * (spreader_.complex ? 2 : 1);
    for (SpreadMethod const method : spread_methods) {
      bool const fits = method != SpreadMethod::Subproblem || window_bytes < spreader_.max_scratch;
      EXPECT_EQ(check(method).method == method, fits) << method;
    }
  }

 private:
  /// NaN if there is one.
  static double distance(std::vector<Complex> const& a, std::vector<Complex> const& b) {
    double most = 0;
    for (std::size_t i = 0; i < a.size() && !std::isnan(most); ++i) {
      if (double const square = std::norm(a[i] - b[i]); !(square <= most)) most = square;
    }
    return std::sqrt(most);
  }

  static Complex dot(std::vector<Complex> const& a, std::vector<Complex> const& b) {
    Complex sum;
    for (std::size_t i = 0; i < a.size(); ++i) sum += std::conj(a[i]) * b[i];
    return sum;
  }

  Spreader const& spreader_;
  Scene scene_;
  std::vector<Complex> strengths_;
  std::vector<Complex> field_;
  std::vector<Complex> grid_;
  std::vector<Complex> values_;
  double grid_scale_ = 1;
  double value_scale_ = 1;
  double rounding_ = 0;
  double fit_ = 0;
};

}  // namespace berth::test
