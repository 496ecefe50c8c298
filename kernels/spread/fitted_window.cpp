// Fits polynomials to a user's window.

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <berth/kernels/spread/polynomials.hpp>
#include <berth/kernels/spread/windows.hpp>

namespace berth::detail::spread {
namespace {

/// Chebyshev's nodes, moved to multiples of 2^-bits. With up to 19 bits, a float holds their
/// distances exactly, so a window that takes one is evaluated where it is meant to be.
std::vector<Wide> nodes_for_float(int count, int bits) {
  std::vector<Wide> nodes = chebyshev_nodes(count);
  for (Wide& t : nodes) t = std::ldexp(std::round(std::ldexp(t, bits)), -bits);
  return nodes;
}

/// The largest difference between a window and its pieces, over the window's largest value.
struct Misfit {
  Wide size = 0;
  Wide distance = 0;
};

/// A window's values all over its cells. None is on the border of two, where a window may jump.
class Probes {
 public:
  explicit Probes(ErasedWindow const& window) : places_(nodes_for_float(127, 19)) {
    Wide const near_end = 1 - std::ldexp(Wide{1}, -19);
    places_.insert(places_.end(), {-near_end, near_end});
    for (int cell = 0; cell < window.width; ++cell) {
      for (Wide const t : places_) {
        values_.push_back(window(static_cast<double>(distance_at(window.width, cell, t))));
        peak_ = std::max(peak_, std::abs(values_.back()));
      }
    }
  }

  [[nodiscard]] Wide peak() const { return peak_; }

  /// It includes the rounding of the coefficients, which are large where the window oscillates.
  [[nodiscard]] Misfit compare(PiecewisePolynomial const& pieces, double epsilon) const {
    Misfit worst;
    auto value = values_.begin();
    for (int cell = 0; cell < pieces.width; ++cell) {
      auto const& piece = pieces.coefficients.at(static_cast<std::size_t>(cell));
      Wide rounding = 0;
      for (double const coefficient : piece) rounding += std::abs(coefficient) * epsilon / 2;
      for (Wide const t : places_) {
        Wide const size = std::abs(value_of(piece, t) - *value++) + rounding;
        if (size > worst.size) worst = {size, distance_at(pieces.width, cell, t)};
      }
    }
    if (peak_ > 0) worst.size /= peak_;
    return worst;
  }

 private:
  std::vector<Wide> places_;
  std::vector<Wide> values_;
  Wide peak_ = 0;
};

}  // namespace

PiecewisePolynomial fit_window(ErasedWindow const& window, std::optional<double> tolerance,
                               std::size_t real_bytes) {
  bool const single = real_bytes == sizeof(float);
  double const goal = tolerance.value_or(single || window.single ? 2e-6 : 1e-13);
  check_tolerance(goal, single);
  Probes const probes(window);
  // A coefficient can be some million times the largest value, and must not overflow.
  if (double const most = single ? 1e30 : 1e300; probes.peak() > most) {
    extend::fail("a window's values must be below ", number_text(most), " to be fitted in ",
                 single ? "float" : "double");
  }
  Misfit best{.size = std::numeric_limits<double>::max()};
  for (int terms = 1; terms <= max_terms; ++terms) {
    // At nodes of few bits, even a float often computes a polynomial of low degree exactly.
    std::vector<Wide> const nodes = nodes_for_float(terms, 9);
    for (bool const symmetric : {true, false}) {
      PiecewisePolynomial const pieces =
          pieces_through([&](Wide distance) { return window(static_cast<double>(distance)); },
                         window.width, symmetric, nodes);
      Misfit const misfit = probes.compare(pieces, epsilon_of(single));
      if (misfit.size <= goal) return pieces;
      if (misfit.size < best.size) best = misfit;
    }
  }
  extend::fail("no polynomials follow the window to a tolerance of ", number_text(goal),
               ": the best are off by ", number_text(rounded_up(static_cast<double>(best.size))),
               " of its largest value, at a distance of ",
               number_text(static_cast<double>(best.distance)),
               "; make it smooth within each cell, raise the tolerance, or use it without a fit");
}

}  // namespace berth::detail::spread
