// The windows that Berth ships, and what makes a type one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <span>
#include <type_traits>

#include <berth/extend.hpp>

namespace berth {

template <class T>
concept SpreadReal = std::same_as<T, float> || std::same_as<T, double>;

/// A point's weight on a node is the product of `window(distance)` along all axes. The distance is
/// the node's coordinate minus the point's, in cells: from `-width / 2.0`, and below `width / 2.0`
/// but for rounding. The call runs on the execution space; `width()` only on the host.
template <class W, class Real>
concept SpreadWindow = std::is_copy_constructible_v<W> && requires(W const& window, Real distance) {
  { window.width() } -> std::convertible_to<int>;
  { window(distance) } -> std::convertible_to<Real>;
};

template <SpreadReal Real>
class PolynomialWindow;

namespace detail::spread {

inline constexpr int min_width = 1;
inline constexpr int max_width = 16;
inline constexpr int max_terms = 20;

constexpr int checked_width(Integer auto width) {
  return extend::checked("a window's width", width, min_width, max_width);
}

/// The most digits that a tolerance can ask of a float and of a double. A window has one cell more.
inline constexpr int float_digits = 7;
inline constexpr int double_digits = 15;

/// Throws Error unless `tolerance` is below 1, and within the digits of a real of that size.
int width_for(double tolerance, std::size_t real_bytes);

constexpr double beta_for(int width) {
  return 2.3 * width;
}

/// For each cell of a window, the coefficients of a polynomial from the constant upwards. Its
/// variable runs from -1 to 1 across the cell.
struct PiecewisePolynomial {
  int width = 0;
  int terms = 0;  ///< Even.
  std::array<std::array<double, max_terms>, max_width> coefficients{};
};

/// The fewest terms that are as accurate as the window is useful, or as `epsilon` allows.
PiecewisePolynomial fit_exp_semicircle(int width, double epsilon);
PiecewisePolynomial b_spline(int width);

/// Node `cell` has the weight that polynomial `cell` takes at `2 * fraction - 1`; see `weigh`.
template <class Real>
PiecewisePolynomial pieces_of(PolynomialWindow<Real> const& window);

}  // namespace detail::spread

/// A symmetric window with one polynomial for each cell. ExpSemicircle and BSpline are of this
/// type, so they share their kernels.
template <SpreadReal Real>
class PolynomialWindow {
 public:
  [[nodiscard]] BERTH_FUNCTION int width() const { return width_; }

  BERTH_FUNCTION Real operator()(Real distance) const {
    if (!extend::is_finite(distance)) return 0;
    Real const from_end = static_cast<Real>(width_) / 2 - std::abs(distance);
    if (from_end < 0) return 0;
    int const cell = std::min(static_cast<int>(from_end), (width_ - 1) / 2);
    Real const t = 2 * (from_end - static_cast<Real>(cell)) - 1;
    Real sum = 0;
    for (int step = 0; step < steps_; ++step) {
      Term const term = terms_[cell * steps_ + step];
      sum = sum * (t * t) + (term.odd * t + term.even);
    }
    return sum;
  }

  // For the kernels; see `detail::spread::weigh`. A cell and its mirror image share their work.
  template <std::size_t Count, class Emit>
  BERTH_INLINE_FUNCTION void weigh(std::array<Real, Count> const& fractions,
                                   Emit const& emit) const {
    std::array<Real, Count> t;
    for (std::size_t k = 0; k < Count; ++k) t[k] = 2 * fractions[k] - 1;
    Term const* term = terms_;
    for (int cell = 0; 2 * cell < width_; ++cell) {
      std::array<Real, Count> even;
      std::array<Real, Count> odd;
      for (std::size_t k = 0; k < Count; ++k) {
        even[k] = term->even;
        odd[k] = term->odd;
      }
      Term const* const end = term + steps_;
      BERTH_NO_UNROLL
      while (++term < end) {
        Term const next = *term;
        for (std::size_t k = 0; k < Count; ++k) {
          even[k] = even[k] * (t[k] * t[k]) + next.even;
          odd[k] = odd[k] * (t[k] * t[k]) + next.odd;
        }
      }
      for (std::size_t k = 0; k < Count; ++k) emit(k, cell, even[k] + t[k] * odd[k]);
      for (std::size_t k = 0; k < Count; ++k) emit(k, width_ - 1 - cell, even[k] - t[k] * odd[k]);
    }
  }

 protected:
  explicit PolynomialWindow(detail::spread::PiecewisePolynomial const& pieces)
      : width_(pieces.width), steps_(pieces.terms / 2) {
    Term* term = terms_;
    for (auto const& piece :
         std::span(pieces.coefficients.data(), static_cast<std::size_t>(width_ + 1) / 2)) {
      for (auto power = static_cast<std::size_t>(pieces.terms); power > 0; power -= 2) {
        *term++ = {static_cast<Real>(piece.at(power - 2)), static_cast<Real>(piece.at(power - 1))};
      }
    }
  }

 private:
  friend detail::spread::PiecewisePolynomial detail::spread::pieces_of<Real>(
      PolynomialWindow const&);

  struct alignas(2 * sizeof(Real)) Term {
    Real even;
    Real odd;
  };

  int width_;
  int steps_;
  Term terms_[detail::spread::max_width / 2 * (detail::spread::max_terms / 2)]{};
};

/// The exponential of a semicircle, `exp(beta * (sqrt(1 - (2 * distance / width)^2) - 1))`, as that
/// formula. With a grid of twice as many nodes as modes, it gives a non-uniform FFT a relative
/// error near `tolerance` (Barnett, Magland and af Klinteberg, 2019).
template <SpreadReal Real>
class DirectExpSemicircle {
 public:
  /// Throws Error unless `tolerance` is below 1, and at least 1e-7 in float or 1e-15 in double.
  explicit DirectExpSemicircle(double tolerance)
      : width_(detail::spread::width_for(tolerance, sizeof(Real))),
        beta_(static_cast<Real>(detail::spread::beta_for(width_))),
        inverse_radius_(Real{2} / static_cast<Real>(width_)) {}

  [[nodiscard]] BERTH_FUNCTION int width() const { return width_; }

  BERTH_FUNCTION Real operator()(Real distance) const {
    if (std::abs(distance) > static_cast<Real>(width_) / 2) return 0;
    Real const square = distance * inverse_radius_ * (distance * inverse_radius_);
    // This form of sqrt(1 - square) - 1 loses no digits.
    return std::exp(-beta_ * square / (1 + std::sqrt(square < 1 ? 1 - square : 0)));
  }

 private:
  int width_;
  Real beta_;
  Real inverse_radius_;
};

/// The same window as fitted polynomials, which are faster.
template <SpreadReal Real>
class ExpSemicircle : public PolynomialWindow<Real> {
 public:
  /// Throws Error unless `tolerance` is below 1, and at least 1e-7 in float or 1e-15 in double.
  explicit ExpSemicircle(double tolerance)
      : PolynomialWindow<Real>(
            detail::spread::fit_exp_semicircle(detail::spread::width_for(tolerance, sizeof(Real)),
                                               std::numeric_limits<Real>::epsilon())) {}
};

/// The centred B-spline whose width is `order`: 1 is the nearest grid point, 2 is cloud-in-cell, 4
/// is cubic. A point's weights add up to 1.
template <SpreadReal Real>
class BSpline : public PolynomialWindow<Real> {
 public:
  /// Throws Error unless `order` is from 1 to 16.
  explicit BSpline(Integer auto order)
      : PolynomialWindow<Real>(detail::spread::b_spline(detail::spread::checked_width(order))) {}
};

namespace detail::spread {

template <class Real>
PiecewisePolynomial pieces_of(PolynomialWindow<Real> const& window) {
  PiecewisePolynomial pieces{.width = window.width_, .terms = 2 * window.steps_};
  auto const width = static_cast<std::size_t>(pieces.width);
  auto const* term = window.terms_;
  for (std::size_t cell = 0; 2 * cell < width; ++cell) {
    auto& piece = pieces.coefficients.at(cell);
    auto& mirror = pieces.coefficients.at(width - 1 - cell);
    for (auto power = static_cast<std::size_t>(pieces.terms); power > 0; power -= 2, ++term) {
      piece.at(power - 2) = mirror.at(power - 2) = term->even;
      piece.at(power - 1) = term->odd;
      mirror.at(power - 1) = -term->odd;
    }
  }
  return pieces;
}

/// The type that a plan keeps a window as.
template <class Window, class Real>
using StoredWindow = std::conditional_t<std::same_as<Window, ExpSemicircle<Real>> ||
                                            std::same_as<Window, BSpline<Real>>,
                                        PolynomialWindow<Real>, Window>;

/// Throws Error if the window was made for a tolerance that a plan in `Real` cannot give.
template <class Real, class Window>
void check_precision([[maybe_unused]] Window const& window) {
  if constexpr (std::same_as<Real, float> &&
                (std::derived_from<Window, ExpSemicircle<double>> ||
                 std::derived_from<Window, DirectExpSemicircle<double>>)) {
    if (window.width() > float_digits + 1) {
      extend::fail(
          "the window's tolerance is below 1e-", float_digits,
          ", which a plan in float cannot give; spread values in double, or raise the tolerance");
    }
  }
}

/// Calls `emit(k, i, weight)` with the weight of node `i` of a window whose first node lies
/// `fractions[k]` cells inside its lower end. It may do so twice.
template <class Caller, class Window, class Real, std::size_t Count, class Emit>
BERTH_INLINE_FUNCTION void weigh(Window const& window, int width,
                                 std::array<Real, Count> const& fractions, Emit const& emit) {
  if constexpr (std::same_as<Window, PolynomialWindow<Real>>) {
    window.weigh(fractions, emit);
  } else {
    BERTH_NO_UNROLL
    for (int i = 0; i < width; ++i) {
      Real const node = static_cast<Real>(2 * i - width) / 2;
      for (std::size_t k = 0; k < Count; ++k) {
        emit(k, i, Caller::template invoke<Real>(window, node + fractions[k]));
      }
    }
  }
}

}  // namespace detail::spread
}  // namespace berth
