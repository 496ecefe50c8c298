// The few calls to NVIDIA's driver that its runtime cannot stand in for. Their addresses come from
// the runtime, so that a program starts on a machine without the driver.
#pragma once

struct CUstream_st;

// Each shared library has its own copy of a static runtime, and must not call into another's.
#pragma GCC visibility push(hidden)

namespace berth::detail::cuda_driver {

/// The newest CUDA that the driver supports, such as 12040 for 12.4; 0 if there is no driver.
int version();

/// The same, but at most what BERTH_CUDA_DRIVER says. Throws Error if that is no version.
int assumed_version();

// These set an attribute of a kernel on the current device. Unlike `cudaFuncSetAttribute`, they
// leave the thread's pending error alone.
void set_max_dynamic_shared(void const* kernel, int bytes);
void set_carveout(void const* kernel, int percent);

/// For a stream that the program made. The runtime tells only from CUDA 12.8 on.
int device_of(CUstream_st* stream);

}  // namespace berth::detail::cuda_driver

#pragma GCC visibility pop
