// The direct sums of a scene with components, and the check of a plan against them.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "support/particle_scene.hpp"

namespace berth::test {

/// The largest difference of two elements. It is NaN if one is, and infinite for unequal sizes.
inline double largest_difference(std::vector<Complex> const& a, std::vector<Complex> const& b) {
  if (a.size() != b.size()) return HUGE_VAL;
  double most = 0;
  for (std::size_t i = 0; i < a.size() && !std::isnan(most); ++i) {
    if (double const square = std::norm(a[i] - b[i]); !(square <= most)) most = square;
  }
  return std::sqrt(most);
}

/// Grids among ghost cells and gaps. Each component has another fastest axis and other padding.
class PaddedGrids {
 public:
  PaddedGrids(std::vector<Axis> const& axes, std::size_t components) {
    std::int64_t size = 0;
    for (std::size_t c = 0; c < components; ++c) {
      GridLayout& layout = layouts_.emplace_back(GridLayout{.first = size});
      auto const ghosts = static_cast<std::int64_t>(1 + c % 2);
      std::int64_t stride = c % 4 == 3 ? 3 : 1;
      for (std::size_t turn = 0; turn < axes.size(); ++turn) {
        std::size_t const d = (c + turn) % axes.size();
        layout.strides.at(d) = stride;
        layout.first += ghosts * stride;
        stride *= axes[d].nodes() + 2 * ghosts;
      }
      size += stride;
      add_places(axes, layout);
    }
    size_ = static_cast<std::size_t>(size);
  }

  /// `nodes` has the grids one after another.
  [[nodiscard]] LaidOutGrids with(std::vector<Complex> const& nodes, double padding) const {
    LaidOutGrids grids{std::vector<Complex>(size_, padding), layouts_};
    for (std::size_t i = 0; i < nodes.size(); ++i) grids.elements[places_[i]] = nodes[i];
    return grids;
  }

 private:
  void add_places(std::vector<Axis> const& axes, GridLayout const& layout) {
    auto const along = [&](std::size_t d) { return d < axes.size() ? axes[d].nodes() : 1; };
    auto const [x, y, z] = layout.strides;
    for (int k = 0; k < along(2); ++k) {
      for (int j = 0; j < along(1); ++j) {
        for (int i = 0; i < along(0); ++i) {
          places_.push_back(static_cast<std::size_t>(layout.first + i * x + j * y + k * z));
        }
      }
    }
  }

  std::vector<GridLayout> layouts_;
  std::vector<std::size_t> places_;
  std::size_t size_ = 0;
};

/// Of random strengths and random fields.
class ParticleSums {
 public:
  ParticleSums(ParticlePlanType const& type, ParticleScene const& scene)
      : type_(type),
        scene_(scene),
        strengths_(random_values(type.spread * scene.points.size(), type.complex, 1)),
        earlier_(random_values(type.spread * scene.nodes(), type.complex, 2)),
        fields_(random_values(type.interpolated * scene.nodes(), type.complex, 3)),
        grids_(earlier_.size()) {
    for (auto& point : scene_.points) {
      for (double& x : point) x = type.single ? static_cast<float>(x) : x;
    }
    int longest = 1;
    for (Axis const& axis : scene.axes) longest = std::max(longest, axis.nodes());
    rounding_ = type.single ? 2e-6 : 1e-14 * (longest + 16);
    for (std::size_t c = 0; c < type.spread; ++c) add_grid(c);
    values_ = sums_at_points(no_axis);
  }

  void expect_spread(ParticlePlan& plan) const {
    EXPECT_LE(largest_difference(plan.spread(strengths_, {earlier_}, false), grids_), grid_error_)
        << "spread\n"
        << plan.report();
  }

  void expect_added(ParticlePlan& plan) const {
    EXPECT_LE(largest_difference(plan.spread(strengths_, {earlier_}, true), added()),
              grid_error_ + rounding_)
        << "spread_add\n"
        << plan.report();
  }

  void expect_interpolated(ParticlePlan& plan) const {
    EXPECT_LE(largest_difference(plan.interpolate({fields_}), values_.sums), values_.error)
        << "interpolate\n"
        << plan.report();
  }

  void expect_both(ParticlePlan& plan) const {
    expect_spread(plan);
    expect_interpolated(plan);
  }

  /// Padding that is written shows as a difference, and padding that is read as a NaN.
  void expect_with_padding(ParticlePlan& plan) const {
    PaddedGrids const targets(scene_.axes, type_.spread);
    for (bool const add : {false, true}) {
      auto const found = plan.spread(strengths_, targets.with(earlier_, 0x1p-100), add);
      auto const expected = targets.with(add ? added() : grids_, 0x1p-100).elements;
      EXPECT_LE(largest_difference(found, expected), grid_error_ + rounding_)
          << (add ? "spread_add\n" : "spread\n") << plan.report();
      EXPECT_EQ(std::ranges::count(found, Complex(0x1p-100)),
                std::ssize(found) - std::ssize(grids_))
          << plan.report();
    }
    auto const fields = PaddedGrids(scene_.axes, type_.interpolated).with(fields_, std::nan(""));
    EXPECT_LE(largest_difference(plan.interpolate(fields), values_.sums), values_.error)
        << "interpolate\n"
        << plan.report();
  }

  void expect_gradients(ParticlePlan& plan, bool padded = false) {
    for (std::size_t d = slopes_.size(); d < scene_.axes.size(); ++d) {
      slopes_.push_back(sums_at_points(d));
    }
    auto const found = plan.interpolate_gradient(
        padded ? PaddedGrids(scene_.axes, type_.interpolated).with(fields_, std::nan(""))
               : LaidOutGrids{fields_});
    auto const each = std::ssize(values_.sums);
    for (std::size_t part = 0; part <= slopes_.size(); ++part) {
      AtPoints const& expected = part == 0 ? values_ : slopes_[part - 1];
      auto const first = found.begin() + static_cast<std::ptrdiff_t>(part) * each;
      EXPECT_LE(largest_difference({first, first + each}, expected.sums), expected.error)
          << (part == 0 ? "the gradient's value" : "the derivative " + std::to_string(part)) << '\n'
          << plan.report();
    }
  }

 private:
  static constexpr std::size_t no_axis = 3;

  struct AtPoints {
    std::vector<Complex> sums;
    double error = 0;  ///< The most that is allowed.
  };

  /// Along the axis `derived`, the derivative by the point's place in cells.
  static std::array<AxisProfile, 3> profiles(ComponentShape const& shape, std::size_t derived) {
    return {profile(shape, 0, derived == 0), profile(shape, 1, derived == 1),
            profile(shape, 2, derived == 2)};
  }

  static AxisProfile profile(ComponentShape const& shape, std::size_t d, bool derived) {
    int const width = shape.widths.at(d);
    bool const spline = !shape.semicircle.at(d);
    if (!derived) {
      return {width, spline ? b_spline(width) : exp_semicircle(width), shape.staggered.at(d)};
    }
    auto const slope = spline ? b_spline_slope(width) : exp_semicircle_slope(width);
    // The distance falls as the point moves up.
    return {width, [slope, width](long double x) { return width == 1 ? 0 : -slope(x); },
            shape.staggered.at(d)};
  }

  /// A fitted window is as far from its formula as the jump at its ends is high.
  [[nodiscard]] double fit_error(ComponentShape const& shape) const {
    double error = 0;
    for (std::size_t d = 0; d < scene_.axes.size(); ++d) {
      if (shape.semicircle.at(d)) error = std::max(error, std::pow(10.0, 1 - shape.widths.at(d)));
    }
    return error;
  }

  void add_grid(std::size_t c) {
    ComponentShape const& shape = scene_.shapes.spread[c % scene_.shapes.spread.size()];
    auto const windows = profiles(shape, no_axis);
    std::size_t const count = scene_.points.size();
    std::vector<double> weights(scene_.nodes());
    for (std::size_t i = 0; i < count; ++i) {
      visit_window(scene_.axes, scene_.points[i], windows, [&](std::size_t node, double weight) {
        grids_[c * weights.size() + node] += strengths_[c * count + i] * weight;
        weights[node] += weight;
      });
    }
    double const scale = std::max(1.0, std::ranges::max(weights));
    grid_error_ = std::max(grid_error_, (rounding_ + fit_error(shape)) * scale);
  }

  [[nodiscard]] AtPoints sums_at_points(std::size_t derived) const {
    std::size_t const count = scene_.points.size();
    double const unit = derived == no_axis ? 1 : 1 / scene_.axes[derived].spacing();
    AtPoints result{std::vector<Complex>(type_.interpolated * count)};
    for (std::size_t c = 0; c < type_.interpolated; ++c) {
      auto const& shape = scene_.shapes.interpolated[c % scene_.shapes.interpolated.size()];
      auto const windows = profiles(shape, derived);
      Complex const* const field = fields_.data() + c * scene_.nodes();
      // The semicircle's own slope grows without bound at its ends, where the fit's does not.
      double const error = rounding_ + fit_error(shape) * (derived == no_axis ? 1 : 30);
      for (std::size_t i = 0; i < count; ++i) {
        double weights = 0;
        visit_window(scene_.axes, scene_.points[i], windows, [&](std::size_t node, double weight) {
          result.sums[c * count + i] += field[node] * weight * unit;
          weights += std::abs(weight);
        });
        result.error = std::max(result.error, error * std::max(1.0, weights) * unit);
      }
    }
    return result;
  }

  [[nodiscard]] std::vector<Complex> added() const {
    std::vector<Complex> sums(grids_.size());
    std::ranges::transform(grids_, earlier_, sums.begin(), std::plus{});
    return sums;
  }

  ParticlePlanType type_;
  ParticleScene scene_;
  std::vector<Complex> strengths_;
  std::vector<Complex> earlier_;  ///< What the grids hold before a spread.
  std::vector<Complex> fields_;
  std::vector<Complex> grids_;
  AtPoints values_;
  std::vector<AtPoints> slopes_;  ///< Worked out when they are first needed.
  double rounding_ = 0;
  double grid_error_ = 0;
};

}  // namespace berth::test
