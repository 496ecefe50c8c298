// A kernel as the compiler left it in a binary.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <berth/core/device/facts.hpp>

namespace berth {

/// The machine code of one kernel for one architecture.
struct CompiledKernel {
  /// Readable. For a kernel of Berth's or Kokkos's, it is the functor and the work tag.
  std::string name{};
  /// What tells the kernels of one functor apart, such as "reduce, range of int, bounded 256x2".
  /// Empty for any other kernel.
  std::string form{};
  std::string symbol{};  ///< As the linker knows it.
  std::string file{};
  GpuVendor vendor = GpuVendor::nvidia;
  int architecture = 0;  ///< As in DeviceFacts.
  KernelFacts facts{};   ///< Its `max_block_size` is that of the launch bounds.

  friend bool operator==(CompiledKernel const&, CompiledKernel const&) = default;
};

namespace detail {

/// Such as "sm_90" or "gfx90a".
std::string architecture_name(CompiledKernel const& kernel);

/// NVIDIA's GPUs run code of their own major version and no later minor one, AMD's only their own.
bool can_run(DeviceFacts const& device, CompiledKernel const& kernel);

/// Each object file that uses a kernel has a copy. Keeps the first of those with equal facts.
std::vector<CompiledKernel> without_copies(std::span<CompiledKernel const> kernels);

/// Those that `device` would run. Throws Error, with the architectures that there are, if it would
/// run none.
std::vector<CompiledKernel> kernels_for(DeviceFacts const& device,
                                        std::span<CompiledKernel const> kernels);

}  // namespace detail
}  // namespace berth
