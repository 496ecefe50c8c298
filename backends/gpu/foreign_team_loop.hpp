// The device code that runs the teams of a ForeignLeague.
#pragma once

#include <cstddef>
#include <cstdint>

#include <berth/backends/gpu/foreign_league.hpp>
#include <berth/backends/gpu/kernels.hpp>

namespace berth::detail {

/// It shares out the teams as a TeamLoop does. But it keeps only the team's number alive across the
/// functor, so that the kernel needs no more registers than the library's own.
template <class Tag, class Members>
struct ForeignTeamLoop {
  using Block = Block2D;
  static constexpr bool runs_teams = true;

  ForeignScratch scratch;
  std::size_t level1_slice;

  [[nodiscard]] static __device__ int lane() { return static_cast<int>(threadIdx.x); }

  template <class Functor>
  __device__ __forceinline__ void run(Functor const& functor, WorkDistribution const& work) const {
    auto const teams = static_cast<unsigned>(work.items);
    unsigned team = blockIdx.x * work.chunk;
    do {
      run_team(functor, work, team);
      // With a block for each team, a thread that has done its part ends without a barrier.
      if (gridDim.x == teams) return;
      team = next(team, work, [](std::uint64_t /*first*/) {});
    } while (team < teams);
  }

  /// Runs the share of the block with this number.
  template <class Functor>
  __device__ __forceinline__ void run_as(unsigned block, Functor const& functor,
                                         WorkDistribution const& work) const {
    run(block, functor, work, [](std::uint64_t /*first*/) {});
  }

  /// Calls `after(first team)` in all threads at the end of each chunk of teams.
  template <class Functor, class After>
  __device__ __forceinline__ void run(unsigned block, Functor const& functor,
                                      WorkDistribution const& work, After const& after) const {
#pragma unroll 1
    for (unsigned team = block * work.chunk; team < static_cast<unsigned>(work.items);
         team = next(team, work, after)) {
      run_team(functor, work, team);
    }
  }

 private:
  template <class Functor>
  __device__ __forceinline__ void run_team(Functor const& functor, WorkDistribution const& work,
                                           unsigned team) const {
    auto const member =
        Members::make(dynamic_shared(), work.level1.slices + blockIdx.x * level1_slice, scratch,
                      static_cast<int>(team), static_cast<int>(work.items));
    call<GpuCaller, Tag>(functor, member);
  }

  /// The block's next team, or the league's size if it has none.
  template <class After>
  static __device__ __forceinline__ unsigned next(unsigned team, WorkDistribution const& work,
                                                  After const& after) {
    __syncthreads();  // The next team takes over the scratch memory.
    unsigned const first = work.chunk == 1 ? team : team - team % work.chunk;
    if (team + 1 < min(first + work.chunk, static_cast<unsigned>(work.items))) return team + 1;
    after(first);
    std::uint64_t const following =
        work.tickets == nullptr ? first + work.grid_stride : claim_chunk_for_block<Block>(work);
    return static_cast<unsigned>(following < work.items ? following : work.items);
  }
};

}  // namespace berth::detail
