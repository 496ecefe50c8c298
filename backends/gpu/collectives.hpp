// Scans and broadcasts across the lanes of a warp and the threads of a block. They use the vendors'
// warp primitives, but not their block primitives, which need the block size at compile time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <berth/backends/gpu/primitives.hpp>
#include <berth/backends/patterns/scan/prefix.hpp>
#include <berth/core/planner/pattern_memory.hpp>

namespace berth::detail {

__device__ __forceinline__ std::byte* dynamic_shared() {
  extern __shared__ __attribute__((aligned(shared_alignment))) std::byte berth_scratch[];
  return berth_scratch;
}

/// The first aligned address for a `T` in dynamic shared memory, from `offset` on. `offset` is a
/// multiple of `shared_alignment`, and the planner has added `shared_slack` bytes for the padding.
template <class T>
__device__ __forceinline__ T* shared_values(int offset = 0) {
  std::byte* first = dynamic_shared() + offset;
  if constexpr (alignof(T) > shared_alignment) {
    first += (0 - reinterpret_cast<std::uintptr_t>(first)) % alignof(T);
  }
  return reinterpret_cast<T*>(first);
}

// A `Block` below is one of these three. It numbers a block's threads in the order in which they
// fill its warps.

struct Block1D {
  static __device__ __forceinline__ unsigned thread() { return threadIdx.x; }
  static __device__ __forceinline__ unsigned size() { return blockDim.x; }
};

struct Block2D {
  static __device__ __forceinline__ unsigned thread() {
    return threadIdx.y * blockDim.x + threadIdx.x;
  }
  static __device__ __forceinline__ unsigned size() { return blockDim.x * blockDim.y; }
};

struct Block3D {
  static __device__ __forceinline__ unsigned thread() {
    return threadIdx.z * Block2D::size() + Block2D::thread();
  }
  static __device__ __forceinline__ unsigned size() { return Block2D::size() * blockDim.z; }
};

template <class Block = Block1D>
__device__ __forceinline__ unsigned this_lane() {
  return Block::thread() % Warp::size;
}

template <class Block = Block1D>
__device__ __forceinline__ unsigned this_warp() {
  return Block::thread() / Warp::size;
}

/// The warp size, or fewer in the last warp of a block whose size is no multiple of it.
template <class Block = Block1D>
__device__ __forceinline__ unsigned lanes_of_this_warp() {
  return min(Warp::size, Block::size() - this_warp<Block>() * Warp::size);
}

template <class Block = Block1D, class Reduction, class T>
__device__ __forceinline__ T scan_up_to_lane(Reduction const& reduction, T const& value) {
  return Warp::inclusive_scan<Block>(
      value, [&](T const& left, T const& right) { return reduction.joined(left, right); });
}

/// Joins the values of the first `lanes` lanes, in order, for all lanes of the warp.
template <class Block = Block1D, class Reduction, class T>
__device__ __forceinline__ T reduce_warp(Reduction const& reduction, T const& value,
                                         unsigned lanes) {
  return Warp::from_lane(scan_up_to_lane<Block>(reduction, value), lanes - 1);
}

template <class Reduction, class T>
__device__ __forceinline__ Prefix<T> scan_warp(Reduction const& reduction, T const& value,
                                               unsigned lanes) {
  T const inclusive = scan_up_to_lane(reduction, value);
  T const before = Warp::from_lane(inclusive, max(this_lane(), 1U) - 1);
  return {this_lane() == 0 ? reduction.identity() : before, Warp::from_lane(inclusive, lanes - 1)};
}

// `reduce_group` and `scan_group` work on each group of `width` lanes by itself. The groups of a
// warp may have diverged.

template <class Reduction, class T>
__device__ __forceinline__ T reduce_group(Reduction const& reduction, T value, unsigned width) {
#pragma unroll
  for (unsigned distance = 1; distance < Warp::size; distance *= 2) {
    if (distance >= width) continue;  // With `break`, Clang warns that it cannot unroll.
    // Both lanes of a pair join in the same order, so all end with the same bits.
    T const other = Warp::from_lane(value, (threadIdx.x & (width - 1)) ^ distance, width);
    bool const left = (threadIdx.x & distance) == 0;
    value = reduction.joined(left ? value : other, left ? other : value);
  }
  return value;
}

template <class Reduction, class T>
__device__ __forceinline__ Prefix<T> scan_group(Reduction const& reduction, T value,
                                                unsigned width) {
  unsigned const lane = threadIdx.x & (width - 1);
  for (unsigned distance = 1; distance < width; distance *= 2) {
    T const left = Warp::from_lane(value, max(lane, distance) - distance, width);
    if (lane >= distance) value = reduction.joined(left, value);
  }
  T const before = Warp::from_lane(value, max(lane, 1U) - 1, width);
  return {lane == 0 ? reduction.identity() : before, Warp::from_lane(value, width - 1, width)};
}

/// Passes values between the warps of a block, through the first `exchange_bytes` of shared memory.
/// If those hold a team's scratch data, the first warp saves it in registers and restores it
/// afterwards.
template <class Block = Block1D>
class Exchange {
 public:
  __device__ __forceinline__ explicit Exchange(bool in_use) : in_use_(in_use) {
    if (!in_use_) return;
    __syncthreads();
    if (Block::thread() < words)
      saved_ = reinterpret_cast<std::uint64_t*>(dynamic_shared())[Block::thread()];
    __syncthreads();
  }

  Exchange(Exchange const&) = delete;
  Exchange& operator=(Exchange const&) = delete;

  __device__ __forceinline__ ~Exchange() {
    if (!in_use_) return;
    if (Block::thread() < words)
      reinterpret_cast<std::uint64_t*>(dynamic_shared())[Block::thread()] = saved_;
    __syncthreads();
  }

  /// Gives all threads the value of the thread `source`.
  template <class T>
  __device__ __forceinline__ void broadcast(T& value, unsigned source) const {
    for (std::size_t first = 0; first < sizeof(T); first += exchange_bytes) {
      std::byte* const piece = reinterpret_cast<std::byte*>(&value) + first;
      std::size_t const bytes =
          sizeof(T) - first < exchange_bytes ? sizeof(T) - first : exchange_bytes;
      if (Block::thread() == source) memcpy(dynamic_shared(), piece, bytes);
      __syncthreads();
      memcpy(piece, dynamic_shared(), bytes);
      __syncthreads();
    }
  }

  /// Calls `visit(warp, value)` in all threads, with the value of each warp's first lane in turn.
  template <class T, class Visit>
  __device__ __forceinline__ void visit_warps(T const& value, Visit const& visit) const {
    unsigned const warps = (Block::size() + Warp::size - 1) / Warp::size;
    if constexpr (sizeof(T) > exchange_bytes || alignof(T) > shared_alignment) {
      for (unsigned warp = 0; warp < warps; ++warp) {
        T other = value;
        broadcast(other, warp * Warp::size);
        visit(warp, other);
      }
    } else {
      constexpr unsigned at_once = exchange_bytes / sizeof(T);
      auto* const slots = reinterpret_cast<T*>(dynamic_shared());
      for (unsigned first = 0; first < warps; first += at_once) {
        if (this_lane<Block>() == 0 && this_warp<Block>() - first < at_once)
          slots[this_warp<Block>() - first] = value;
        __syncthreads();
#pragma unroll 1
        for (unsigned warp = first; warp < min(warps, first + at_once); ++warp) {
          visit(warp, slots[warp - first]);
        }
        __syncthreads();
      }
    }
  }

 private:
  static constexpr unsigned words = exchange_bytes / sizeof(std::uint64_t);
  static_assert(words <= Warp::size);

  bool in_use_;
  std::uint64_t saved_ = 0;
};

// The block-wide functions below are barriers too. `in_use` says whether shared memory holds data
// that must survive.

template <class Block = Block1D, class T>
__device__ __forceinline__ void broadcast_in_block(T& value, unsigned source, bool in_use) {
  if (Block::size() > Warp::size) {
    Exchange<Block>(in_use).broadcast(value, source);
  } else {
    __syncthreads();
    value = Warp::from_lane(value, source);
  }
}

template <class Reduction, class T>
__device__ __forceinline__ Prefix<T> scan_block(Reduction const& reduction, T const& value,
                                                bool in_use) {
  Prefix<T> const in_warp = scan_warp(reduction, value, lanes_of_this_warp());
  if (blockDim.x <= Warp::size) {
    __syncthreads();
    return in_warp;
  }
  Prefix<T> across_warps{reduction.identity(), reduction.identity()};
  Exchange(in_use).visit_warps(in_warp.total, [&](unsigned warp, T const& other) {
    if (warp == this_warp()) across_warps.before = across_warps.total;
    reduction.join(&across_warps.total, &other);
  });
  return {reduction.joined(across_warps.before, in_warp.before), across_warps.total};
}

template <class Block = Block1D, class Reduction, class T>
__device__ __forceinline__ T reduce_block(Reduction const& reduction, T const& value, bool in_use) {
  T const in_warp = reduce_warp<Block>(reduction, value, lanes_of_this_warp<Block>());
  if (Block::size() <= Warp::size) {
    __syncthreads();
    return in_warp;
  }
  T total = reduction.identity();
  Exchange<Block>(in_use).visit_warps(
      in_warp, [&](unsigned /*warp*/, T const& other) { reduction.join(&total, &other); });
  return total;
}

}  // namespace berth::detail
