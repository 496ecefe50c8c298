// A scan in one pass. A block calls the functor for each item of a tile, to learn its value, scans
// the values in shared memory, and publishes their total. It does the same for its next tile, and
// only then makes the final calls of the first. By that time the tiles before have published too,
// so a block seldom waits, and memory stays busy.
//
// Blocks take tiles by ticket. So a tile waits only for tiles that a running block has taken, and
// the scan goes on however few blocks are resident.
#pragma once

#include <cstddef>
#include <cstdint>

#include <berth/backends/gpu/arrival.hpp>
#include <berth/backends/patterns/reduce/reduction.hpp>
#include <berth/backends/patterns/scan/gpu_pace.hpp>
#include <berth/backends/patterns/scan/gpu_row.hpp>
#include <berth/backends/patterns/scan/gpu_tree.hpp>

namespace berth::detail {

/// One block's work on one tile.
template <class Index, class Reduction>
struct ScanTile {
  using Element = typename Reduction::Element;
  using Row = ScanRow<Index, Reduction>;

  Reduction const& reduction;
  Combining const& combining;
  WorkDistribution const& walk;
  Index begin;  ///< Of the whole range.
  unsigned tile;
  unsigned buffer;  ///< 0 or 1.

  // The four steps. A barrier lies between each and the next.

  __device__ __forceinline__ void scan_rows() const {
    for_each_row([&](Row const& row, unsigned number) {
      row.collect();
      Element const total = row.scan();
      if (this_lane() == 0) of_row(number) = total;
    });
  }

  __device__ __forceinline__ void publish() const {
    if (this_warp() != 0) return;
    bool const has_row = this_lane() < combining.rows;
    auto const rows =
        scan_warp(reduction, has_row ? of_row(this_lane()) : reduction.identity(), walk.lanes);
    if (has_row) of_row(this_lane()) = rows.before;
    if (this_lane() == 0) total() = rows.total;
    if (tile + 1 < combining.partials) tree().publish(rows.total, walk.lanes);
  }

  /// A trip to memory takes long while the device is busy, so each level has a warp of its own.
  __device__ __forceinline__ void look_back() const {
    if (this_warp() >= walk.takers) return;
#pragma unroll 1
    for (unsigned level = walk.takers - 1 - this_warp(); level < tree().levels();
         level += walk.takers) {
      Element const siblings = tree().siblings(level, walk.lanes);
      if (this_lane() == 0) of_level(level) = siblings;
    }
  }

  __device__ __forceinline__ void finish() const {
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
      row.finish(reduction.joined(before, of_row(number)));
    });
  }

 private:
  static constexpr ScanLayout layout() { return {sizeof(Element)}; }

  [[nodiscard]] __device__ __forceinline__ ScanTree<Reduction> tree() const {
    return {reduction, combining, tile};
  }

  static __device__ __forceinline__ Element& of_level(unsigned level) {
    return shared_values<Element>(ScanLayout::pace_bytes)[level];
  }

  [[nodiscard]] __device__ __forceinline__ Element& total() const {
    return of_level(ScanLayout::most_levels + buffer);
  }

  [[nodiscard]] __device__ __forceinline__ Element* row_at(unsigned number) const {
    return &of_level(ScanLayout::header_values) +
           (buffer * combining.rows + number) * layout().row_values(walk.lanes, walk.steps);
  }

  /// First the row's total, and after `publish` its prefix within the tile.
  [[nodiscard]] __device__ __forceinline__ Element& of_row(unsigned number) const {
    return row_at(number + 1)[-1];
  }

  template <class Function>
  __device__ __forceinline__ void for_each_row(Function const& function) const {
    if (this_warp() >= walk.takers) return;
    unsigned const length = walk.lanes * walk.steps;
    std::uint64_t const first = std::uint64_t{tile} * walk.span;
    unsigned const items =
        tile + 1 < combining.partials ? walk.span : static_cast<unsigned>(walk.items - first);
#pragma unroll 1
    for (unsigned number = this_warp(); number < combining.rows; number += walk.takers) {
      unsigned const offset = min(number * length, items);
      function(Row{reduction, walk, row_at(number), advance(begin, first + offset),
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
  __device__ __forceinline__ void run(Functor const& functor, WorkDistribution const& walk) const {
    Reduction const mine = with_functor(reduction, functor);
    unsigned const tiles = combining.partials;
    if (tiles == 0) {  // The total is what `init` gives, with nothing joined to it.
      if (threadIdx.x != 0) return;
      auto const total = mine.identity();
      mine.deliver_total(&total);
      leave_stamp(combining);
      return;
    }
    auto const tile = [&](unsigned number, unsigned buffer) {
      return ScanTile<Index, Reduction>{mine, combining, walk, begin, number, buffer};
    };

    auto& pace = *reinterpret_cast<ScanPace*>(dynamic_shared());
    pace.begin(combining);
    unsigned earlier = tiles;
    for (unsigned buffer = 0;; buffer ^= 1) {
      __syncthreads();
      unsigned const later = pace.next();
      if (later < tiles) pace.time_first_calls([&] { tile(later, buffer).scan_rows(); });
      if (earlier < tiles) tile(earlier, buffer ^ 1).look_back();
      __syncthreads();
      if (later < tiles) tile(later, buffer).publish();
      if (earlier < tiles) pace.time_final_calls([&] { tile(earlier, buffer ^ 1).finish(); });
      if (later >= tiles && later != ScanPace::finish_first) break;
      // No sooner: later tiles would wait for one that this block held without working on it.
      pace.advance(combining, later < tiles);
      earlier = later;
    }

    if (!arrives_last(combining)) return;
    if (tiles > 1) clear_workspace();
    if (threadIdx.x == 0) leave_stamp(combining);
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
