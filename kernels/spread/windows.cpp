#include <algorithm>
#include <cmath>
#include <locale>
#include <numbers>
#include <sstream>
#include <vector>

#include <berth/kernels/spread/windows.hpp>

namespace berth::detail::spread {
namespace {

using Wide = long double;
using Polynomial = std::array<Wide, max_terms>;

/// `(slope * t + constant) * p`
Polynomial times(Polynomial const& p, Wide slope, Wide constant) {
  Polynomial product{};
  for (std::size_t i = 0; i < p.size(); ++i) {
    product[i] = constant * p[i] + (i > 0 ? slope * p[i - 1] : 0);
  }
  return product;
}

void add(Polynomial& sum, Polynomial const& p, Wide factor = 1) {
  for (std::size_t i = 0; i < p.size(); ++i) sum[i] += factor * p[i];
}

Wide value_of(Polynomial const& p, Wide t) {
  Wide sum = 0;
  for (auto i = p.size(); i-- > 0;) sum = sum * t + p[i];
  return sum;
}

/// The polynomial that equals `function` at the Chebyshev nodes, from Newton's divided differences.
template <class Function>
Polynomial interpolate(Function const& function, std::size_t terms) {
  Polynomial nodes{};
  Polynomial differences{};
  for (std::size_t i = 0; i < terms; ++i) {
    nodes[i] =
        std::cos(std::numbers::pi * (static_cast<double>(i) + 0.5) / static_cast<double>(terms));
    differences[i] = function(nodes[i]);
  }
  for (std::size_t order = 1; order < terms; ++order) {
    for (std::size_t i = terms - 1; i >= order; --i) {
      differences[i] = (differences[i] - differences[i - 1]) / (nodes[i] - nodes[i - order]);
    }
  }
  Polynomial result{};
  for (auto i = terms; i-- > 0;) {
    result = times(result, 1, -nodes[i]);
    result[0] += differences[i];
  }
  return result;
}

void set_piece(PiecewisePolynomial& pieces, int cell, Polynomial const& p) {
  std::ranges::transform(p, pieces.coefficients.at(static_cast<std::size_t>(cell)).begin(),
                         [](Wide coefficient) { return static_cast<double>(coefficient); });
}

}  // namespace

int width_for(double tolerance, std::size_t real_bytes) {
  constexpr double slack = 1e-6;  // So that a float's 1e-5 means what a double's does.
  bool const single = real_bytes == sizeof(float);
  int const digits = single ? float_digits : double_digits;
  if (extend::is_nan(tolerance) || tolerance < std::pow(10.0, -digits) * (1 - slack) ||
      tolerance >= 1) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << tolerance;
    extend::fail("a window's tolerance must be from 1e-", digits, " to below 1 in ",
                 single ? "float" : "double", ", but is ", text.str());
  }
  return std::max(static_cast<int>(std::ceil(-std::log10(tolerance) - slack)), 1) + 1;
}

PiecewisePolynomial fit_exp_semicircle(int width, double epsilon) {
  Wide const beta = beta_for(width);
  // The window ends in a jump of this height and an infinite slope, which no polynomial follows.
  Wide const goal = std::max<Wide>(std::exp(-beta), epsilon);
  PiecewisePolynomial pieces{.width = width};
  for (Wide error = 1; error > goal && pieces.terms < max_terms;) {
    pieces.terms += 2;
    error = 0;
    for (int cell = 0; 2 * cell < width; ++cell) {
      auto const exact = [&](Wide t) {
        Wide const z = (2 * cell + 1 + t) / width - 1;
        return std::exp(beta * (std::sqrt(1 - z * z) - 1));
      };
      Polynomial const fitted = interpolate(exact, static_cast<std::size_t>(pieces.terms));
      set_piece(pieces, cell, fitted);
      constexpr int probes = 16;
      for (int i = 0; i <= probes; ++i) {
        Wide const t = std::cos(std::numbers::pi * i / probes);
        error = std::max(error, std::abs(value_of(fitted, t) - exact(t)));
      }
    }
  }
  return pieces;
}

PiecewisePolynomial b_spline(int width) {
  // The recurrence of Cox and de Boor. In its cell `i`, the spline's argument is i + (t + 1) / 2.
  std::vector<Polynomial> cells{Polynomial{1}};
  for (int order = 2; order <= width; ++order) {
    std::vector<Polynomial> next(cells.size() + 1);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      Wide const middle = static_cast<Wide>(i) + Wide{0.5};
      add(next[i], times(cells[i], 0.5, middle), Wide{1} / (order - 1));
      add(next[i + 1], times(cells[i], -0.5, order - 1 - middle), Wide{1} / (order - 1));
    }
    cells = next;
  }
  PiecewisePolynomial pieces{.width = width, .terms = extend::round_up(width, 2)};
  for (int cell = 0; 2 * cell < width; ++cell) {
    set_piece(pieces, cell, cells[static_cast<std::size_t>(cell)]);
  }
  return pieces;
}

}  // namespace berth::detail::spread
