#include "suites/gemm/gemm_instances.hpp"

namespace berth::detail::gemm {

template struct Engine<Serial, float>;
template struct Engine<Serial, double>;
#if BERTH_HAS_OPENMP
template struct Engine<OpenMP, float>;
template struct Engine<OpenMP, double>;
#endif

}  // namespace berth::detail::gemm
