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
    if (size > 0) clear(size);
    if (holds_sums()) start_sums();

    WorkDistribution share = work;
    if (route.parts > 1) share.grid_stride = std::uint64_t{gridDim.x / route.parts} * work.chunk;
    unsigned const replica = Block::thread() & ((1U << route.replica_bits) - 1);
    auto* const own = in_copy<T>(replica * route.replica_bytes);
    loop.run_as(blockIdx.x / route.parts,
                WithScatter<GpuCaller, Tag, Functor const&, T>{functor, {route, own, first, size}},
                share);
    if (holds_sums()) merge_sums();
    if (size > 0) merge(size, static_cast<T*>(route.target) + first);
  }

 private:
  template <class Value>
  [[nodiscard]] __device__ __forceinline__ Value* in_copy(unsigned offset) const {
    return reinterpret_cast<Value*>(dynamic_shared() + (route.copy_offset + offset));
  }

  __device__ __forceinline__ void clear(unsigned size) const {
    unsigned const words = size * route.element_bytes / unsigned{sizeof(unsigned)};
    for (unsigned i = Block::thread(); i < words; i += Block::size()) in_copy<unsigned>(0)[i] = 0;
    __syncthreads();
  }

  __device__ __forceinline__ void merge(unsigned size, T* target) const {
    __syncthreads();
    unsigned const last = (1U << route.replica_bits) - 1;
    for (unsigned i = Block::thread(); i < size; i += Block::size()) {
      // Each thread starts at a different replica, which avoids bank conflicts.
      auto const replica = [&](unsigned r) {
        return in_copy<T const>(i * route.element_bytes + ((i + r) & last) * route.replica_bytes);
      };
      T sum = *replica(0);
#pragma unroll 1
      for (unsigned r = 1; r <= last; ++r) add_plainly(&sum, *replica(r));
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
#pragma unroll 1
    for (unsigned i = Block::thread(); i < held_words() << route.replica_bits; i += Block::size()) {
      unsigned const word = i >> route.replica_bits;
      // The first pass has only first words, which begin as 0.
      in_copy<unsigned>(0)[i] =
          ExactSum(route, word % route.held_sums).first_value(word / route.held_sums);
    }
    __syncthreads();
  }

  __device__ __forceinline__ void merge_sums() const {
    __syncthreads();
    unsigned const last = (1U << route.replica_bits) - 1;
#pragma unroll 1
    for (unsigned i = Block::thread(); i < held_words(); i += Block::size()) {
      std::int64_t total = 0;
#pragma unroll 1
      for (unsigned r = 0; r <= last; ++r) {
        total += in_copy<unsigned>(0)[(i << route.replica_bits) + ((i + r) & last)];
      }
      ExactSum const sum(route, i % route.held_sums);
      if (route.way == Way::find_scales) {
        sum.merge_scale(static_cast<int>(total));
      } else {
        sum.merge_word(i / route.held_sums, total);
      }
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
