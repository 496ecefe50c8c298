// The arithmetic that the library builds windows with. No public header includes this one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <locale>
#include <numbers>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include <berth/kernels/spread/windows.hpp>

namespace berth::detail::spread {

using Wide = long double;
/// From the constant upwards.
using Polynomial = std::array<Wide, max_terms>;

/// `(slope * t + constant) * p`
inline Polynomial times(Polynomial const& p, Wide slope, Wide constant) {
  Polynomial product{};
  for (std::size_t i = 0; i < p.size(); ++i) {
    product[i] = constant * p[i] + (i > 0 ? slope * p[i - 1] : 0);
  }
  return product;
}

template <class Coefficient, class Number>
Number value_of(std::array<Coefficient, max_terms> const& p, Number t) {
  Number sum = 0;
  for (auto i = p.size(); i-- > 0;) sum = sum * t + p[i];
  return sum;
}

inline std::vector<Wide> chebyshev_nodes(int count) {
  std::vector<Wide> nodes;
  nodes.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) nodes.push_back(std::cos(std::numbers::pi * (i + 0.5) / count));
  return nodes;
}

/// The polynomial that equals `function` at the nodes, from Newton's divided differences.
template <class Function>
Polynomial polynomial_through(Function const& function, std::span<Wide const> nodes) {
  Polynomial differences{};
  std::ranges::transform(nodes, differences.begin(), function);
  for (std::size_t order = 1; order < nodes.size(); ++order) {
    for (std::size_t i = nodes.size() - 1; i >= order; --i) {
      differences[i] = (differences[i] - differences[i - 1]) / (nodes[i] - nodes[i - order]);
    }
  }
  Polynomial result{};
  for (auto i = nodes.size(); i-- > 0;) {
    result = times(result, 1, -nodes[i]);
    result[0] += differences[i];
  }
  return result;
}

inline std::array<double, max_terms> in_double(Polynomial const& p) {
  std::array<double, max_terms> piece{};
  std::ranges::transform(p, piece.begin(), [](Wide term) { return static_cast<double>(term); });
  return piece;
}

/// The distance from a window's centre, in cells, at which the variable of `cell` is `t`.
inline Wide distance_at(int width, int cell, Wide t) {
  return (2 * cell + 1 - width + t) / 2;
}

/// The pieces that equal `window(distance)` at the same nodes in every cell.
template <class Function>
PiecewisePolynomial pieces_through(Function const& window, int width, bool symmetric,
                                   std::span<Wide const> nodes) {
  PiecewisePolynomial pieces{.width = width,
                             .terms = extend::round_up(static_cast<int>(nodes.size()), 2),
                             .symmetric = symmetric};
  for (int cell = 0; cell < pieces.distinct_cells(); ++cell) {
    auto const in_cell = [&](Wide t) -> Wide { return window(distance_at(width, cell, t)); };
    pieces.set(cell, in_double(polynomial_through(in_cell, nodes)));
  }
  return pieces;
}

struct QuadratureNode {
  double t;
  double weight;
};

/// The rule of Clenshaw and Curtis for the mean of a function from -1 to 1. Both ends are nodes.
inline auto const& clenshaw_curtis() {
  static auto const rule = [] {
    constexpr int n = 32;
    constexpr Wide step = std::numbers::pi_v<Wide> / n;
    std::array<QuadratureNode, n + 1> nodes{};
    for (int j = 0; j <= n; ++j) {
      Wide sum = 1;
      for (int k = 2; k <= n; k += 2) sum -= (k < n ? 2 : 1) * std::cos(step * k * j) / (k * k - 1);
      nodes.at(static_cast<std::size_t>(j)) = {static_cast<double>(std::cos(step * j)),
                                               static_cast<double>(sum / (j % n == 0 ? 2 * n : n))};
    }
    return nodes;
  }();
  return rule;
}

inline double epsilon_of(bool single) {
  return single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
}

/// Throws Error unless `tolerance` is below 1, and within the digits of a float or a double.
void check_tolerance(double tolerance, bool single);

/// For an error's message, whatever the program's locale is.
inline std::string number_text(double number) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << number;
  return text.str();
}

/// The least number of two digits that is not below `number`, which is positive. A message names
/// this as the tolerance that would do.
inline double rounded_up(double number) {
  double const unit = std::pow(10.0, std::floor(std::log10(number)) - 1);
  return std::ceil(number / unit) * unit;
}

}  // namespace berth::detail::spread
