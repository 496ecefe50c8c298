// A reduction in one kernel. Each thread accumulates its items. Each block, or in a deterministic
// launch each tile, writes a partial result, and the block that finishes last joins those.
#pragma once

#include <cstdint>

#include <berth/backends/gpu/accumulators.hpp>
#include <berth/backends/gpu/arrival.hpp>
#include <berth/backends/gpu/kernels.hpp>
#include <berth/backends/patterns/reduce/reduction.hpp>

namespace berth::detail {

/// The unroll factor: a thread starts this many items before it needs the first one's result, so
/// that their loads are in flight together.
template <class Reduction>
inline constexpr unsigned batch_of = [] {
  constexpr std::size_t bytes = sizeof(typename Reduction::Element);
  if (Reduction::is_array || bytes > 32) return 1U;
  return bytes > 16 ? 2U : 8U;
}();

template <class Reduction>
__device__ __forceinline__ auto* partial_at(Reduction const& reduction, Combining const& combining,
                                            std::uint64_t index) {
  return reinterpret_cast<typename Reduction::Element*>(combining.memory) +
         index * reduction.stride();
}

/// Accumulates this thread's items of a range or a box. Each whole warp takes `work.chunk` items at
/// a time.
template <class Map, class Reduction, class Sum>
__device__ __forceinline__ void accumulate(ItemLoop<Map> const& loop, WorkDistribution const& work,
                                           Reduction const& reduction, Combining const& combining,
                                           Sum& sum) {
  constexpr unsigned batch = batch_of<Reduction>;
  if (this_warp() >= work.warps) return;
  AddTo<Reduction> const add{reduction, sum.get()};
  std::uint64_t first = std::uint64_t{blockIdx.x * work.warps + this_warp()} * work.chunk;
  while (first < work.items) {
    std::uint64_t item = first + this_lane();
    auto left =
        static_cast<int>(work.items - first < work.chunk ? work.items - first : work.chunk) -
        static_cast<int>(this_lane());
    if (batch > 1 && work.lanes == Warp::size) {
      constexpr int width = batch * Warp::size;
#pragma unroll 1
      for (; left > width - static_cast<int>(Warp::size); left -= width, item += width) {
#pragma unroll
        for (unsigned i = 0; i < batch; ++i) loop.map(add, item + std::uint64_t{i} * Warp::size);
      }
    }
#pragma unroll 1
    for (; left > 0; left -= static_cast<int>(work.lanes), item += work.lanes) loop.map(add, item);

    if (combining.deterministic) {
      sum.join_warp(Warp::size);
      if (this_lane() == 0) sum.store(partial_at(reduction, combining, first / work.chunk));
      reduction.init(sum.get());
    }
    first = work.tickets == nullptr ? first + work.grid_stride : claim_chunk_for_warp(work);
  }
}

template <RunsTeams Loop, class Reduction, class Sum>
__device__ __forceinline__ void accumulate(Loop const& loop, WorkDistribution const& work,
                                           Reduction const& reduction, Combining const& combining,
                                           Sum& sum) {
  using Block = typename Loop::Block;
  // All lanes of a member run the functor, and only the first one counts.
  auto const drop_other_lanes = [&] {
    if (loop.lane() != 0) reduction.init(sum.get());
  };
  loop.run(blockIdx.x, AddTo<Reduction>{reduction, sum.get()}, work, [&](std::uint64_t first) {
    if (!combining.deterministic) return;
    drop_other_lanes();
    sum.join_block();
    if (Block::thread() == 0) sum.store(partial_at(reduction, combining, first / work.chunk));
    reduction.init(sum.get());
  });
  drop_other_lanes();
}

/// Joins the values of all threads into the first thread's `sum`, in the block that ends last.
/// Returns whether this is that block.
template <class Block, class Reduction, class Sum>
__device__ __forceinline__ bool join_blocks(Reduction const& reduction, Combining const& combining,
                                            Sum& sum) {
  for (bool last = gridDim.x == 1;; last = true) {
    sum.join_block();
    if (last) return true;
    if (Block::thread() == 0) sum.store(partial_at(reduction, combining, blockIdx.x));
    if (!is_last_block<Block>(combining)) return false;
    reduction.init(sum.get());
#pragma unroll 1
    for (unsigned i = Block::thread(); i < gridDim.x; i += Block::size()) {
      reduction.join(sum.get(), partial_at(reduction, combining, i));
    }
  }
}

/// Joins the tiles' results into the first thread's `sum`. A warp joins a group of them, then a
/// group of groups, and so on, so the order is the same however many warps there are.
template <class Block, class Reduction, class Sum>
__device__ __forceinline__ void join_tiles(Reduction const& reduction, Combining const& combining,
                                           Sum& sum) {
  constexpr unsigned group_size = 8 * Warp::size;
  [[maybe_unused]] constexpr int at_once = batch_of<Reduction> > 1 ? 8 : 1;
  unsigned const lanes = Block::size() < Warp::size ? Block::size() : Warp::size;
  unsigned const warps = Block::size() / lanes;
  unsigned count = combining.partials;
  for (unsigned spacing = 1;; spacing *= group_size) {
    unsigned const groups = (count + group_size - 1) / group_size;
    for (unsigned group = this_warp<Block>(); group < groups && this_warp<Block>() < warps;
         group += warps) {
      unsigned const first = group * group_size;
      unsigned const last = min(count, first + group_size);
      reduction.init(sum.get());
#pragma unroll at_once
      for (unsigned i = first + this_lane<Block>(); i < last; i += lanes) {
        reduction.join(sum.get(), partial_at(reduction, combining, i * spacing));
      }
      sum.join_warp(lanes);
      if (groups > 1 && this_lane<Block>() == 0) {
        sum.store(partial_at(reduction, combining, first * spacing));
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
    Accumulator<Reduction, Block> sum(bound, combining);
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
      bound.deliver(sum.get());
      signal_completion(combining);
    }
  }
};

}  // namespace berth::detail
