// The windows that Berth ships, and what makes a type one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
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
  bool symmetric = true;
  std::array<std::array<double, max_terms>, max_width> coefficients{};

  /// The other cells are mirror images of these.
  [[nodiscard]] int distinct_cells() const { return symmetric ? (width + 1) / 2 : width; }
  /// In a symmetric window, this also sets the cell's mirror image.
  void set(int cell, std::array<double, max_terms> const& piece);
};

/// The fewest terms that are as accurate as the window is useful, or as `epsilon` allows.
PiecewisePolynomial fit_exp_semicircle(int width, double epsilon);
PiecewisePolynomial b_spline(int width);

/// The narrowest window that meets the tolerance, with the fewest terms.
PiecewisePolynomial fit_prolate(double tolerance, double upsampling, std::size_t real_bytes);
/// Throws Error if rounding to float would take such a window beyond its tolerance.
void check_prolate_in_float(PiecewisePolynomial const& pieces, double tolerance, double upsampling);

/// A reference to a window of any type, for the library to call on the host.
struct ErasedWindow {
  int width;
  bool single;  ///< Whether its values have only the digits of a float.
  std::function<double(double)> call;

  template <class Real, class Window>
  static ErasedWindow of(Window const& window) {
    using Result = std::remove_cvref_t<std::invoke_result_t<Window const&, Real>>;
    // A window that takes a float narrows a double inside std::invoke, where no compiler warns.
    return {checked_width(static_cast<int>(window.width())), std::same_as<Result, float>,
            [&window](double distance) {
              return static_cast<double>(std::invoke(window, static_cast<Real>(distance)));
            }};
  }

  /// Throws Error for a value that is not finite.
  double operator()(double distance) const;
};

/// The fewest terms that stay within `tolerance` times the window's largest value.
PiecewisePolynomial fit_window(ErasedWindow const& window, std::optional<double> tolerance,
                               std::size_t real_bytes);

/// Node `cell` has the weight that polynomial `cell` takes at `2 * fraction - 1`; see `weigh`.
template <class Real>
PiecewisePolynomial pieces_of(PolynomialWindow<Real> const& window);

}  // namespace detail::spread

/// A window with one polynomial for each cell. ProlateSpheroidal, ExpSemicircle, BSpline and
/// FittedWindow are of this type, so they share their kernels.
template <SpreadReal Real>
class PolynomialWindow {
 public:
  [[nodiscard]] BERTH_FUNCTION int width() const { return width_; }

  BERTH_FUNCTION Real operator()(Real distance) const {
    if (!extend::is_finite(distance)) return 0;
    Real const radius = static_cast<Real>(width_) / 2;
    if (std::abs(distance) > radius) return 0;
    Real const from_end = radius + (cells_ < width_ ? -std::abs(distance) : distance);
    int const cell = std::min(static_cast<int>(from_end), cells_ - 1);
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
    if (cells_ < width_) {
      weigh_cells<true>(fractions, emit);
    } else {
      weigh_cells<false>(fractions, emit);
    }
  }

 protected:
  explicit PolynomialWindow(detail::spread::PiecewisePolynomial const& pieces)
      : width_(pieces.width), steps_(pieces.terms / 2), cells_(pieces.distinct_cells()) {
    Term* term = terms_;
    for (auto const& piece :
         std::span(pieces.coefficients.data(), static_cast<std::size_t>(cells_))) {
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

  // A test for the mirror image inside the loop would cost a kernel registers.
  template <bool Mirrored, std::size_t Count, class Emit>
  BERTH_INLINE_FUNCTION void weigh_cells(std::array<Real, Count> const& fractions,
                                         Emit const& emit) const {
    std::array<Real, Count> t;
    for (std::size_t k = 0; k < Count; ++k) t[k] = 2 * fractions[k] - 1;
    int term = 0;
    for (int cell = 0; (Mirrored ? 2 * cell : cell) < width_; ++cell) {
      std::array<Real, Count> even;
      std::array<Real, Count> odd;
      for (std::size_t k = 0; k < Count; ++k) {
        even[k] = terms_[term].even;
        odd[k] = terms_[term].odd;
      }
      int const end = term + steps_;
      BERTH_NO_UNROLL
      while (++term < end) {
        Term const next = terms_[term];
        for (std::size_t k = 0; k < Count; ++k) {
          even[k] = even[k] * (t[k] * t[k]) + next.even;
          odd[k] = odd[k] * (t[k] * t[k]) + next.odd;
        }
      }
      for (std::size_t k = 0; k < Count; ++k) emit(k, cell, even[k] + t[k] * odd[k]);
      if constexpr (Mirrored) {
        for (std::size_t k = 0; k < Count; ++k) emit(k, width_ - 1 - cell, even[k] - t[k] * odd[k]);
      }
    }
  }

  int width_;
  int steps_;
  int cells_;  ///< Those that have terms. The others are their mirror images.
  Term terms_[detail::spread::max_width * (detail::spread::max_terms / 2)]{};
};

/// The prolate spheroidal window for a non-uniform FFT whose grid has `upsampling` times as many
/// nodes as modes. In up to three dimensions, with 16 or more modes along each axis, the relative
/// error is within 1.5 times `tolerance`.
template <SpreadReal Real>
class ProlateSpheroidal : public PolynomialWindow<Real> {
 public:
  /// Throws Error unless `upsampling` is from 1.25 to 2, and `tolerance` is below 1 and within the
  /// reach of 16 cells and of `Real`. The message names the finest that is.
  explicit ProlateSpheroidal(double tolerance, double upsampling = 2)
      : PolynomialWindow<Real>(detail::spread::fit_prolate(tolerance, upsampling, sizeof(Real))),
        tolerance_(tolerance),
        upsampling_(upsampling) {}

  [[nodiscard]] double tolerance() const { return tolerance_; }
  [[nodiscard]] double upsampling() const { return upsampling_; }

 private:
  double tolerance_;
  double upsampling_;
};

/// The exponential of a semicircle, `exp(beta * (sqrt(1 - (2 * distance / width)^2) - 1))`, as that
/// formula. With a grid of twice as many nodes as modes, it gives a non-uniform FFT a relative
/// error of up to a few times `tolerance` (Barnett, Magland and af Klinteberg, 2019).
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

/// Polynomials that follow a window of your own, so that it runs in the kernels of Berth's. Only
/// the constructor calls that window, on the host. It must be smooth within each of its cells.
template <SpreadReal Real>
class FittedWindow : public PolynomialWindow<Real> {
 public:
  /// `tolerance` is the largest difference, over the window's largest value. It defaults to 2e-6 if
  /// `Real` or the window's result is float, and else to 1e-13. Throws Error if no polynomials come
  /// that close, or if a value is not finite.
  template <class Window>
    requires(!std::same_as<Window, FittedWindow>) && SpreadWindow<Window, Real>
  explicit FittedWindow(Window const& window, std::optional<double> tolerance = std::nullopt)
      : PolynomialWindow<Real>(detail::spread::fit_window(
            detail::spread::ErasedWindow::of<Real>(window), tolerance, sizeof(Real))) {}
};

namespace detail::spread {

template <class Real>
PiecewisePolynomial pieces_of(PolynomialWindow<Real> const& window) {
  PiecewisePolynomial pieces{.width = window.width_,
                             .terms = 2 * window.steps_,
                             .symmetric = window.cells_ < window.width_};
  auto const* term = window.terms_;
  for (int cell = 0; cell < window.cells_; ++cell) {
    std::array<double, max_terms> piece{};
    for (auto power = static_cast<std::size_t>(pieces.terms); power > 0; power -= 2, ++term) {
      piece.at(power - 2) = term->even;
      piece.at(power - 1) = term->odd;
    }
    pieces.set(cell, piece);
  }
  return pieces;
}

template <class Window, class Real>
concept BuiltInPolynomial =
    std::same_as<Window, ProlateSpheroidal<Real>> || std::same_as<Window, ExpSemicircle<Real>> ||
    std::same_as<Window, BSpline<Real>> || std::same_as<Window, FittedWindow<Real>>;

/// The type that a plan keeps a window as.
template <class Window, class Real>
using StoredWindow =
    std::conditional_t<BuiltInPolynomial<Window, Real>, PolynomialWindow<Real>, Window>;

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
  } else if constexpr (std::same_as<Real, float> &&
                       std::derived_from<Window, ProlateSpheroidal<double>>) {
    check_prolate_in_float(pieces_of<double>(window), window.tolerance(), window.upsampling());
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
