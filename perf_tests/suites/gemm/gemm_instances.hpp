// <berth/gemm.hpp>, with kernels that were compiled once. So plain C++ can multiply on a GPU too.
#pragma once

#include <berth/gemm.hpp>

#include "common/gpu.hpp"

namespace berth::detail::gemm {

extern template struct Engine<Serial, float>;
extern template struct Engine<Serial, double>;
#if BERTH_HAS_OPENMP
extern template struct Engine<OpenMP, float>;
extern template struct Engine<OpenMP, double>;
#endif
#if BERTH_APPS_HAVE_GPU
extern template struct Engine<apps::Gpu, float>;
extern template struct Engine<apps::Gpu, double>;
#endif

}  // namespace berth::detail::gemm
