#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <berth/kernels/spread/polynomials.hpp>
#include <berth/kernels/spread/windows.hpp>

namespace berth::detail::spread {
namespace {

/// So that a float's 1e-5 means what a double's does.
constexpr double tolerance_slack = 1e-6;

void add(Polynomial& sum, Polynomial const& p, Wide factor = 1) {
  for (std::size_t i = 0; i < p.size(); ++i) sum[i] += factor * p[i];
}

}  // namespace

void PiecewisePolynomial::set(int cell, std::array<double, max_terms> const& piece) {
  coefficients.at(static_cast<std::size_t>(cell)) = piece;
  if (!symmetric) return;
  bool const middle = 2 * cell + 1 == width;
  auto& mirror = coefficients.at(static_cast<std::size_t>(width - 1 - cell));
  mirror = piece;
  for (std::size_t odd = 1; odd < mirror.size(); odd += 2) mirror[odd] = middle ? 0 : -mirror[odd];
}

double ErasedWindow::operator()(double distance) const {
  double const value = call(distance);
  if (!extend::is_finite(value)) {
    extend::fail("a window's values must be finite, but that at a distance of ",
                 number_text(distance), " is ", extend::is_nan(value) ? "NaN" : "infinite");
  }
  return value;
}

void check_tolerance(double tolerance, bool single) {
  int const digits = single ? float_digits : double_digits;
  if (extend::is_nan(tolerance) || tolerance < std::pow(10.0, -digits) * (1 - tolerance_slack) ||
      tolerance >= 1) {
    extend::fail("a window's tolerance must be from 1e-", digits, " to below 1 in ",
                 single ? "float" : "double", ", but is ", number_text(tolerance));
  }
}

int width_for(double tolerance, std::size_t real_bytes) {
  check_tolerance(tolerance, real_bytes == sizeof(float));
  return std::max(static_cast<int>(std::ceil(-std::log10(tolerance) - tolerance_slack)), 1) + 1;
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
      Polynomial const fitted = polynomial_through(exact, chebyshev_nodes(pieces.terms));
      pieces.set(cell, in_double(fitted));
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
    pieces.set(cell, in_double(cells[static_cast<std::size_t>(cell)]));
  }
  return pieces;
}

}  // namespace berth::detail::spread
