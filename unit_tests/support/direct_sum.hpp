// Spreading by its definition, in long double, with nothing of Berth's but the axes.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <berth/berth.hpp>

namespace berth::test {

using Profile = std::function<long double(long double distance)>;

inline Profile exp_semicircle(int width) {
  return [=](long double distance) {
    long double const z = 2 * distance / width;
    return std::exp(2.3L * width * (std::sqrt(1 - z * z) - 1));
  };
}

/// By de Boor's triangle.
inline Profile b_spline(int order) {
  return [=](long double distance) {
    long double const x = distance + order / 2.0L;
    std::array<long double, 17> values{};
    if (x >= 0 && x < order) values.at(static_cast<std::size_t>(x)) = 1;
    for (int k = 2; k <= order; ++k) {
      for (std::size_t i = 0; i + 1 < values.size(); ++i) {
        long double const from = x - static_cast<long double>(i);
        values[i] = (from * values[i] + (k - from) * values[i + 1]) / (k - 1);
      }
    }
    return values[0];
  };
}

/// The derivative of `exp_semicircle`. At the ends, where it has none, 0.
inline Profile exp_semicircle_slope(int width) {
  return [=, value = exp_semicircle(width)](long double distance) {
    long double const z = 2 * distance / width;
    return z * z < 1 ? -4.6L * z / std::sqrt(1 - z * z) * value(distance) : 0;
  };
}

/// The derivative of `b_spline`. At a kink, that towards greater distances.
inline Profile b_spline_slope(int order) {
  return [lower = b_spline(order - 1)](long double distance) {
    return lower(distance + 0.5L) - lower(distance - 0.5L);
  };
}

/// A window along one axis.
struct AxisProfile {
  int width = 0;
  Profile profile{};
  bool staggered = false;  ///< Node j lies at j + 1/2 cells.
};

/// Calls `visit(index in the grid, weight)` for each node in the window of a point.
template <class Visit>
void visit_window(std::vector<Axis> const& axes, std::array<double, 3> const& point,
                  std::array<AxisProfile, 3> const& windows, Visit const& visit) {
  struct Node {
    std::int64_t offset;
    long double weight;
  };
  std::array<std::vector<Node>, 3> nodes;
  std::int64_t stride = 1;
  for (std::size_t d = 0; d < axes.size(); ++d) {
    Axis const& axis = axes[d];
    auto const& [width, profile, staggered] = windows[d];
    std::int64_t const size = axis.nodes();
    long double const length = axis.upper() - axis.lower();
    long double const x = axis.is_periodic() ? std::fmod(point[d] + 0.0L, length) : point[d];
    auto const cells = static_cast<long double>(axis.is_periodic() ? size : size - 1);
    long double const u = (x - axis.lower()) * cells / length - (staggered ? 0.5L : 0);
    for (int i = 0; i < width && std::abs(u) < 1e15; ++i) {
      auto node = static_cast<std::int64_t>(std::ceil(u - width / 2.0L)) + i;
      long double const weight = profile(static_cast<long double>(node) - u);
      if (axis.is_periodic()) node = (node % size + size) % size;
      if (node >= 0 && node < size) nodes[d].push_back({node * stride, weight});
    }
    stride *= size;
  }
  for (std::size_t d = axes.size(); d < 3; ++d) nodes[d] = {{0, 1}};
  for (Node const& z : nodes[2]) {
    for (Node const& y : nodes[1]) {
      for (Node const& x : nodes[0]) {
        visit(static_cast<std::size_t>(x.offset + y.offset + z.offset),
              static_cast<double>(x.weight * y.weight * z.weight));
      }
    }
  }
}

/// With the same window along all axes.
template <class Visit>
void visit_window(std::vector<Axis> const& axes, std::array<double, 3> const& point, int width,
                  Profile const& profile, Visit const& visit) {
  AxisProfile const each{width, profile};
  visit_window(axes, point, {each, each, each}, visit);
}

}  // namespace berth::test
