// Scans and broadcasts across the lanes of a warp and the threads of a block. The block's size is a
// run-time value, which rules out the vendors' block primitives; the warp's are theirs.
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

/// The first place for a `T` in dynamic shared memory, from `offset` on. That is a multiple of
/// `shared_alignment`, and the planner has left room for `shared_slack`.
template <class T>
__device__ __forceinline__ T* shared_values(int offset = 0) {
  std::byte* first = dynamic_shared() + offset;
  if constexpr (alignof(T) > shared_alignment) {
    first += (0 - reinterpret_cast<std::uintptr_t>(first)) % alignof(T);
  }
  return reinterpret_cast<T*>(first);
}

__device__ __forceinline__ unsigned this_lane() {
  return threadIdx.x % Warp::size;
}

__device__ __forceinline__ unsigned this_warp() {
  return threadIdx.x / Warp::size;
}

/// Only a block's last warp can have fewer than all.
__device__ __forceinline__ unsigned lanes_of_this_warp() {
  return min(Warp::size, blockDim.x - this_warp() * Warp::size);
}

template <class Reduction, class T>
__device__ __forceinline__ T scan_up_to_lane(Reduction const& reduction, T const& value) {
  return Warp::inclusive_scan(
      value, [&](T const& left, T const& right) { return reduction.joined(left, right); });
}

/// Joins the values of the first `lanes` lanes, in order, for all lanes of the warp.
template <class Reduction, class T>
__device__ __forceinline__ T reduce_warp(Reduction const& reduction, T const& value,
                                         unsigned lanes) {
  return Warp::from_lane(scan_up_to_lane(reduction, value), lanes - 1);
}

template <class Reduction, class T>
__device__ __forceinline__ Prefix<T> scan_warp(Reduction const& reduction, T const& value,
                                               unsigned lanes) {
  T const inclusive = scan_up_to_lane(reduction, value);
  T const before = Warp::from_lane(inclusive, max(this_lane(), 1U) - 1);
  return {this_lane() == 0 ? reduction.identity() : before, Warp::from_lane(inclusive, lanes - 1)};
}

// These two work on each group of `width` lanes by itself. The groups need not run together.

template <class Reduction, class T>
__device__ __forceinline__ T reduce_group(Reduction const& reduction, T value, unsigned width) {
#pragma unroll
  for (unsigned distance = 1; distance < Warp::size; distance *= 2) {
    if (distance >= width) continue;  // With `break`, Clang warns that it cannot unroll.
    // Both lanes of a pair join in the same order, so all end with the same bits.
    T const theirs = Warp::from_lane(value, (threadIdx.x & (width - 1)) ^ distance, width);
    bool const left = (threadIdx.x & distance) == 0;
    value = reduction.joined(left ? value : theirs, left ? theirs : value);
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

/// The first `exchange_bytes` of shared memory, for a block of several warps to pass values
/// through. If they hold a team's scratch data, the first warp keeps that in registers meanwhile.
class Exchange {
 public:
  __device__ __forceinline__ explicit Exchange(bool in_use) : in_use_(in_use) {
    if (!in_use_) return;
    __syncthreads();
    if (threadIdx.x < words)
      kept_ = reinterpret_cast<std::uint64_t*>(dynamic_shared())[threadIdx.x];
    __syncthreads();
  }

  Exchange(Exchange const&) = delete;
  Exchange& operator=(Exchange const&) = delete;

  __device__ __forceinline__ ~Exchange() {
    if (!in_use_) return;
    if (threadIdx.x < words)
      reinterpret_cast<std::uint64_t*>(dynamic_shared())[threadIdx.x] = kept_;
    __syncthreads();
  }

  /// Gives all threads the value of the thread `source`.
  template <class T>
  __device__ __forceinline__ void broadcast(T& value, unsigned source) const {
    for (std::size_t first = 0; first < sizeof(T); first += exchange_bytes) {
      std::byte* const piece = reinterpret_cast<std::byte*>(&value) + first;
      std::size_t const bytes =
          sizeof(T) - first < exchange_bytes ? sizeof(T) - first : exchange_bytes;
      if (threadIdx.x == source) memcpy(dynamic_shared(), piece, bytes);
      __syncthreads();
      memcpy(piece, dynamic_shared(), bytes);
      __syncthreads();
    }
  }

  /// Calls `visit(warp, value)` in all threads, with the value of each warp's first lane in turn.
  template <class T, class Visit>
  __device__ __forceinline__ void visit_warps(T const& value, Visit const& visit) const {
    unsigned const warps = (blockDim.x + Warp::size - 1) / Warp::size;
    if constexpr (sizeof(T) > exchange_bytes || alignof(T) > shared_alignment) {
      for (unsigned warp = 0; warp < warps; ++warp) {
        T theirs = value;
        broadcast(theirs, warp * Warp::size);
        visit(warp, theirs);
      }
    } else {
      constexpr unsigned at_once = exchange_bytes / sizeof(T);
      auto* const slots = reinterpret_cast<T*>(dynamic_shared());
      for (unsigned first = 0; first < warps; first += at_once) {
        if (this_lane() == 0 && this_warp() - first < at_once) slots[this_warp() - first] = value;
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
  std::uint64_t kept_ = 0;
};

// These three are barriers too. `in_use` says whether shared memory holds data that must survive.

template <class T>
__device__ __forceinline__ void broadcast_in_block(T& value, unsigned source, bool in_use) {
  if (blockDim.x > Warp::size) {
    Exchange(in_use).broadcast(value, source);
  } else {
    __syncthreads();
    value = Warp::from_lane(value, source);
  }
}

template <class Reduction, class T>
__device__ __forceinline__ Prefix<T> scan_block(Reduction const& reduction, T const& value,
                                                bool in_use) {
  Prefix<T> const near = scan_warp(reduction, value, lanes_of_this_warp());
  if (blockDim.x <= Warp::size) {
    __syncthreads();
    return near;
  }
  Prefix<T> far{reduction.identity(), reduction.identity()};
  Exchange(in_use).visit_warps(near.total, [&](unsigned warp, T const& theirs) {
    if (warp == this_warp()) far.before = far.total;
    reduction.join(&far.total, &theirs);
  });
  return {reduction.joined(far.before, near.before), far.total};
}

template <class Reduction, class T>
__device__ __forceinline__ T reduce_block(Reduction const& reduction, T const& value, bool in_use) {
  T const near = reduce_warp(reduction, value, lanes_of_this_warp());
  if (blockDim.x <= Warp::size) {
    __syncthreads();
    return near;
  }
  T total = reduction.identity();
  Exchange(in_use).visit_warps(
      near, [&](unsigned /*warp*/, T const& theirs) { reduction.join(&total, &theirs); });
  return total;
}

}  // namespace berth::detail
