// <berth/gemm.hpp>, with kernels that were compiled once. So plain C++ can multiply on a GPU too.
#pragma once

#include <berth/gemm.hpp>

namespace berth::detail::gemm {

extern template struct Engine<Serial, float>;
extern template struct Engine<Serial, double>;
#if BERTH_HAS_OPENMP
extern template struct Engine<OpenMP, float>;
extern template struct Engine<OpenMP, double>;
#endif
#if BERTH_HAS_CUDA
extern template struct Engine<Cuda, float>;
extern template struct Engine<Cuda, double>;
#endif

}  // namespace berth::detail::gemm
