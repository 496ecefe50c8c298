// Users' own kernels on NVIDIA's driver: the entries of the runtime table that have these names.
#pragma once

#include <string_view>

#include <berth/backends/cuda/driver.hpp>

#pragma GCC visibility push(hidden)

namespace berth::detail::cuda_driver {

KernelFacts read_kernel(UserKernel kernel);
std::string_view symbol_of(UserKernel kernel);
void launch_user_kernel(UserKernel kernel, LaunchConfig config, KernelArguments arguments,
                        CUstream_st* stream, bool carveout_on_kernel);

}  // namespace berth::detail::cuda_driver

#pragma GCC visibility pop
