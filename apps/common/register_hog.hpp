// Makes a kernel claim registers, for checking the residency model.
#pragma once

#include <berth/core/support/portability.hpp>

namespace berth::apps {

/// Keeps `Values` floats alive at once, if `data` is not null; pass null, and it does nothing.
template <int Values>
BERTH_INLINE_FUNCTION void hog_registers([[maybe_unused]] float* data) {
#if BERTH_ON_DEVICE
  if constexpr (Values > 0) {
    if (data == nullptr) return;
    data += threadIdx.x;
    float values[Values];
#pragma unroll
    for (int i = 0; i < Values; ++i) values[i] = data[i];
#pragma unroll 1
    while (values[0] < 1) {
#pragma unroll
      for (int i = 0; i < Values; ++i) values[i] = values[i] * values[(i + 1) % Values] + 1;
    }
#pragma unroll
    for (int i = 0; i < Values; ++i) data[i] = values[i];
  }
#endif
}

}  // namespace berth::apps
