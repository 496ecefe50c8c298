// The device code of every GPU launch.
//
// Schedule, items per thread and probing are run-time arguments of one kernel. So no hint changes
// its registers, a sweep compiles nothing, and a probe measures the very kernel that does the work.
#pragma once

#include <cstddef>
#include <cstdint>

#include <berth/backends/gpu/collectives.hpp>
#include <berth/backends/gpu/work_distribution.hpp>
#include <berth/core/support/atomics.hpp>
#include <berth/policies/policy_base.hpp>
#include <berth/policies/team_member.hpp>

namespace berth::detail {

/// The first item of the caller's next chunk. Each taker starts on the chunk of its own number and
/// draws once after every chunk, so there are as many draws as chunks. The last one leaves the
/// counter ready for the next launch.
__device__ inline std::uint64_t draw_ticket(WorkDistribution const& walk) {
  std::uint64_t const drawn = atomic_fetch_add(walk.tickets, walk.span);
  if (drawn + walk.span >= walk.items) atomic_store(walk.tickets, 0);
  return walk.round + drawn;
}

/// The same for a warp, whose lanes all call it.
__device__ __forceinline__ std::uint64_t warp_ticket(WorkDistribution const& walk) {
  return Warp::from_lane(this_lane() == 0 ? draw_ticket(walk) : 0, 0);
}

/// Runs a range or a box. Whatever stays alive across the functor costs it a register, so the loop
/// keeps only the item and a counter, and takes the rest from `walk`, which is in constant memory.
template <class Map>
struct ItemLoop {
  Map map;

  template <class Functor>
  __device__ __forceinline__ void run(Functor const& functor, WorkDistribution const& walk) const {
    run_as(blockIdx.x, functor, walk);
  }

  /// Runs the share of the block with this number.
  template <class Functor>
  __device__ __forceinline__ void run_as(unsigned block, Functor const& functor,
                                         WorkDistribution const& walk) const {
    std::uint64_t item = std::uint64_t{block} * walk.span + threadIdx.x;
    if (walk.tickets != nullptr) {
      unsigned const warp = this_warp();
      item = std::uint64_t{block * walk.takers + warp} * walk.span;
      if (warp >= walk.takers || item >= walk.items) return;
      item += this_lane();
    }
    while (true) {
#pragma unroll 1
      for (std::uint32_t left = walk.steps; left > 0 && item < walk.items;
           --left, item += walk.lanes) {
        map(functor, item);
      }
      if (walk.tickets == nullptr) {
        item += walk.round - walk.span;
        if (item >= walk.items) return;
      } else {
        item = warp_ticket(walk);
        if (item >= walk.items) return;
        item += this_lane();
      }
    }
  }
};

/// Runs a league. A block takes `walk.span` teams at a time.
template <class Tag>
struct TeamLoop {
  TeamShape shape;
  unsigned lane_bits;  ///< The logarithm of the vector length.

  [[nodiscard]] __device__ int lane() const {
    return static_cast<int>(threadIdx.x & ((1U << lane_bits) - 1));
  }

  template <class Functor>
  __device__ __forceinline__ void run(Functor const& functor, WorkDistribution const& walk) const {
    run_as(blockIdx.x, functor, walk);
  }

  template <class Functor>
  __device__ __forceinline__ void run_as(unsigned block, Functor const& functor,
                                         WorkDistribution const& walk) const {
    run(block, functor, walk, [](std::uint64_t /*first*/) {});
  }

  /// Calls `after(first team)` in all threads each time the block has run the teams that it took.
  template <class Functor, class After>
  __device__ __forceinline__ void run(unsigned block, Functor const& functor,
                                      WorkDistribution const& walk, After const& after) const {
    ThreadPosition seat{.team_rank = static_cast<int>(threadIdx.x >> lane_bits),
                        .lane = lane(),
                        .lanes = 1 << lane_bits,
                        .scratch = dynamic_shared()};

    std::uint64_t first = std::uint64_t{block} * walk.span;
    while (first < walk.items) {
      auto const last =
          static_cast<int>(first + walk.span < walk.items ? first + walk.span : walk.items);
#pragma unroll 1
      for (seat.league_rank = static_cast<int>(first); seat.league_rank < last;
           ++seat.league_rank) {
        call<GpuCaller, Tag>(functor, TeamMember(shape, seat));
        __syncthreads();  // The next team takes over the scratch memory.
      }
      after(first);
      if (walk.tickets != nullptr) {
        // Between two teams the scratch memory is free, so the ticket takes none of its own.
        auto* const ticket = reinterpret_cast<std::uint64_t*>(dynamic_shared());
        if (threadIdx.x == 0) *ticket = draw_ticket(walk);
        __syncthreads();
        first = *ticket;
        __syncthreads();
      } else {
        first += walk.round;
      }
    }
  }
};

/// Keeps the block resident long enough for its multiprocessor to fill up, and counts it.
__device__ __forceinline__ void count_this_block(ProbeCount* probe) {
  if (threadIdx.x == 0) {
    ProbeCount& count = probe[Vendor::multiprocessor() % probe_slots];
    atomic_max(&count.most, atomic_fetch_add(&count.now, 1) + 1);
    Vendor::linger(150'000);
    // Using the result waits for it. With a fence anywhere in a kernel, ptxas would fetch the
    // results of all its atomics, which slows the functor's by a third.
    atomic_max(&count.most, atomic_fetch_sub(&count.now, 1));
  }
  __syncthreads();
}

template <class Functor, class Loop>
__device__ __forceinline__ void run_block(Functor const& functor, Loop const& loop,
                                          WorkDistribution const& walk) {
  if (walk.probe != nullptr) {
    count_this_block(walk.probe);
  } else {
    loop.run(functor, walk);
  }
}

// `Owner` is the Vendor. It keeps apart the kernels of a program that has files for two.

// Clang warns if the largest block would not fit in an AMD GPU's registers. No plan has one then.
#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpass-failed"
#endif
template <class Owner, class Functor, class Loop>
__global__ void plain_kernel(BERTH_DETAIL_IN_PLACE(Functor) functor,
                             BERTH_DETAIL_IN_PLACE(Loop) loop, WorkDistribution const walk) {
  run_block(functor, loop, walk);
}
#if defined(__clang__)
#pragma clang diagnostic pop
#endif

template <class Owner, class Functor, class Loop, int MaxThreads, int MinBlocks>
__global__ void __launch_bounds__(MaxThreads, Owner::second_bound(MaxThreads, MinBlocks))
    bounded_kernel(BERTH_DETAIL_IN_PLACE(Functor) functor, BERTH_DETAIL_IN_PLACE(Loop) loop,
                   WorkDistribution const walk) {
  run_block(functor, loop, walk);
}

}  // namespace berth::detail
