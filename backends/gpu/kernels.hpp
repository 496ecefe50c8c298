// The device code of every GPU launch.
//
// Schedule, items per thread and probing are run-time arguments. So a sweep compiles nothing, and a
// probe measures the very kernel that does the work.
#pragma once

#include <cstddef>
#include <cstdint>

#include <berth/backends/gpu/block_counter.hpp>
#include <berth/backends/gpu/collectives.hpp>
#include <berth/backends/gpu/combining.hpp>
#include <berth/backends/gpu/work_distribution.hpp>
#include <berth/core/support/atomics.hpp>
#include <berth/policies/policy_base.hpp>
#include <berth/policies/team_member.hpp>

namespace berth::detail {

template <class Loop>
concept RunsTeams = Loop::runs_teams;

/// A loop's blocks have one dimension, unless it says otherwise.
template <class Loop>
struct BlockOfLoop {
  using type = Block1D;
};

template <class Loop>
  requires requires { typename Loop::Block; }
struct BlockOfLoop<Loop> {
  using type = typename Loop::Block;
};

template <class Loop>
using BlockOf = typename BlockOfLoop<Loop>::type;

/// Claims the next chunk of a dynamic schedule, and returns its first item.
///
/// Work unit i starts on chunk i without claiming it, so the counter counts from `grid_stride`. A
/// unit calls this once after each chunk that it has run, which makes as many calls as there are
/// chunks. So the last call can tell that it is the last, and resets the counter for the next
/// launch.
__device__ inline std::uint64_t claim_chunk(WorkDistribution const& work) {
  std::uint64_t const claimed = atomic_fetch_add(work.tickets, work.chunk);
  if (claimed + work.chunk >= work.items) atomic_store(work.tickets, 0);
  return work.grid_stride + claimed;
}

/// Claims a chunk for a whole warp. All its lanes must call it.
__device__ __forceinline__ std::uint64_t claim_chunk_for_warp(WorkDistribution const& work) {
  return Warp::from_lane(this_lane() == 0 ? claim_chunk(work) : 0, 0);
}

/// Claims a chunk for a whole block, between two teams. No team is using the scratch memory then,
/// so it can carry the result to the other threads, and the kernel needs no further shared memory.
template <class Block>
__device__ __forceinline__ std::uint64_t claim_chunk_for_block(WorkDistribution const& work) {
  auto* const ticket = reinterpret_cast<std::uint64_t*>(dynamic_shared());
  if (Block::thread() == 0) *ticket = claim_chunk(work);
  __syncthreads();
  std::uint64_t const first = *ticket;
  __syncthreads();
  return first;
}

/// Runs a range or a box. Whatever stays alive across the functor costs it a register, so the loop
/// keeps only the item and a counter, and takes the rest from `work`, which is in constant memory.
template <class Map>
struct ItemLoop {
  Map map;

  template <class Functor>
  __device__ __forceinline__ void run(Functor const& functor, WorkDistribution const& work) const {
    run_as(blockIdx.x, functor, work);
  }

  /// Runs the share of the block with this number.
  template <class Functor>
  __device__ __forceinline__ void run_as(unsigned block, Functor const& functor,
                                         WorkDistribution const& work) const {
    std::uint64_t item = std::uint64_t{block} * work.chunk + threadIdx.x;
    if (work.tickets != nullptr) {
      unsigned const warp = this_warp();
      item = std::uint64_t{block * work.warps + warp} * work.chunk;
      if (warp >= work.warps || item >= work.items) return;
      item += this_lane();
    }
    while (true) {
#pragma unroll 1
      for (std::uint32_t left = work.steps; left > 0 && item < work.items;
           --left, item += work.lanes) {
        map(functor, item);
      }
      if (work.tickets == nullptr) {
        item += work.grid_stride - work.chunk;
        if (item >= work.items) return;
      } else {
        item = claim_chunk_for_warp(work);
        if (item >= work.items) return;
        item += this_lane();
      }
    }
  }
};

/// Stands in for an ItemLoop, with the same layout, where the grid has a thread for each item. In a
/// loop, the compiler keeps all that the items share in registers, which can be half as many again.
template <class Map>
struct OneItem {
  Map map;

  template <class Functor>
  __device__ __forceinline__ void run(Functor const& functor, WorkDistribution const& work) const {
    std::uint64_t const item = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (item < work.items) map(functor, item);
  }
};

/// Runs the teams of a TeamPolicy. A block runs `work.chunk` teams in a row, one at a time.
template <class Tag>
struct TeamLoop {
  using Block = Block1D;
  static constexpr bool runs_teams = true;

  TeamShape shape;
  unsigned lane_bits;  ///< The logarithm of the vector length.
  std::size_t level1_slice;

  [[nodiscard]] __device__ int lane() const {
    return static_cast<int>(threadIdx.x & ((1U << lane_bits) - 1));
  }

  template <class Functor>
  __device__ __forceinline__ void run(Functor const& functor, WorkDistribution const& work) const {
    run_as(blockIdx.x, functor, work);
  }

  template <class Functor>
  __device__ __forceinline__ void run_as(unsigned block, Functor const& functor,
                                         WorkDistribution const& work) const {
    run(block, functor, work, [](std::uint64_t /*first*/) {});
  }

  /// Calls `after(first team)` in all threads at the end of each chunk of teams.
  template <class Functor, class After>
  __device__ __forceinline__ void run(unsigned block, Functor const& functor,
                                      WorkDistribution const& work, After const& after) const {
    ThreadPosition position{.team_rank = static_cast<int>(threadIdx.x >> lane_bits),
                            .lane = lane(),
                            .lanes = 1 << lane_bits,
                            .scratch = dynamic_shared()};

    std::uint64_t first = std::uint64_t{block} * work.chunk;
    while (first < work.items) {
      auto const last =
          static_cast<int>(first + work.chunk < work.items ? first + work.chunk : work.items);
#pragma unroll 1
      for (position.league_rank = static_cast<int>(first); position.league_rank < last;
           ++position.league_rank) {
        call<GpuCaller, Tag>(
            functor, TeamMember(shape, position, work.level1.slices + blockIdx.x * level1_slice));
        __syncthreads();  // The next team takes over the scratch memory.
      }
      after(first);
      if (work.tickets != nullptr) {
        first = claim_chunk_for_block<Block>(work);
      } else {
        first += work.grid_stride;
      }
    }
  }
};

/// Measures occupancy: records the most blocks that are resident on this multiprocessor at once.
/// The block waits long enough for the multiprocessor to fill up.
template <class Block>
__device__ __forceinline__ void count_this_block(ProbeCount* probe) {
  if (Block::thread() == 0) {
    ProbeCount& count = probe[Vendor::multiprocessor() % probe_slots];
    atomic_max(&count.most, atomic_fetch_add(&count.now, 1) + 1);
    Vendor::linger(150'000);
    // Using the decrement's result makes the thread wait for it, in place of a memory fence. With a
    // fence anywhere in a kernel, ptxas would fetch the results of all its atomics, which slows the
    // functor's by a third.
    atomic_max(&count.most, atomic_fetch_sub(&count.now, 1));
  }
  __syncthreads();
}

/// The block that ends last tells the host that other streams may take the workspace. It uses no
/// fence, for the reason above: nothing reads the scratch memory's contents afterwards, and the
/// next launch writes there only when the host has seen the flag and started it.
template <class Block>
__device__ __forceinline__ void release_level1(Level1Memory const& level1) {
  if (level1.done == nullptr) return;
  __syncthreads();
  if (Block::thread() != 0) return;
  auto* const counters = reinterpret_cast<Counters*>(level1.slices - level1_alignment);
  if (Warp::count_round(&counters->arrived, gridDim.x - 1) == gridDim.x - 1) {
    atomic_store(level1.done, level1.stamp);
  }
}

template <class Functor, class Loop>
__device__ __forceinline__ void run_block(Functor const& functor, Loop const& loop,
                                          WorkDistribution const& work) {
  // The launch may overlap the kernel before it. Every block waits, even one without items, since
  // the kernel after this one takes its end to mean that all earlier ones have ended too.
  // No block lets that kernel start early: it gains nothing, and the blocks that wait would keep
  // those of other streams out.
  Vendor::wait_for_earlier_kernels();
  if (work.probe != nullptr) {
    count_this_block<BlockOf<Loop>>(work.probe);
  } else {
    loop.run(functor, work);
    if constexpr (RunsTeams<Loop>) release_level1<BlockOf<Loop>>(work.level1);
  }
}

// `Owner` is the Vendor. It gives the CUDA and HIP kernels of one functor different symbols, in a
// program that has both.

// Clang warns if the largest block would not fit in an AMD GPU's registers. The planner never
// chooses such a block.
#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpass-failed"
#endif
template <class Owner, class Functor, class Loop>
__global__ void plain_kernel(BERTH_DETAIL_IN_PLACE(Functor) functor,
                             BERTH_DETAIL_IN_PLACE(Loop) loop, WorkDistribution const work) {
  run_block(functor, loop, work);
}
#if defined(__clang__)
#pragma clang diagnostic pop
#endif

template <class Owner, class Functor, class Loop, int MaxThreads, int MinBlocks>
__global__ void __launch_bounds__(MaxThreads, Owner::second_bound(MaxThreads, MinBlocks))
    bounded_kernel(BERTH_DETAIL_IN_PLACE(Functor) functor, BERTH_DETAIL_IN_PLACE(Loop) loop,
                   WorkDistribution const work) {
  run_block(functor, loop, work);
}

}  // namespace berth::detail

namespace berth {

/// For a kernel of your own. All threads of a block call it together. Unless the probe is empty,
/// it counts the block, and keeps it resident for 150,000 cycles. Returns whether it did.
__device__ __forceinline__ bool count_resident_block(BlockProbe probe) {
  if (probe.counts == nullptr) return false;
  detail::count_this_block<detail::Block3D>(probe.counts);
  return true;
}

}  // namespace berth
