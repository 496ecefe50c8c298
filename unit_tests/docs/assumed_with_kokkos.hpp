// What the manual's samples that name Kokkos use without declaring it.
#pragma once

#include <cstdint>

#include <Kokkos_Core.hpp>

#include <berth/kokkos.hpp>
#include <berth/spread.hpp>

namespace samples {

struct Loop {
  void operator()(std::int64_t i) const;
};

extern Kokkos::RangePolicy<> const range;
extern Loop const functor;

namespace kokkos_md {
extern int const nx, ny;
extern berth::ExpSemicircle<float> const window;
extern Kokkos::View<float*> const x, y;
extern Kokkos::View<Kokkos::complex<float>*> const strengths;
extern Kokkos::View<Kokkos::complex<float>**> const grid;
}  // namespace kokkos_md

}  // namespace samples
