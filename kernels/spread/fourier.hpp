// A window's Fourier transform, and the factors that take it out of a non-uniform FFT.
#pragma once

#include <complex>
#include <vector>

#include <berth/extend.hpp>
#include <berth/kernels/spread/windows.hpp>

namespace berth {
namespace detail::spread {

std::complex<double> transform_at(ErasedWindow const& window, double frequency);
std::vector<std::complex<double>> factors_for(ErasedWindow const& window, Axis const& axis,
                                              int modes);

}  // namespace detail::spread

/// The integral of `window(distance) * exp(-i * frequency * distance)`, with the distance in cells
/// and the frequency in radians a cell. It calls the window on the host. Throws Error for a
/// frequency beyond 1000 in magnitude, or if one of the window's values is not finite.
template <SpreadWindow<double> Window>
[[nodiscard]] std::complex<double> fourier_transform(Window const& window, double frequency) {
  return detail::spread::transform_at(detail::spread::ErasedWindow::of<double>(window), frequency);
}

/// For each wave number `k` from `-(modes / 2)` upwards, the factor that turns entry `k` of a
/// spread grid's forward FFT into the sum of `strength * exp(-2 pi i k x / period)` over the
/// points. It undoes the window, and the phase of the axis's origin. Its conjugate serves
/// `exp(+...)`. Throws Error unless the axis is periodic and has at least `modes` nodes, or if the
/// window's transform vanishes at a mode.
template <SpreadWindow<double> Window>
[[nodiscard]] std::vector<std::complex<double>> deconvolution_factors(Window const& window,
                                                                      Axis const& axis,
                                                                      Integer auto modes) {
  return detail::spread::factors_for(
      detail::spread::ErasedWindow::of<double>(window), axis,
      extend::checked("the modes along an axis", modes, 1, axis.nodes()));
}

}  // namespace berth
