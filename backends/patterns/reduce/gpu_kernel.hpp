// A reduction in one kernel. Each thread accumulates its items in registers. Each block, or in a
// deterministic launch each tile, writes a partial result, and the block that finishes last joins
// those. An array takes another way: see gpu_array_kernel.hpp.
#pragma once

#include <cstdint>

#include <berth/backends/gpu/arrival.hpp>
#include <berth/backends/gpu/kernels.hpp>
#include <berth/backends/patterns/reduce/gpu_array_kernel.hpp>
#include <berth/backends/patterns/reduce/gpu_items.hpp>
#include <berth/backends/patterns/reduce/reduction.hpp>

namespace berth::detail {

/// The items that a thread starts together.
template <class Element>
inline constexpr unsigned batch_of = [] {
  if (sizeof(Element) > 32) return 1U;
  return sizeof(Element) > 16 ? 2U : 8U;
}();

template <class Element>
__device__ __forceinline__ Element& partial_at(Combining const& combining, std::uint64_t index) {
  return reinterpret_cast<Element*>(combining.memory)[index];
}

/// Accumulates this thread's items of a range or a box.
template <class Map, class Reduction, class Element>
__device__ __forceinline__ void accumulate(ItemLoop<Map> const& loop, WorkDistribution const& work,
                                           Reduction const& reduction, Combining const& combining,
                                           Element& sum) {
  run_chunks<batch_of<Element>, Lanes::all>(
      blockIdx.x, loop, work, AddTo<Reduction>{reduction, &sum}, [&](std::uint64_t first) {
        if (!combining.deterministic) return;
        sum = reduce_warp(reduction, sum, Warp::size);
        if (this_lane() == 0) partial_at<Element>(combining, first / work.chunk) = sum;
        reduction.init(&sum);
      });
}

template <RunsTeams Loop, class Reduction, class Element>
__device__ __forceinline__ void accumulate(Loop const& loop, WorkDistribution const& work,
                                           Reduction const& reduction, Combining const& combining,
                                           Element& sum) {
  using Block = typename Loop::Block;
  // All lanes of a member run the functor, and only the first one counts.
  auto const drop_other_lanes = [&] {
    if (loop.lane() != 0) reduction.init(&sum);
  };
  loop.run(blockIdx.x, AddTo<Reduction>{reduction, &sum}, work, [&](std::uint64_t first) {
    if (!combining.deterministic) return;
    drop_other_lanes();
    // This overwrites shared memory, but no team is using its scratch memory now.
    sum = reduce_block<Block>(reduction, sum, false);
    if (Block::thread() == 0) partial_at<Element>(combining, first / work.chunk) = sum;
    reduction.init(&sum);
  });
  drop_other_lanes();
}

/// Joins the values of all threads into the first thread's `sum`, in the block that ends last.
/// Returns whether this is that block.
template <class Block, class Reduction, class Element>
__device__ __forceinline__ bool join_blocks(Reduction const& reduction, Combining const& combining,
                                            Element& sum) {
  for (bool last = gridDim.x == 1;; last = true) {
    sum = reduce_block<Block>(reduction, sum, false);
    if (last) return true;
    if (Block::thread() == 0) partial_at<Element>(combining, blockIdx.x) = sum;
    if (!is_last_block<Block>(combining)) return false;
    reduction.init(&sum);
#pragma unroll 1
    for (unsigned i = Block::thread(); i < gridDim.x; i += Block::size()) {
      reduction.join(&sum, &partial_at<Element>(combining, i));
    }
  }
}

/// Joins the tiles' results into the first thread's `sum`. A warp joins a group of them, then a
/// group of groups, and so on, so the order is the same however many warps there are.
template <class Block, class Reduction, class Element>
__device__ __forceinline__ void join_tiles(Reduction const& reduction, Combining const& combining,
                                           Element& sum) {
  constexpr unsigned group_size = 8 * Warp::size;
  [[maybe_unused]] constexpr int at_once = batch_of<Element> > 1 ? 8 : 1;
  unsigned const lanes = Block::size() < Warp::size ? Block::size() : Warp::size;
  unsigned const warps = Block::size() / lanes;
  unsigned count = combining.partials;
  for (unsigned spacing = 1;; spacing *= group_size) {
    unsigned const groups = (count + group_size - 1) / group_size;
    for (unsigned group = this_warp<Block>(); group < groups && this_warp<Block>() < warps;
         group += warps) {
      unsigned const first = group * group_size;
      unsigned const last = min(count, first + group_size);
      reduction.init(&sum);
#pragma unroll at_once
      for (unsigned i = first + this_lane<Block>(); i < last; i += lanes) {
        reduction.join(&sum, &partial_at<Element>(combining, i * spacing));
      }
      sum = reduce_warp<Block>(reduction, sum, lanes);
      if (groups > 1 && this_lane<Block>() == 0) {
        partial_at<Element>(combining, first * spacing) = sum;
      }
    }
    if (groups <= 1) return;
    count = groups;
    __syncthreads();
  }
}

template <class Loop, class Reduction>
struct ReduceLoop {
  using Block = BlockOf<Loop>;
  static constexpr bool runs_teams = RunsTeams<Loop>;

  Loop loop;
  Reduction reduction;
  Combining combining;

  template <class Functor>
  __device__ __forceinline__ void run(Functor const& functor, WorkDistribution const& work) const {
    Reduction const bound = with_functor(reduction, functor);
    if constexpr (Reduction::is_array) {
      ArrayReduceKernel<Loop, Reduction>(loop, bound, combining, work).run();
    } else {
      reduce_values(bound, work);
    }
  }

 private:
  __device__ __forceinline__ void reduce_values(Reduction const& bound,
                                                WorkDistribution const& work) const {
    auto sum = bound.identity();
    accumulate(loop, work, bound, combining, sum);
    if (work.items == 0) {
      // There is one block, and the result is what `init` gives, with nothing joined to it.
    } else if (!combining.deterministic) {
      if (!join_blocks<Block>(bound, combining, sum)) return;
    } else {
      if (!is_last_block<Block>(combining)) return;
      join_tiles<Block>(bound, combining, sum);
    }
    __syncthreads();  // After the signal, another launch may take the workspace.
    if (Block::thread() == 0) {
      bound.deliver(&sum);
      signal_completion(combining);
    }
  }
};

}  // namespace berth::detail
