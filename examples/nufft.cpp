// Non-uniform FFTs in three dimensions, at tolerances from 1e-2 to 1e-12.
//
//   Type 1, points to modes:  f[k] = sum over j of c[j] exp(-i k x[j])
//   Type 2, modes to points:  c[j] = sum over k of f[k] exp(+i k x[j])
//
// Type 1 spreads to a grid with twice as many nodes as modes, transforms it, and multiplies each
// mode by a factor that undoes the window. Type 2 takes the adjoint steps in reverse.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <random>
#include <vector>

#include <berth/spread.hpp>

#include "fft.hpp"

namespace {

using Complex = std::complex<double>;
using Values = std::vector<Complex>;
using std::numbers::pi;

constexpr int side = 40;  // Along each axis, the modes run from -side / 2.
constexpr int nodes = 2 * side;
constexpr int modes = side * side * side;
constexpr int points = 100'000;

BERTH_FUNCTION std::array<int, 3> wave_numbers(int mode) {
  return {mode % side - side / 2, mode / side % side - side / 2, mode / side / side - side / 2};
}

/// A kernel cannot call the operators of std::complex.
BERTH_FUNCTION Complex times(Complex const& a, Complex const& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Copies the modes from the grid or to it, and multiplies them by each axis's factor.
struct Deconvolve {
  Complex const* factors;  ///< From wave number -side / 2.
  Complex* grid;
  Complex* spectrum;
  bool to_grid;

  BERTH_FUNCTION void operator()(int mode) const {
    int index = 0;
    Complex factor(1, 0);
    auto const k = wave_numbers(mode);
    for (int const along : {k[2], k[1], k[0]}) {
      index = index * nodes + (along + nodes) % nodes;
      factor = times(factor, factors[along + side / 2]);
    }
    if (to_grid) {
      grid[index] = times(spectrum[mode], Complex(factor.real(), -factor.imag()));
    } else {
      spectrum[mode] = times(grid[index], factor);
    }
  }
};

/// Random inputs, and direct sums for a sample of the outputs.
struct Problem {
  static constexpr std::size_t samples = 64;
  static constexpr std::size_t stride = 997;

  std::array<std::vector<double>, 3> x;
  Values strengths = Values(points);
  Values spectrum = Values(modes);
  Values type1 = Values(samples);
  Values type2 = Values(samples);

  Problem() {
    std::mt19937 random(1);
    auto const draw = [&] { return std::uniform_real_distribution(-pi, pi)(random); };
    for (auto& axis : x) std::generate_n(std::back_inserter(axis), points, draw);
    for (Complex& each : strengths) each = {draw(), draw()};
    for (Complex& each : spectrum) each = {draw(), draw()};
    for (std::size_t i = 0; i < samples; ++i) {
      for (std::size_t j = 0; j < points; ++j) type1[i] += strengths[j] * conj(wave(i * stride, j));
      for (std::size_t k = 0; k < modes; ++k) type2[i] += spectrum[k] * wave(k, i * stride);
    }
  }

  [[nodiscard]] Complex wave(std::size_t mode, std::size_t point) const {
    auto const k = wave_numbers(static_cast<int>(mode));
    return std::polar(1.0, k[0] * x[0][point] + k[1] * x[1][point] + k[2] * x[2][point]);
  }

  static double relative_error(Values const& all, Values const& exact) {
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < samples; ++i) {
      error += std::norm(all[i * stride] - exact[i]);
      size += std::norm(exact[i]);
    }
    return std::sqrt(error / size);
  }
};

/// Prints a line for each type, and returns the larger error.
template <class Space>
double run(Space const& space, Problem const& problem, double tolerance) {
  berth::Axis const axis = berth::Axis::periodic(nodes);
  berth::ProlateSpheroidal<double> const window(tolerance);
  auto plan =
      berth::make_spread_plan<Complex>(berth::SpreadPolicy(space, axis, axis, axis), window);
  auto const& [x, y, z] = problem.x;
  plan.set_points(berth::Buffer(space, x).span(), berth::Buffer(space, y).span(),
                  berth::Buffer(space, z).span());
  berth::Buffer const factors(space, berth::deconvolution_factors(window, axis, side));
  berth::Buffer<Complex, Space> grid(space, plan.nodes());
  berth::Buffer values(space, problem.strengths);
  berth::Buffer spectrum(space, problem.spectrum);
  Fft<Space> const fft({nodes, nodes, nodes}, grid.data());

  auto const deconvolve = [&](bool to_grid) {
    if (to_grid) grid.zero();
    berth::parallel_for("deconvolve", berth::RangePolicy(space, 0, modes),
                        Deconvolve{factors.data(), grid.data(), spectrum.data(), to_grid});
  };
  auto const milliseconds = [&](auto const& step) {
    space.fence();
    auto const start = std::chrono::steady_clock::now();
    step();
    space.fence();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
  };
  auto const print = [&](int type, std::array<double, 3> const& times, double error) {
    std::printf("%9.0e %5d %10.3f %10.3f %10.3f %9.1e\n", tolerance, type, times[0], times[1],
                times[2], error);
    return error;
  };

  std::array<double, 3> times{};
  times[0] = milliseconds([&] { plan.spread(values.span(), grid.span()); });
  times[1] = milliseconds([&] { fft.forward(); });
  times[2] = milliseconds([&] { deconvolve(false); });
  double const first = print(1, times, Problem::relative_error(spectrum.to_host(), problem.type1));

  spectrum.copy_from(problem.spectrum);
  times[2] = milliseconds([&] { deconvolve(true); });
  times[1] = milliseconds([&] { fft.backward(); });
  times[0] = milliseconds([&] { plan.interpolate(grid.span(), values.span()); });
  double const second = print(2, times, Problem::relative_error(values.to_host(), problem.type2));
  return first > second || std::isnan(first) ? first : second;
}

template <class Space>
int run_all(Space const& space) {
  Problem const problem;
  std::printf("%d points and %d^3 modes on %s; times of one call, in ms\n", points, side,
              std::string(Space::name()).c_str());
  std::printf("tolerance  type  spreading        FFT deconvolve     error\n");
  bool accurate = true;
  for (int digits = 2; digits <= 12; ++digits) {
    double const tolerance = std::pow(10.0, -digits);
    accurate = run(space, problem, tolerance) <= 1.5 * tolerance && accurate;
  }
  std::puts(accurate ? "Every error is within 1.5 times its tolerance" : "An error is too large");
  return accurate ? 0 : 1;
}

}  // namespace

int main() try {
#if EXAMPLE_HAS_CUFFT
  if (!EXAMPLE_HAS_FFTW || berth::Cuda::device_count() > 0) return run_all(berth::Cuda{});
#endif
#if EXAMPLE_HAS_FFTW
  return run_all(berth::DefaultHostSpace{});
#endif
} catch (berth::Error const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
