// The warp primitives of NVIDIA's GPUs. Another vendor fills the same seam with its own library.
#pragma once

#include <cstdint>

#include <cub/util_ptx.cuh>
#include <cub/warp/warp_scan.cuh>

namespace berth::detail {

struct CudaWarp {
  static constexpr unsigned size = 32;

  /// Joins the values of all lanes up to the caller's, in order. All lanes of the warp call it.
  template <class T, class Join>
  static __device__ __forceinline__ T inclusive_scan(T const& value, Join const& join) {
    using Scan = cub::WarpScan<T, size>;
    typename Scan::TempStorage unused;  // A whole warp scans by shuffles.
    T result = value;
    Scan(unused).InclusiveScan(value, result, join);
    return result;
  }

  // A group is an aligned run of `width` lanes, a power of two. All its lanes make the call.

  /// The value of the group's lane `source`.
  template <class T>
  static __device__ __forceinline__ T from_lane(T const& value, unsigned source,
                                                unsigned width = size) {
    return cub::ShuffleIndex<size>(value, static_cast<int>(first_of(width) + source),
                                   mask_of(width));
  }

  /// Waits for the whole warp, and makes its writes visible to all of it.
  static __device__ __forceinline__ void synchronize() { __syncwarp(); }

  // A word that other blocks read while this one runs. Neither orders any other access.

  // NOLINTNEXTLINE(readability-non-const-parameter): the instruction writes it
  static __device__ __forceinline__ void publish(std::uint64_t* word, std::uint64_t value) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(word), "l"(value));
  }

  static __device__ __forceinline__ std::uint64_t observe(std::uint64_t const* word) {
    std::uint64_t value = 0;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word));
    return value;
  }

  // Acquire and release, which cost less than the sequential fences of `__threadfence`.

  static __device__ __forceinline__ void fence_device() {
    asm volatile("fence.acq_rel.gpu;" : : : "memory");
  }
  static __device__ __forceinline__ void fence_system() {
    asm volatile("fence.acq_rel.sys;" : : : "memory");
  }

 private:
  static __device__ unsigned first_of(unsigned width) { return threadIdx.x % size & ~(width - 1); }
  static __device__ unsigned mask_of(unsigned width) {
    return (~0U >> (size - width)) << first_of(width);
  }
};

}  // namespace berth::detail
