#include "suites/gemm/gemm_instances.hpp"

namespace berth::detail::gemm {

template struct Engine<apps::Gpu, float>;
template struct Engine<apps::Gpu, double>;

}  // namespace berth::detail::gemm
