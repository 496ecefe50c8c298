// The grid, the block and the shared memory of a kernel's launch.
#pragma once

#include <cstdint>
#include <limits>

#include <berth/core/support/integers.hpp>

namespace berth {

/// The size of a grid in blocks, or of a block in threads. CUDA's and HIP's `dim3` convert to it.
struct Dim3 {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;

  constexpr Dim3() = default;

  /// Throws Error for a size that is negative, or needs more than 32 bits.
  template <Integer X, Integer Y = unsigned, Integer Z = unsigned>
  constexpr Dim3(X along_x, Y along_y = 1, Z along_z = 1)
      : x(detail::checked<unsigned>("the x of a grid or a block", along_x)),
        y(detail::checked<unsigned>("the y of a grid or a block", along_y)),
        z(detail::checked<unsigned>("the z of a grid or a block", along_z)) {}

  template <class Other>
    requires(Integer<decltype(Other::x)> && Integer<decltype(Other::y)> &&
             Integer<decltype(Other::z)>)
  constexpr Dim3(Other const& other) : Dim3(other.x, other.y, other.z) {}

  friend constexpr bool operator==(Dim3 const&, Dim3 const&) = default;
};

/// What stands between `<<<` and `>>>`, but for the stream.
struct KernelShape {
  Dim3 grid;
  Dim3 block;
  int shared_bytes;  ///< Dynamic shared memory per block.

  /// Throws Error if `bytes` is negative, or no `int`.
  template <Integer Bytes = int>
  constexpr KernelShape(Dim3 const& blocks, Dim3 const& threads, Bytes bytes = 0)
      : grid(blocks),
        block(threads),
        shared_bytes(detail::checked("the dynamic shared memory in bytes", bytes, 0)) {}

  friend constexpr bool operator==(KernelShape const&, KernelShape const&) = default;
};

namespace detail {

/// x times y times z, or the largest `int64_t` if that is less.
constexpr std::int64_t volume(Dim3 const& size) {
  constexpr std::uint64_t most = std::numeric_limits<std::int64_t>::max();
  std::uint64_t const area = std::uint64_t{size.x} * size.y;
  bool const fits = size.z <= 1 ? area <= most : area <= most / size.z;
  return static_cast<std::int64_t>(fits || size.z == 0 ? area * size.z : most);
}

}  // namespace detail
}  // namespace berth
