// The primitives for warps of 64 lanes on NVIDIA's GPUs, with AMD's limits.
#pragma once

#include <cstring>

#include <berth/core/lanes.hpp>

// NVIDIA's own are the parts, under other names.
#define Vendor HalfVendor
#define Warp HalfWarp
#include <berth/backends/cuda/primitives.hpp>
#undef Vendor
#undef Warp

namespace berth::detail {

static __device__ __noinline__ unsigned word_from_lane(unsigned word, unsigned source) {
  auto& words = this_meeting().words;
  words[threadIdx.x % 64] = word;
  meet_other_half();
  word = words[source];
  meet_other_half();
  return word;
}

struct Vendor : HalfVendor {
  static constexpr std::size_t max_parameter_bytes = 4096;
  static constexpr std::size_t max_functor_bytes = 3500;
  static constexpr int widest_warp = 64;
};

struct Warp : HalfWarp {
  static constexpr unsigned size = 64;

  template <class Block, class T, class Join>
  static __device__ T inclusive_scan(T const& value, Join const& join) {
    T const in_half = HalfWarp::inclusive_scan<Block>(value, join);
    T const first_half = from_lane(in_half, 31);
    return threadIdx.x % size < 32 ? in_half : join(first_half, in_half);
  }

  template <class T>
  static __device__ T from_lane(T value, unsigned source, unsigned width = size) {
    if (width < size) return HalfWarp::from_lane(value, source, width);
    unsigned words[(sizeof(T) + 3) / 4]{};
    memcpy(words, static_cast<void const*>(&value), sizeof(T));
#pragma unroll 1
    for (unsigned& word : words) word = word_from_lane(word, source);
    memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }

  static __device__ void synchronize() { meet_other_half(); }
};

}  // namespace berth::detail
