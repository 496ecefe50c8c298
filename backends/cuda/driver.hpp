// The few calls to NVIDIA's driver that its runtime lacks, or makes more slowly. Their addresses
// come from the runtime, so that a program starts on a machine without the driver.
#pragma once

#include <cstdint>
#include <optional>

#include <berth/backends/gpu/runtime.hpp>

struct CUfunc_st;
struct CUstream_st;

// From this version on, a carveout can be passed with a launch.
#define BERTH_DETAIL_LAUNCH_CARVEOUT_SINCE 12060

// Each shared library has its own copy of a static runtime, and must not call into another's.
#pragma GCC visibility push(hidden)

namespace berth::detail::cuda_driver {

/// The newest CUDA that the driver supports, such as 12040 for 12.4; 0 if there is no driver.
int version();

/// The same, but at most what BERTH_CUDA_DRIVER says. Throws Error if that is no version.
int assumed_version();

/// Unlike the runtime, it looks the kernel up only once in each thread and context.
CUfunc_st* function_of(void const* kernel);

// These set an attribute of a kernel on the current device. Unlike `cudaFuncSetAttribute`, they
// leave the thread's pending error alone.
void set_max_dynamic_shared(void const* kernel, int bytes);
void set_carveout(void const* kernel, int percent);

/// With an older toolkit or driver than BERTH_DETAIL_LAUNCH_CARVEOUT_SINCE, the carveout must be
/// the default.
void launch(CUfunc_st* function, LaunchConfig const& shape, void** arguments, CUstream_st* stream);

// These throw nothing, and neither number is ever used twice in a process.
/// Of the calling thread's context; 0 if it has none.
std::uint64_t current_context();
/// Of the allocation that holds `address`; none if the driver knows of none.
std::optional<std::uint64_t> allocation_at(void const* address);

/// For a stream that the program made. The runtime tells only from CUDA 12.8 on.
int device_of(CUstream_st* stream);

}  // namespace berth::detail::cuda_driver

#pragma GCC visibility pop
