// Non-uniform FFTs of types 1 and 2, against their direct sums.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <random>
#include <vector>

#include "support/spreading.hpp"

namespace berth::test {
namespace {

using Spectrum = std::vector<Complex>;

/// Multiplies a cube by a matrix along each of its axes.
Spectrum along_all_axes(Spectrum cube, std::vector<Spectrum> const& matrix, int dimensions) {
  std::size_t const columns = matrix[0].size();
  for (int d = 0; d < dimensions; ++d) {
    // The fastest axis becomes the slowest, so in the end all are back in their places.
    Spectrum next;
    for (Spectrum const& row : matrix) {
      for (std::size_t line = 0; line < cube.size(); line += columns) {
        Complex& sum = next.emplace_back();
        for (std::size_t j = 0; j < columns; ++j) sum += row[j] * cube[line + j];
      }
    }
    cube = next;
  }
  return cube;
}

template <class Value>
double relative_error(std::vector<Value> const& values, Spectrum const& exact) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    error += std::norm(Complex(values.at(i)) - exact[i]);
    size += std::norm(exact[i]);
  }
  return std::sqrt(error / size);
}

/// Uniform points, random data, and the direct sums of both types. All axes are alike.
template <int Dimensions>
class NufftProblem {
 public:
  explicit NufftProblem(int modes, double lower = -std::numbers::pi,
                        double upper = std::numbers::pi)
      : modes_(modes),
        lower_(lower),
        upper_(upper),
        strengths_(random_values(points, true, 1)),
        spectrum_(random_values(static_cast<std::size_t>(std::pow(modes, Dimensions)), true, 2)),
        type1_(spectrum_.size()),
        type2_(points) {
    std::mt19937 random(3);
    for (std::size_t j = 0; j < points; ++j) {
      Spectrum waves{1};
      for (std::vector<float>& along : x_) {
        double const share = std::ldexp(static_cast<double>(random()), -32);
        along.push_back(static_cast<float>(lower + (upper - lower) * share));
        waves = with_another_axis(waves, along.back());
      }
      for (std::size_t k = 0; k < waves.size(); ++k) {
        type1_[k] += strengths_[j] * std::conj(waves[k]);
        type2_[j] += spectrum_[k] * waves[k];
      }
    }
  }

  /// The larger of the two types' relative errors.
  template <class Real, class Window>
  [[nodiscard]] double error(Window const& window, double upsampling) const {
    using Value = std::complex<Real>;
    Axis const axis =
        Axis::periodic(static_cast<int>(std::ceil(modes_ * upsampling - 1e-9)), lower_, upper_);
    auto plan = std::apply(
        [&](auto const&... along) {
          auto const same = [&](auto const&) { return axis; };
          auto made = make_spread_plan<Value>(SpreadPolicy(Serial{}, same(along)...), window);
          made.set_points(std::vector<Real>(along.begin(), along.end())...);
          return made;
        },
        x_);

    // Each matrix is the discrete Fourier transform and the deconvolution in one.
    Spectrum const factors = deconvolution_factors(window, axis, modes_);
    auto const nodes = static_cast<std::size_t>(axis.nodes());
    std::vector<Spectrum> forward(factors.size());
    std::vector<Spectrum> adjoint(nodes);
    for (std::size_t k = 0; k < factors.size(); ++k) {
      for (std::size_t j = 0; j < nodes; ++j) {
        auto const steps = static_cast<long double>((k + nodes - factors.size() / 2) * j % nodes);
        forward[k].push_back(factors[k] * turned_by(-steps / axis.nodes()));
        adjoint[j].push_back(std::conj(forward[k].back()));
      }
    }

    std::vector<Value> values = narrowed<Value>(strengths_);
    std::vector<Value> grid(static_cast<std::size_t>(plan.nodes()));
    plan.spread(values, grid);
    double const first = relative_error(
        along_all_axes(Spectrum(grid.begin(), grid.end()), forward, Dimensions), type1_);
    grid = narrowed<Value>(along_all_axes(spectrum_, adjoint, Dimensions));
    plan.interpolate(grid, values);
    double const second = relative_error(values, type2_);
    return first > second || std::isnan(first) ? first : second;
  }

 private:
  static constexpr std::size_t points = 1000;

  static Complex turned_by(long double turns) {
    return Complex(std::polar(1.0L, 2 * std::numbers::pi_v<long double> * turns));
  }

  [[nodiscard]] Spectrum with_another_axis(Spectrum const& waves, long double x) const {
    Spectrum product;
    for (int k = -(modes_ / 2); k < modes_ - modes_ / 2; ++k) {
      Complex const wave = turned_by(k * x / (upper_ - lower_));
      for (Complex const& each : waves) product.push_back(each * wave);
    }
    return product;
  }

  int modes_;
  double lower_;
  double upper_;
  std::array<std::vector<float>, static_cast<std::size_t>(Dimensions)> x_;
  Spectrum strengths_;
  Spectrum spectrum_;
  Spectrum type1_;
  Spectrum type2_;
};

/// In one, two and three dimensions.
template <class Real>
std::array<double, 3> nufft_errors(PolynomialWindow<Real> const& window, double upsampling) {
  static NufftProblem<1> const line(200);
  static NufftProblem<2> const square(40);
  static NufftProblem<3> const box(16);
  return {line.error<Real>(window, upsampling), square.error<Real>(window, upsampling),
          box.error<Real>(window, upsampling)};
}

template <class Real>
void expect_prolate_within(double tolerance, double upsampling) {
  EXPECT_THAT(nufft_errors<Real>(ProlateSpheroidal<Real>(tolerance, upsampling), upsampling),
              ::testing::Each(::testing::Le(1.5 * tolerance)))
      << tolerance << " at a factor of " << upsampling;
}

/// Prints a row of the table in docs/windows.md.
template <class Window>
double worst_in_tolerances(Window const& window, double tolerance, double upsampling) {
  auto const errors = nufft_errors<double>(window, upsampling);
  std::printf("factor %.2f, tolerance %.0e, width %2d: errors of %.2f, %.2f and %.2f times that\n",
              upsampling, tolerance, window.width(), errors[0] / tolerance, errors[1] / tolerance,
              errors[2] / tolerance);
  EXPECT_THAT(errors, ::testing::Each(::testing::Gt(0)));
  return std::ranges::max(errors) / tolerance;
}

TEST(Nufft, TheProlateWindowMeetsEachPowerOfTen) {
  for (auto const& [upsampling, most_digits] : {std::pair{2.0, 12}, std::pair{1.25, 8}}) {
    for (int digits = 2; digits <= most_digits; ++digits) {
      double const tolerance = std::pow(10.0, -digits);
      ProlateSpheroidal<double> const window(tolerance, upsampling);
      EXPECT_LE(worst_in_tolerances(window, tolerance, upsampling), 1.5);
    }
  }
}

// At most of these factors the grid is rounded up.
TEST(Nufft, TheProlateWindowMeetsFactorsAndTolerancesBetween) {
  std::mt19937 random(4);
  auto const share = [&] { return std::ldexp(static_cast<double>(random()), -32); };
  for (int trial = 0; trial < 30; ++trial) {
    double const upsampling = 1.25 + 0.75 * share();
    double const most_digits = 8 + 4 * (upsampling - 1.25) / 0.75;
    expect_prolate_within<double>(std::pow(10.0, -1 - (most_digits - 1) * share()), upsampling);
  }
}

TEST(Nufft, TheProlateWindowMeetsItsToleranceInFloat) {
  for (double const tolerance : {1e-2, 1e-4, 1e-6, 2e-7})
    expect_prolate_within<float>(tolerance, 2);
  for (double const tolerance : {1e-2, 1e-4}) expect_prolate_within<float>(tolerance, 1.25);
}

TEST(Nufft, TheSemicircleIsWithinFiveTimesItsTolerance) {
  for (int digits = 2; digits <= 12; ++digits) {
    double const tolerance = std::pow(10.0, -digits);
    EXPECT_LE(worst_in_tolerances(ExpSemicircle<double>(tolerance), tolerance, 2), 5);
  }
}

TEST(Nufft, TheFactorsHoldThePhaseOfAnyOrigin) {
  ProlateSpheroidal<double> const window(1e-10);
  for (auto const& [lower, upper] : {std::pair{0.0, 1.0}, {-0.37, 2.2}, {1000.3, 1007.0}}) {
    for (int const modes : {32, 33}) {
      EXPECT_LE(NufftProblem<1>(modes, lower, upper).error<double>(window, 2), 1.5e-10) << lower;
    }
  }
}

/// It is off centre, so its transform has a phase of its own.
struct OffCentreGaussian {
  static int width() { return 16; }
  double operator()(double distance) const {
    return std::exp(-0.3 * (distance - 0.4) * (distance - 0.4));
  }
};

TEST(Nufft, TheFactorsUndoAUsersWindow) {
  NufftProblem<1> const problem(50);
  EXPECT_LE(problem.error<double>(OffCentreGaussian{}, 2), 1e-7);
  EXPECT_LE(problem.error<double>(FittedWindow<double>(OffCentreGaussian{}), 2), 1e-7);
  EXPECT_LE(problem.error<float>(FittedWindow<float>(OffCentreGaussian{}), 2), 1e-5);
}

}  // namespace
}  // namespace berth::test
