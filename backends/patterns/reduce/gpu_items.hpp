// How the warps of a reduction go through the items of a range or a box.
#pragma once

#include <cstdint>

#include <berth/backends/gpu/kernels.hpp>
#include <berth/backends/patterns/reduce/reduction.hpp>

namespace berth::detail {

/// Which lanes of a warp run items: `all` that the block has, or only the first `work.lanes`.
enum class Lanes : std::uint8_t { all, some };

struct NoAction {
  __device__ __forceinline__ void operator()(std::uint64_t /*first*/) const {}
};

/// Calls `add` for this thread's items, as a thread of the block with this number. A warp takes
/// `work.chunk` items at a time, and then all its lanes call `after(first item)`.
///
/// A thread starts `batch` items before it needs the first one's result, so that their loads are in
/// flight together.
template <unsigned batch, Lanes which, class Map, class Add, class After>
__device__ __forceinline__ void run_chunks(unsigned block, ItemLoop<Map> const& loop,
                                           WorkDistribution const& work, Add const& add,
                                           After const& after) {
  if (this_warp() >= work.warps) return;
  unsigned const lanes = which == Lanes::all ? Warp::size : work.lanes;
  std::uint64_t first = std::uint64_t{block * work.warps + this_warp()} * work.chunk;
  while (first < work.items) {
    std::uint64_t item = first + this_lane();
    auto left =
        static_cast<int>(work.items - first < work.chunk ? work.items - first : work.chunk) -
        static_cast<int>(this_lane());
    if (this_lane() >= lanes) left = 0;
    if (batch > 1 && work.lanes == lanes) {
      auto const width = static_cast<int>(batch * lanes);
#pragma unroll 1
      for (; left > width - static_cast<int>(lanes);
           left -= width, item += static_cast<unsigned>(width)) {
#pragma unroll
        for (unsigned i = 0; i < batch; ++i) loop.map(add, item + std::uint64_t{i} * lanes);
      }
    }
#pragma unroll 1
    for (; left > 0; left -= static_cast<int>(work.lanes), item += work.lanes) loop.map(add, item);

    after(first);
    first = work.tickets == nullptr ? first + work.grid_stride : claim_chunk_for_warp(work);
  }
}

}  // namespace berth::detail
