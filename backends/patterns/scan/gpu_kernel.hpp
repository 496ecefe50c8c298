// A single-pass scan. The functor is called twice for an item: first to get its value, and then,
// in the final call, with its prefix. A block makes the first calls of a tile, scans the values in
// shared memory, and publishes their total. It does the same for its next tile, and only then makes
// the final calls of the earlier one. By that time the preceding tiles have published too, so a
// block seldom waits, and memory stays busy.
//
// Blocks claim tiles in order from an atomic counter. So a tile waits only for tiles that a running
// block has claimed, and the scan cannot deadlock however few blocks are resident.
#pragma once

#include <cstddef>
#include <cstdint>

#include <berth/backends/gpu/arrival.hpp>
#include <berth/backends/patterns/reduce/reduction.hpp>
#include <berth/backends/patterns/scan/gpu_row.hpp>
#include <berth/backends/patterns/scan/gpu_tile_scheduler.hpp>
#include <berth/backends/patterns/scan/gpu_tree.hpp>

namespace berth::detail {

/// One block's work on one tile.
template <class Index, class Reduction>
struct ScanTile {
  using Element = typename Reduction::Element;
  using Row = ScanRow<Index, Reduction>;

  Reduction const& reduction;
  Combining const& combining;
  WorkDistribution const& work;
  Index begin;  ///< Of the whole range.
  unsigned tile;
  unsigned buffer;  ///< Which half of the double buffer in shared memory: 0 or 1.

  // The four steps. A barrier lies between each and the next.

  __device__ __forceinline__ void scan_rows(unsigned tiles_back) const {
    for_each_row([&](Row const& row, unsigned number) {
      row.collect(tiles_back);
      Element const total = row.scan();
      if (this_lane() == 0) of_row(number) = total;
    });
  }

  __device__ __forceinline__ void publish() const {
    if (this_warp() != 0) return;
    bool const has_row = this_lane() < combining.rows;
    auto const rows =
        scan_warp(reduction, has_row ? of_row(this_lane()) : reduction.identity(), work.lanes);
    if (has_row) of_row(this_lane()) = rows.before;
    if (this_lane() == 0) total() = rows.total;
    if (tile + 1 < combining.partials) tree().publish(rows.total, work.lanes);
  }

  /// Reads the totals of the preceding tiles from the tree. Global memory has a long latency under
  /// load, so different warps read the levels at the same time.
  __device__ __forceinline__ void look_back() const {
    if (this_warp() >= work.warps) return;
#pragma unroll 1
    for (unsigned level = work.warps - 1 - this_warp(); level < tree().levels();
         level += work.warps) {
      Element const siblings = tree().siblings(level, work.lanes);
      if (this_lane() == 0) of_level(level) = siblings;
    }
  }

  __device__ __forceinline__ void finish(bool prefetch) const {
    Element before = reduction.identity();
#pragma unroll 1
    for (unsigned level = tree().levels(); level > 0; --level) {
      reduction.join(&before, &of_level(level - 1));
    }
    if (tile + 1 >= combining.partials && threadIdx.x == 0) {
      Element const all = reduction.joined(before, total());
      reduction.deliver_total(&all);
    }
    for_each_row([&](Row const& row, unsigned number) {
      row.finish(reduction.joined(before, of_row(number)), prefetch);
    });
  }

 private:
  static constexpr ScanLayout layout() { return {sizeof(Element)}; }

  [[nodiscard]] __device__ __forceinline__ ScanTree<Reduction> tree() const {
    return {reduction, combining, tile};
  }

  static __device__ __forceinline__ Element& of_level(unsigned level) {
    return shared_values<Element>(ScanLayout::scheduler_bytes)[level];
  }

  [[nodiscard]] __device__ __forceinline__ Element& total() const {
    return of_level(ScanLayout::most_levels + buffer);
  }

  [[nodiscard]] __device__ __forceinline__ Element* row_at(unsigned number) const {
    return &of_level(ScanLayout::header_values) +
           (buffer * combining.rows + number) * layout().row_values(work.lanes, work.steps);
  }

  /// First the row's total, and after `publish` its prefix within the tile.
  [[nodiscard]] __device__ __forceinline__ Element& of_row(unsigned number) const {
    return row_at(number + 1)[-1];
  }

  template <class Function>
  __device__ __forceinline__ void for_each_row(Function const& function) const {
    if (this_warp() >= work.warps) return;
    unsigned const length = work.lanes * work.steps;
    std::uint64_t const first = std::uint64_t{tile} * work.chunk;
    unsigned const items =
        tile + 1 < combining.partials ? work.chunk : static_cast<unsigned>(work.items - first);
#pragma unroll 1
    for (unsigned number = this_warp(); number < combining.rows; number += work.warps) {
      unsigned const offset = min(number * length, items);
      function(Row{reduction, work, row_at(number), advance(begin, first + offset),
                   min(length, items - offset)},
               number);
    }
  }
};

template <class Index, class Reduction>
struct ScanLoop {
  Index begin;
  Reduction reduction;
  Combining combining;

  template <class Functor>
  __device__ __forceinline__ void run(Functor const& functor, WorkDistribution const& work) const {
    Reduction const bound = with_functor(reduction, functor);
    unsigned const tiles = combining.partials;
    if (tiles == 0) {  // The total is what `init` gives, with nothing joined to it.
      if (threadIdx.x != 0) return;
      auto const total = bound.identity();
      bound.deliver_total(&total);
      signal_completion(combining);
      return;
    }
    auto const tile = [&](unsigned number, unsigned buffer) {
      return ScanTile<Index, Reduction>{bound, combining, work, begin, number, buffer};
    };

    auto& scheduler = *reinterpret_cast<ScanTileScheduler*>(dynamic_shared());
    scheduler.begin(combining);
    unsigned earlier = tiles;
    for (unsigned buffer = 0;; buffer ^= 1) {
      __syncthreads();
      unsigned const later = scheduler.next();
      bool const prefetch = scheduler.prefetches();
      if (later < tiles) {
        scheduler.time_first_calls(
            [&] { tile(later, buffer).scan_rows(prefetch ? later - earlier : 0); });
      }
      if (earlier < tiles) tile(earlier, buffer ^ 1).look_back();
      __syncthreads();
      if (later < tiles) tile(later, buffer).publish();
      if (earlier < tiles) {
        scheduler.time_final_calls([&] { tile(earlier, buffer ^ 1).finish(prefetch); });
      }
      if (later >= tiles) break;
      // The next tile is claimed only now. Claimed earlier, it would lie idle while later tiles
      // waited for its total.
      scheduler.advance(combining);
      earlier = later;
    }

    if (!is_last_block(combining)) return;
    if (tiles > 1) clear_workspace();
    if (threadIdx.x == 0) signal_completion(combining);
  }

 private:
  __device__ __forceinline__ void clear_workspace() const {
    auto* const words = reinterpret_cast<std::uint64_t*>(combining.memory);
    for (std::uint64_t i = threadIdx.x; i < combining.bytes / sizeof(*words); i += blockDim.x) {
      words[i] = 0;
    }

    __syncthreads();
  }
};

}  // namespace berth::detail
