// The TunedKernels of the process. Safe to use from several threads.
#pragma once

#include <cstddef>
#include <memory>

#include <berth/tools/tune/online/tuned_kernel.hpp>

namespace berth::detail {

/// Past this many, the TunedKernel that was asked for longest ago is dropped. So labels or settings
/// that change at every step neither fill the memory nor keep other launches from learning.
inline constexpr std::size_t most_tuned_kernels = 16'384;

/// Of all that `TunedKernel::serves` compares.
std::size_t call_hash(TunedCall const& call, int size_class);

/// Finds the TunedKernel that serves `call`, or makes one.
std::shared_ptr<TunedKernel> tuned_kernel_for(TunedCall const& call);

}  // namespace berth::detail
