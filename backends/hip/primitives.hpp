// The primitives of AMD's GPUs. backends/gpu/primitives.hpp says what they must do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <hip/hip_runtime.h>
#include <rocprim/intrinsics/warp_shuffle.hpp>
#include <rocprim/warp/warp_scan.hpp>

#include <berth/core/lanes.hpp>

#define BERTH_DETAIL_IN_PLACE(Type) Type const

namespace berth::detail {

struct AmdWarp {
#if defined(__GFX8__) || defined(__GFX9__)
  static constexpr unsigned size = 64;
#else
  static constexpr unsigned size = 32;
#endif

  template <class Block, class T, class Join>
  static __device__ __forceinline__ T inclusive_scan(T const& value, Join const& join) {
    using Scan = rocprim::warp_scan<Words<T>, size>;
    typename Scan::storage_type unused;  // A whole warp scans by shuffles.
    Words<T> result;
    Scan().inclusive_scan(Words<T>::of(value), result, unused,
                          [&](Words<T> const& left, Words<T> const& right) {
                            return Words<T>::of(join(left.as(value), right.as(value)));
                          });
    return result.as(value);
  }

  template <class T>
  static __device__ __forceinline__ T from_lane(T const& value, unsigned source,
                                                unsigned width = size) {
    return rocprim::warp_shuffle(Words<T>::of(value), static_cast<int>(source),
                                 static_cast<int>(width))
        .as(value);
  }

  static __device__ __forceinline__ void synchronize() { synchronize_lanes(size); }

  // NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes it
  static __device__ __forceinline__ void publish(std::uint64_t* word, std::uint64_t value) {
    __hip_atomic_store(word, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }

  static __device__ __forceinline__ std::uint64_t observe(std::uint64_t const* word) {
    return __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }

  /// HIP 5's `atomicInc` calls an intrinsic that Clang no longer has.
  // NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes it
  static __device__ __forceinline__ unsigned count_round(unsigned* counter, unsigned last) {
    return __builtin_amdgcn_atomic_inc32(counter, last, __ATOMIC_RELAXED, "agent");
  }

  static __device__ __forceinline__ void fence_device() {
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent");
  }
  static __device__ __forceinline__ void fence_system() {
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "");
  }

 private:
  /// A value's bytes. rocPRIM asks more of a type than a reduction does.
  template <class T>
  struct Words {
    std::uint32_t words[(sizeof(T) + 3) / 4];

    static __device__ __forceinline__ Words of(T const& value) {
      Words made{};
      __builtin_memcpy(made.words, static_cast<void const*>(&value), sizeof(T));
      return made;
    }

    [[nodiscard]] __device__ __forceinline__ T as(T any) const {
      __builtin_memcpy(static_cast<void*>(&any), words, sizeof(T));
      return any;
    }
  };
};

struct AmdVendor {
  static constexpr std::size_t max_parameter_bytes = 4096;
  static constexpr std::size_t max_functor_bytes = 3500;
  static constexpr int widest_warp = 64;

  /// HIP counts warps for each of a multiprocessor's four SIMD units, not blocks.
  static constexpr int second_bound(int threads, int blocks) {
    constexpr int lanes = AmdWarp::size;
    int const warps = (threads + lanes - 1) / lanes * blocks;
    return warps > 4 ? (warps + 3) / 4 : 1;
  }

  /// HIP 5's `__smid` gives several multiprocessors one number.
  static __device__ unsigned multiprocessor() {
#if defined(__GFX8__) || defined(__GFX9__)
    // The compute unit, its array and its engine, and the die where there are several.
    unsigned id = read_register<4, 8, 8>();
#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
    id |= read_register<20, 0, 4>() << 8;
#endif
    return id;
#else
    // The work-group processor, its array and its engine.
    return read_register<23, 10, 4>() | read_register<23, 16, 1>() << 4 |
           read_register<23, 18, 3>() << 5;
#endif
  }

  /// It counts naps, since RDNA3's cycle counter has only 20 bits.
  static __device__ void linger(int cycles) {
    constexpr int nap = 32;  // Times 64 cycles.
#pragma unroll 1
    for (; cycles > 0; cycles -= 64 * nap) __builtin_amdgcn_s_sleep(nap);
  }

  /// No launch overlaps another here.
  static __device__ void wait_for_earlier_kernels() {}

 private:
  template <int Number, int FirstBit, int Bits>
  static __device__ unsigned read_register() {
    return __builtin_amdgcn_s_getreg((Bits - 1) << 11 | FirstBit << 6 | Number);
  }
};

using Vendor = AmdVendor;
using Warp = AmdWarp;

}  // namespace berth::detail
