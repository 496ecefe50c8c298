#include "backends/guest/library.hpp"

#include <berth/backends/gpu/process_state.hpp>

#include "common/gpu.hpp"

void const* library_process_state() {
  return &berth::detail::process_state();
}

#if BERTH_GPU_COMPILER

namespace {

struct Astray {
  BERTH_FUNCTION void operator()(int /*i*/, berth::Scatter<int> const& target) const {
    target.add(5, 1);
  }
};

}  // namespace

void library_scatter_astray(void* stream, int* target) {
  using berth::apps::Gpu;
  Gpu const space(static_cast<decltype(Gpu().stream())>(stream));
  berth::parallel_scatter("astray", berth::RangePolicy(space, 0, 1), Astray{},
                          std::span(target, 4));
}

#endif
