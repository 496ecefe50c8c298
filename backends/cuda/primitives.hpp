// The primitives of NVIDIA's GPUs. backends/gpu/primitives.hpp says what they must do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#define BERTH_DETAIL_IN_PLACE(Type) __grid_constant__ Type const

namespace berth::detail {

struct NvidiaVendor {
  static constexpr std::size_t max_parameter_bytes = 32'764;
  static constexpr std::size_t max_functor_bytes = 32'000;
  static constexpr int widest_warp = 32;

  static constexpr int second_bound(int /*threads*/, int blocks) { return blocks; }

  static __device__ unsigned multiprocessor() {
    unsigned id = 0;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
    return id;
  }

  static __device__ void linger(int cycles) {
    for (long long const start = clock64(); clock64() - start < cycles;) __nanosleep(500);
  }

  static __device__ __forceinline__ void wait_for_earlier_kernels() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
  }
};

// CUB has the scan and the shuffles too, but its headers add 3 s to the compilation of each file.
struct NvidiaWarp {
  static constexpr unsigned size = 32;

  template <class Block, class T, class Join>
  static __device__ __forceinline__ T inclusive_scan(T const& value, Join const& join) {
    T result = value;
#pragma unroll
    for (unsigned distance = 1; distance < size; distance *= 2) {
      T const before =
          shuffled(result, [=](unsigned word) { return __shfl_up_sync(~0U, word, distance); });
      if (Block::thread() % size >= distance) result = join(before, result);
    }
    return result;
  }

  template <class T>
  static __device__ __forceinline__ T from_lane(T const& value, unsigned source,
                                                unsigned width = size) {
    return shuffled(value, [=](unsigned word) {
      return __shfl_sync(mask_of(width), word, static_cast<int>(first_of(width) + source));
    });
  }

  static __device__ __forceinline__ void synchronize() { __syncwarp(); }

  // NOLINTNEXTLINE(readability-non-const-parameter): the instruction writes it
  static __device__ __forceinline__ void publish(std::uint64_t* word, std::uint64_t value) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(word), "l"(value));
  }

  static __device__ __forceinline__ std::uint64_t observe(std::uint64_t const* word) {
    std::uint64_t value = 0;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word));
    return value;
  }

  static __device__ __forceinline__ unsigned count_round(unsigned* counter, unsigned last) {
    return atomicInc(counter, last);
  }

  // These cost less than the sequential fences of `__threadfence`.

  static __device__ __forceinline__ void fence_device() {
    asm volatile("fence.acq_rel.gpu;" : : : "memory");
  }
  static __device__ __forceinline__ void fence_system() {
    asm volatile("fence.acq_rel.sys;" : : : "memory");
  }

 private:
  /// The value with each of its 32-bit words replaced by `shuffle(word)`.
  template <class T, class Shuffle>
  static __device__ __forceinline__ T shuffled(T value, Shuffle const& shuffle) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    void* const bytes = __builtin_addressof(value);
    memcpy(words, bytes, sizeof(T));
#pragma unroll
    for (unsigned& word : words) word = shuffle(word);
    memcpy(bytes, words, sizeof(T));
    return value;
  }

  static __device__ unsigned first_of(unsigned width) { return threadIdx.x % size & ~(width - 1); }
  static __device__ unsigned mask_of(unsigned width) {
    return (~0U >> (size - width)) << first_of(width);
  }
};

using Vendor = NvidiaVendor;
using Warp = NvidiaWarp;

}  // namespace berth::detail
