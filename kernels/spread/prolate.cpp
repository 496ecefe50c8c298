// The prolate spheroidal window: the function itself, and the narrowest that meets a tolerance.

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include <berth/kernels/spread/polynomials.hpp>
#include <berth/kernels/spread/windows.hpp>

namespace berth::detail::spread {
namespace {

/// The prolate spheroidal wave function of order zero, from -1 to 1, and 1 at 0.
///
/// It is the lowest eigenfunction of -((1 - x^2) f')' + c^2 x^2 f. That operator is tridiagonal in
/// the even Legendre polynomials, so its lowest eigenvector is the function's Legendre series.
class ProlateFunction {
 public:
  explicit ProlateFunction(Wide bandwidth) {
    Wide const square = bandwidth * bandwidth;
    Series diagonal{};
    Series beside{};
    for (std::size_t i = 0; i < size; ++i) {
      auto const n = static_cast<Wide>(2 * i);
      diagonal[i] = n * (n + 1) + square * (2 * n * (n + 1) - 1) / ((2 * n - 1) * (2 * n + 3));
      beside[i] = square * (n + 1) * (n + 2) / ((2 * n + 3) * std::sqrt((2 * n + 1) * (2 * n + 5)));
    }
    // The lowest eigenvalue is near c - 3/4, and the next near 5 c. With this shift the matrix
    // stays positive definite, and each step of inverse iteration gains more than a digit.
    for (Wide& entry : diagonal) entry -= bandwidth - 1;
    for (std::size_t i = 1; i < size; ++i) {
      diagonal[i] -= beside[i - 1] * beside[i - 1] / diagonal[i - 1];
    }
    series_[0] = 1;
    for (int step = 0; step < 16; ++step) solve(diagonal, beside);

    // The matrix is for polynomials of norm 1.
    for (std::size_t i = 0; i < size; ++i) series_[i] *= std::sqrt(static_cast<Wide>(4 * i + 1));
    Wide const peak = (*this)(0);
    for (Wide& coefficient : series_) coefficient /= peak;
  }

  Wide operator()(Wide x) const {
    Wide sum = 0;
    Wide even = 1;
    Wide odd = x;
    Wide n = 0;
    for (Wide const coefficient : series_) {
      sum += coefficient * even;
      n += 2;
      even = ((2 * n - 1) * x * odd - (n - 1) * even) / n;
      odd = ((2 * n + 1) * x * even - n * odd) / (n + 1);
    }
    return sum;
  }

 private:
  /// At the largest bandwidth, 12 pi, the terms beyond these are below 1e-20.
  static constexpr std::size_t size = 36;
  using Series = std::array<Wide, size>;

  /// Multiplies the series by the inverse of the matrix, given the pivots of its elimination.
  void solve(Series const& pivots, Series const& beside) {
    for (std::size_t i = 1; i < size; ++i) {
      series_[i] -= beside[i - 1] / pivots[i - 1] * series_[i - 1];
    }
    Wide next = 0;
    for (auto i = size; i-- > 0;) next = series_[i] = (series_[i] - beside[i] * next) / pivots[i];
  }

  Series series_{};
};

/// The window's transform is small beyond its bandwidth, so that ends where the first alias of the
/// highest mode lies. A scan of all widths and factors found the least error slightly before it.
PiecewisePolynomial prolate_pieces(int width, double upsampling, int terms) {
  double const first_alias = std::numbers::pi * width * (1 - 1 / (2 * upsampling));
  ProlateFunction const function(first_alias - 0.08 - 0.3 / width);
  return pieces_through([&](Wide distance) { return function(2 * distance / width); }, width, true,
                        chebyshev_nodes(terms));
}

/// The relative error of a non-uniform FFT in three dimensions, for uniform points and random data.
class ErrorEstimate {
 public:
  ErrorEstimate(PiecewisePolynomial const& pieces, bool single)
      : width_(static_cast<std::size_t>(pieces.width)), rounding_(2 * epsilon_of(single)) {
    for (QuadratureNode const& node : clenshaw_curtis()) {
      for (std::size_t cell = 0; cell < width_; ++cell) {
        weights_.push_back(value_of(pieces.coefficients.at(cell), node.t));
        energy_ += node.weight * weights_.back() * weights_.back();
      }
    }
  }

  /// Most of the error is in the highest modes, so it varies with their number. It can also grow
  /// when a grid is rounded up, which moves the highest mode's alias from a zero of the window's
  /// transform to the side lobe next to it.
  [[nodiscard]] double worst(double upsampling) const {
    double const highest = std::numbers::pi / upsampling;
    double error = std::max(of_modes(8, highest), of_modes(64, highest));
    for (double const shift : {0.0, 0.15, 0.25, 0.35, 0.5, 0.8}) {
      error = std::max(error, of_modes(16, highest - shift / static_cast<double>(width_)));
    }
    return error;
  }

 private:
  /// What the window does to a wave, along one axis.
  struct Response {
    double power = 0;     ///< The square of its transform.
    double aliasing = 0;  ///< The mean square of the relative error, over the places in a cell.
  };

  /// `highest` is in radians a cell.
  [[nodiscard]] double of_modes(int modes, double highest) const {
    double aliasing = 0;
    double gain = 0;
    for (int k = 0; 2 * k <= modes; ++k) {
      Response const response = respond(highest * 2 * k / modes);
      double const share = (k == 0 || 2 * k == modes ? 1.0 : 2.0) / modes;
      aliasing += share * response.aliasing;
      gain += share * energy_ / response.power;
    }
    // The axes' aliases add up. The grid's rounding is as large in every mode, and each axis
    // magnifies it when it divides by the window's transform.
    return std::sqrt(3 * aliasing + rounding_ * rounding_ * gain * gain * gain);
  }

  [[nodiscard]] Response respond(double frequency) const {
    auto const& rule = clenshaw_curtis();
    std::complex<double> const step = std::polar(1.0, frequency);
    std::vector<std::complex<double>> sums(rule.size());
    std::complex<double> mean;
    for (std::size_t q = 0; q < rule.size(); ++q) {
      for (double const weight : std::span(weights_).subspan(q * width_, width_)) {
        sums[q] = sums[q] * step + weight;
      }
      sums[q] *= std::polar(1.0, -frequency * rule[q].t / 2);
      mean += rule[q].weight * sums[q];
    }
    Response response{.power = std::norm(mean)};
    for (std::size_t q = 0; q < rule.size(); ++q) {
      response.aliasing += rule[q].weight * std::norm(sums[q] - mean) / response.power;
    }
    return response;
  }

  std::size_t width_;
  double rounding_;              ///< Of spreading and an FFT together, as measured.
  std::vector<double> weights_;  ///< A row of `width_` for each node of the quadrature rule.
  double energy_ = 0;            ///< The integral of the window's square.
};

/// The estimate may be this many tolerances. The rest, up to the promised 1.5, is left to chance.
constexpr double allowance = 1.3;

double finest_tolerance(PiecewisePolynomial const& pieces, double upsampling, bool single) {
  return ErrorEstimate(pieces, single).worst(upsampling) / allowance;
}

[[noreturn]] void fail_too_fine(double tolerance, double upsampling, bool single) {
  double finest = 1;
  for (int width = 2; width <= max_width; ++width) {
    finest = std::min(
        finest, finest_tolerance(prolate_pieces(width, upsampling, max_terms), upsampling, single));
  }
  extend::fail("at an upsampling factor of ", number_text(upsampling), ", no prolate window in ",
               single ? "float" : "double", " of up to ", max_width, " cells gives a tolerance of ",
               number_text(tolerance), "; the finest is ", number_text(rounded_up(finest)));
}

}  // namespace

PiecewisePolynomial fit_prolate(double tolerance, double upsampling, std::size_t real_bytes) {
  if (extend::is_nan(upsampling) || upsampling < 1.25 || upsampling > 2) {
    extend::fail("a prolate window's upsampling factor must be from 1.25 to 2, but is ",
                 number_text(upsampling));
  }
  if (extend::is_nan(tolerance) || tolerance <= 0 || tolerance >= 1) {
    extend::fail("a prolate window's tolerance must be above 0 and below 1, but is ",
                 number_text(tolerance));
  }
  bool const single = real_bytes == sizeof(float);
  auto const suffices = [&](PiecewisePolynomial const& pieces) {
    return finest_tolerance(pieces, upsampling, single) <= tolerance;
  };
  // The error is above exp(-decay * width), so the search can skip the narrower windows.
  double const decay = std::numbers::pi * std::sqrt(1 - 1 / upsampling);
  for (int width = std::max(2, static_cast<int>(std::ceil(-std::log(tolerance) / decay)));
       width <= max_width; ++width) {
    PiecewisePolynomial const exact = prolate_pieces(width, upsampling, max_terms);
    if (!suffices(exact)) continue;
    for (int terms = extend::round_up(width / 2 + 1, 2); terms < max_terms; terms += 2) {
      PiecewisePolynomial const pieces = prolate_pieces(width, upsampling, terms);
      if (suffices(pieces)) return pieces;
    }
    return exact;
  }
  fail_too_fine(tolerance, upsampling, single);
}

void check_prolate_in_float(PiecewisePolynomial const& pieces, double tolerance,
                            double upsampling) {
  // A window may have used up its allowance, so this grants a little more for rounding.
  if (finest_tolerance(pieces, upsampling, true) > 1.05 * tolerance) {
    extend::fail("with this window, a plan in float cannot give a tolerance of ",
                 number_text(tolerance), " at an upsampling factor of ", number_text(upsampling),
                 "; spread values in double, or raise the tolerance");
  }
}

}  // namespace berth::detail::spread
