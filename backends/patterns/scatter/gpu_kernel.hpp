// The device code of a scatter. Its method is a run-time argument of one kernel.
#pragma once

#include <cstdint>

#include <berth/backends/gpu/kernels.hpp>
#include <berth/backends/gpu/work_distribution.hpp>
#include <berth/backends/patterns/scatter/scatter.hpp>

namespace berth::detail {

/// `Loop` is an ItemLoop or a loop over teams. Where blocks add into private copies in shared
/// memory, the target is cut into `route.parts` parts, and a block's copy holds one of them. The
/// blocks with the same part divide all items among them, so each item is run once for each part.
template <class Loop, class Tag, class T>
struct ScatterLoop {
  using Block = BlockOf<Loop>;
  static constexpr bool runs_teams = RunsTeams<Loop>;

  Loop loop;
  ScatterRoute route;

  template <class Functor>
  __device__ __forceinline__ void run(Functor const& functor, WorkDistribution const& work) const {
    if (route.way >= Way::round_sums) {
      finish();
      return;
    }
    std::uint64_t const first = std::uint64_t{blockIdx.x % route.parts} * route.part_size;
    std::uint64_t const left = route.size - first;
    auto const size = static_cast<unsigned>(left < route.part_size ? left : route.part_size);
    auto* const copy = reinterpret_cast<T*>(dynamic_shared() + route.copy_offset);
    if (size > 0) clear(copy, size);
    if (holds_sums()) start_sums();

    WorkDistribution share = work;
    if (route.parts > 1) share.grid_stride = std::uint64_t{gridDim.x / route.parts} * work.chunk;
    unsigned const replica = Block::thread() & ((1U << route.replica_bits) - 1);
    unsigned const step = holds_sums() ? unsigned{sizeof(int)} : unsigned{sizeof(T)};
    auto* const own = reinterpret_cast<T*>(dynamic_shared() + (route.copy_offset + replica * step));
    loop.run_as(blockIdx.x / route.parts,
                WithScatter<GpuCaller, Tag, Functor const&, T>{functor, {route, own, first, size}},
                share);
    if (holds_sums()) merge_sums();
    if (size > 0) merge(copy, size, static_cast<T*>(route.target) + first);
  }

 private:
  __device__ __forceinline__ void clear(T* copy, unsigned size) const {
    unsigned const words = (size << route.replica_bits) * unsigned{sizeof(T) / sizeof(unsigned)};
    for (unsigned i = Block::thread(); i < words; i += Block::size()) {
      reinterpret_cast<unsigned*>(copy)[i] = 0;
    }
    __syncthreads();
  }

  __device__ __forceinline__ void merge(T const* copy, unsigned size, T* target) const {
    __syncthreads();
    unsigned const last = (1U << route.replica_bits) - 1;
    for (unsigned i = Block::thread(); i < size; i += Block::size()) {
      // Each thread starts at a different replica, which avoids bank conflicts.
      T const* const replicas = copy + (i << route.replica_bits);
      T sum = replicas[i & last];
#pragma unroll 1
      for (unsigned r = 1; r <= last; ++r) add_plainly(&sum, replicas[(i + r) & last]);
      pair_numbers(target + i, sum, [](auto* to, auto number) {
        if (number != 0) atomic_add(to, number);
      });
    }
  }

  [[nodiscard]] __device__ __forceinline__ bool holds_sums() const {
    return Numbers<T>::rounds && route.held_sums > 0;
  }

  /// Without their replicas.
  [[nodiscard]] __device__ __forceinline__ unsigned held_words() const {
    return route.held_sums * (route.way == Way::add_digits ? held_sum_words : 1U);
  }

  __device__ __forceinline__ void start_sums() const {
    auto* const words = reinterpret_cast<int*>(dynamic_shared() + route.copy_offset);
#pragma unroll 1
    for (unsigned i = Block::thread(); i < held_words() << route.replica_bits; i += Block::size()) {
      unsigned const word = i >> route.replica_bits;
      words[i] = route.way == Way::add_digits
                     ? ExactSum(route, word / held_sum_words).first_value(word % held_sum_words)
                     : 0;
    }
    __syncthreads();
  }

  __device__ __forceinline__ void merge_sums() const {
    __syncthreads();
    auto const* const words = reinterpret_cast<int const*>(dynamic_shared() + route.copy_offset);
    unsigned const last = (1U << route.replica_bits) - 1;
#pragma unroll 1
    for (unsigned i = Block::thread(); i < held_words(); i += Block::size()) {
      if (route.way == Way::find_scales) {
        ExactSum(route, i).merge_scale(words[i]);
        continue;
      }
      std::int64_t total = 0;
#pragma unroll 1
      for (unsigned r = 0; r <= last; ++r)
        total += words[(i << route.replica_bits) + ((i + r) & last)];
      ExactSum(route, i / held_sum_words).merge_word(i % held_sum_words, total);
    }
  }

  __device__ __forceinline__ void finish() const {
    if (route.way == Way::signal_done) {
      if (Block::thread() == 0) atomic_store(route.done, route.stamp);
    } else if constexpr (Numbers<T>::rounds) {
      std::uint64_t const threads = std::uint64_t{gridDim.x} * Block::size();
#pragma unroll 1
      for (auto i = std::uint64_t{blockIdx.x} * Block::size() + Block::thread();
           i < route.window_size; i += threads) {
        round_sums<T>(route, i);
      }
    }
  }
};

}  // namespace berth::detail
