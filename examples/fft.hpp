// A three-dimensional FFT in place, by cuFFT or FFTW. As in Berth's grids, x varies fastest.
#pragma once

#include <array>
#include <complex>
#include <memory>
#include <string>

#include <berth/berth.hpp>

#if EXAMPLE_HAS_CUFFT
#include <cufft.h>
#endif
#if EXAMPLE_HAS_FFTW
#include <fftw3.h>
#endif

/// `forward()` multiplies by exp(-ikx) and `backward()` by exp(+ikx). Neither scales.
template <class Space>
class Fft;

#if EXAMPLE_HAS_CUFFT
template <>
class Fft<berth::Cuda> {
 public:
  Fft(std::array<int, 3> const& nodes, std::complex<double>* grid)
      : grid_(reinterpret_cast<cufftDoubleComplex*>(grid)) {
    check(cufftPlan3d(&plan_, nodes[2], nodes[1], nodes[0], CUFFT_Z2Z));
  }
  Fft(Fft const&) = delete;
  Fft& operator=(Fft const&) = delete;
  ~Fft() { cufftDestroy(plan_); }

  void forward() const { check(cufftExecZ2Z(plan_, grid_, grid_, CUFFT_FORWARD)); }
  void backward() const { check(cufftExecZ2Z(plan_, grid_, grid_, CUFFT_INVERSE)); }

 private:
  static void check(cufftResult result) {
    if (result != CUFFT_SUCCESS) throw berth::Error("cuFFT gave error " + std::to_string(result));
  }

  cufftDoubleComplex* grid_;
  cufftHandle plan_ = 0;
};
#endif

#if EXAMPLE_HAS_FFTW
template <>
class Fft<berth::DefaultHostSpace> {
 public:
  Fft(std::array<int, 3> const& nodes, std::complex<double>* grid)
      : forward_(plan(nodes, grid, FFTW_FORWARD)), backward_(plan(nodes, grid, FFTW_BACKWARD)) {}

  void forward() const { fftw_execute(forward_.get()); }
  void backward() const { fftw_execute(backward_.get()); }

 private:
  using Plan = std::unique_ptr<fftw_plan_s, void (*)(fftw_plan)>;

  static Plan plan(std::array<int, 3> const& nodes, std::complex<double>* grid, int sign) {
    auto* const data = reinterpret_cast<fftw_complex*>(grid);
    Plan made(fftw_plan_dft_3d(nodes[2], nodes[1], nodes[0], data, data, sign, FFTW_ESTIMATE),
              fftw_destroy_plan);
    if (!made) throw berth::Error("FFTW made no plan");
    return made;
  }

  Plan forward_;
  Plan backward_;
};
#endif
