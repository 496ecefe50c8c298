#include <algorithm>
#include <cmath>
#include <numbers>
#include <queue>

#include <berth/kernels/spread/fourier.hpp>
#include <berth/kernels/spread/polynomials.hpp>

namespace berth::detail::spread {
namespace {

using std::numbers::pi;

/// A stretch of a window, with its values at the nodes of the quadrature rule.
struct Panel {
  std::size_t segment;
  double centre;  ///< From that of the segment.
  double radius;
  std::vector<double> values{};
  double error = 0;  ///< Of its integral.

  bool operator<(Panel const& other) const { return error < other.error; }
};

/// A window's transform up to a highest frequency. The window is cut into segments over which such
/// a wave turns by at most pi. Each segment's transform is then a short power series, so that a
/// frequency costs the same however hard the window was to integrate.
class WindowTransform {
 public:
  WindowTransform(ErasedWindow const& window, double highest_frequency)
      : parts_(std::max(1, static_cast<int>(std::ceil(highest_frequency / pi)))),
        width_(window.width),
        series_(static_cast<std::size_t>(width_) * static_cast<std::size_t>(parts_)) {
    std::priority_queue<Panel> panels;
    for (std::size_t segment = 0; segment < series_.size(); ++segment) {
      panels.push(sampled(window, {segment, 0, 0.5 / parts_}));
    }
    // Halving closes in on a kink, a jump or an infinite slope. It never ends on noisy values.
    constexpr int max_splits = 1000;
    double const epsilon = epsilon_of(window.single);
    for (int split = 0; split < max_splits && panels.top().error > epsilon * peak_; ++split) {
      std::size_t const segment = panels.top().segment;
      double const centre = panels.top().centre;
      double const radius = panels.top().radius / 2;
      panels.pop();
      panels.push(sampled(window, {segment, centre - radius, radius}));
      panels.push(sampled(window, {segment, centre + radius, radius}));
    }
    std::vector<std::array<Wide, terms>> moments(series_.size());
    for (; !panels.empty(); panels.pop()) add(panels.top(), moments[panels.top().segment]);
    for (std::size_t segment = 0; segment < series_.size(); ++segment) {
      std::ranges::transform(moments[segment], series_[segment].begin(),
                             [](Wide moment) { return static_cast<double>(moment); });
    }
    noise_ = 4 * epsilon * peak_;
  }

  /// A transform of this magnitude cannot be told from zero.
  [[nodiscard]] double noise() const { return noise_; }

  std::complex<double> operator()(double frequency) const {
    std::complex<double> sum;
    for (std::size_t segment = 0; segment < series_.size(); ++segment) {
      double even = 0;
      double odd = 0;
      for (std::size_t power = terms; power > 0; power -= 2) {
        even = series_[segment][power - 2] - even * frequency * frequency;
        odd = series_[segment][power - 1] - odd * frequency * frequency;
      }
      sum +=
          std::complex(even, -odd * frequency) * std::polar(1.0, -frequency * centre_of(segment));
    }
    return sum;
  }

 private:
  /// (pi / 2)^22 / 22! is below the rounding of a double.
  static constexpr std::size_t terms = 22;

  [[nodiscard]] double centre_of(std::size_t segment) const {
    return (static_cast<double>(2 * segment + 1) - width_ * parts_) / (2 * parts_);
  }

  Panel sampled(ErasedWindow const& window, Panel panel) {
    // The upper end is no part of a window, so a table may have no entry for it.
    double const last = std::nextafter(width_ / 2.0, 0.0);
    // The last two terms of the values' Chebyshev series are as large as what the rule misses.
    double even = 0;
    double odd = 0;
    auto const& rule = clenshaw_curtis();
    auto const intervals = static_cast<double>(rule.size() - 1);
    for (std::size_t q = 0; q < rule.size(); ++q) {
      double const distance = centre_of(panel.segment) + (panel.centre + panel.radius * rule[q].t);
      double const value = window(std::clamp(distance, -width_ / 2.0, last));
      panel.values.push_back(value);
      peak_ = std::max(peak_, std::abs(value));
      bool const end = q == 0 || q + 1 == rule.size();
      double const term = (q % 2 == 0 ? value : -value) / intervals / (end ? 2 : 1);
      even += term;
      odd += 2 * term * rule[q].t;
    }
    panel.error = (std::abs(even) + std::abs(odd)) * panel.radius;
    return panel;
  }

  /// Adds the integrals of the window times `x^n / n!`, where `x` is 0 at the segment's centre.
  static void add(Panel const& panel, std::array<Wide, terms>& moments) {
    auto value = panel.values.begin();
    for (QuadratureNode const& node : clenshaw_curtis()) {
      double const x = panel.centre + panel.radius * node.t;
      double term = 2 * panel.radius * node.weight * *value++;
      double n = 0;
      for (Wide& moment : moments) {
        moment += term;
        term *= x / ++n;
      }
    }
  }

  int parts_;  ///< Segments in a cell.
  int width_;
  std::vector<std::array<double, terms>> series_;
  double peak_ = 0;
  double noise_ = 0;
};

}  // namespace

std::complex<double> transform_at(ErasedWindow const& window, double frequency) {
  if (!extend::is_finite(frequency) || std::abs(frequency) > 1000) {
    extend::fail("a frequency must be from -1000 to 1000 radians a cell, but is ",
                 number_text(frequency));
  }
  return WindowTransform(window, std::abs(frequency))(frequency);
}

std::vector<std::complex<double>> factors_for(ErasedWindow const& window, Axis const& axis,
                                              int modes) {
  if (!axis.is_periodic()) extend::fail("deconvolution needs a periodic axis, not a bounded one");
  WindowTransform const transform(window, pi);
  // In periods. Whole ones change no phase, and would cost digits.
  Wide const period = axis.upper() - axis.lower();
  Wide const origin = std::fmod(Wide{axis.lower()}, period) / period;
  std::vector<std::complex<double>> factors(static_cast<std::size_t>(modes));
  auto const zero = factors.begin() + modes / 2;
  for (int k = 0; k <= modes / 2; ++k) {
    std::complex<double> const value = transform(2 * pi * k / axis.nodes());
    if (std::abs(value) <= transform.noise()) {
      extend::fail("the window's Fourier transform vanishes at wave number ", k, " of ",
                   axis.nodes(), " nodes, so that mode cannot be recovered");
    }
    auto const turns = static_cast<double>(k * origin - std::round(k * origin));
    std::complex<double> const factor = std::polar(1.0, -2 * pi * turns) / value;
    zero[-k] = std::conj(factor);
    if (k < modes - modes / 2) zero[k] = factor;
  }
  return factors;
}

}  // namespace berth::detail::spread
