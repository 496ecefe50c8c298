// One warp's work on one row of a scan's tile.
#pragma once

#include <type_traits>

#include <berth/backends/gpu/collectives.hpp>
#include <berth/backends/gpu/work_distribution.hpp>
#include <berth/policies/interval.hpp>

namespace berth::detail {

/// The functor is called with consecutive items in consecutive lanes, so that its accesses coalesce
/// (a striped arrangement). For the scan between the two calls, each lane takes a run of
/// consecutive values from shared memory, and joins them serially (a blocked arrangement).
///
/// A final call that reads its input again cannot start that load before the previous item's store,
/// since the two might overlap. Berth does not know the input's address, so it prefetches by
/// calling the functor once more for a few items.
template <class Index, class Reduction>
struct ScanRow {
  using Element = typename Reduction::Element;

  Reduction const& reduction;
  WorkDistribution const& work;
  Element* values;  ///< In shared memory.
  Index begin;
  unsigned count;

  /// Asks the functor for the value of each item. Unless `tiles_back` is 0, it first reads some
  /// items of the same row so many tiles earlier, whose input would else leave the L2 cache before
  /// their final calls. With few items a lane, that would be a large part of all calls.
  __device__ __forceinline__ void collect(unsigned tiles_back) const {
    if (sizeof(Element) <= 32 && tiles_back > 0 && work.steps > 1 && work.lanes == Warp::size) {
      unsigned const item = this_lane() * work.steps;
      prefetch(advance(begin, item - std::uint64_t{tiles_back} * work.chunk));
    }
    for_items_of_lane([&](auto size, unsigned item) {
      Element found[size()];
#pragma unroll
      for (unsigned i = 0; i < size(); ++i) {
        reduction.init(found + i);
        reduction.scan(found + i, index(item, i), false);
      }
      // Without this barrier, the compiler may save registers by waiting for each load before it
      // starts the next.
      if (size() > 1) Warp::synchronize();
#pragma unroll
      for (unsigned i = 0; i < size(); ++i) values[slot(item) + i * slot(Warp::size)] = found[i];
    });
    Warp::synchronize();
  }

  /// Replaces each value by its exclusive prefix within the row. Returns the row's total.
  [[nodiscard]] __device__ __forceinline__ Element scan() const {
    Element run = reduction.identity();
    for_run_of_lane([&](auto size, Element const* first) {
#pragma unroll
      for (unsigned i = 0; i < size(); ++i) reduction.join(&run, first + i);
    });
    auto prefix = scan_warp(reduction, run, work.lanes);
    for_run_of_lane([&](auto size, Element* first) {
      Element found[size()];
#pragma unroll
      for (unsigned i = 0; i < size(); ++i) found[i] = first[i];
#pragma unroll
      for (unsigned i = 0; i < size(); ++i) {
        first[i] = prefix.before;
        reduction.join(&prefix.before, found + i);
      }
    });
    return prefix.total;
  }

  /// Makes the final calls. `before` is the total of all items before the row. With
  /// `prefetches`, one call that has the lanes 32 bytes apart brings a batch's input to the L1
  /// cache.
  __device__ __forceinline__ void finish(Element const& before, bool prefetches) const {
    for_items_of_lane([&](auto size, unsigned item) {
      if (size() > 1 && prefetches) {
        prefetch(index(item + this_lane() * (batch - 1), 0));
        Warp::synchronize();  // Another lane makes that item's final call.
      }
      Element prefixes[size()];
#pragma unroll
      for (unsigned i = 0; i < size(); ++i) {
        prefixes[i] = reduction.joined(before, values[slot(item) + i * slot(Warp::size)]);
      }
#pragma unroll
      for (unsigned i = 0; i < size(); ++i) reduction.scan(prefixes + i, index(item, i), true);
    });
  }

 private:
  static constexpr unsigned batch = ScanLayout{sizeof(Element)}.batch();

  template <unsigned N>
  using Size = std::integral_constant<unsigned, N>;

  static __device__ constexpr unsigned slot(unsigned item) {
    return ScanLayout{sizeof(Element)}.slot(item);
  }

  /// All lanes of a whole warp call the functor for the sake of its loads. The compiler would drop
  /// a call whose value is not used, so the values are shuffled, and one is stored in a gap of the
  /// row.
  __device__ __forceinline__ void prefetch(Index item) const {
    Element unused = reduction.identity();
    reduction.scan(&unused, item, false);
    unused = Warp::from_lane(unused, 0);
    if (this_lane() == 0) values[slot(Warp::size) - 1] = unused;
  }

  /// The index of the item `warps_on` warp widths after `item`. The outer addition cannot overflow,
  /// which lets the compiler fold it into an address.
  [[nodiscard]] __device__ __forceinline__ Index index(unsigned item, unsigned warps_on) const {
    return static_cast<Index>(advance(begin, item) + static_cast<Index>(warps_on * Warp::size));
  }

  /// Calls `step(size, item)` for `size` items at a time, a warp's width apart. All lanes
  /// call it together, unless the size is 1.
  template <class Step>
  __device__ __forceinline__ void for_items_of_lane(Step const& step) const {
    unsigned item = this_lane();
    if (batch > 1 && work.lanes == Warp::size) {
#pragma unroll 1
      for (unsigned left = count / (batch * Warp::size); left > 0;
           --left, item += batch * Warp::size) {
        step(Size<batch>{}, item);
      }
    }
#pragma unroll 1
    for (; item < count; item += work.lanes) step(Size<1>{}, item);
  }

  /// Calls `step(size, first)` for `size` consecutive values at a time.
  template <class Step>
  __device__ __forceinline__ void for_run_of_lane(Step const& step) const {
    unsigned item = this_lane() * work.steps;
    unsigned const last = min(item + work.steps, count);
    if (batch > 1 && work.steps % batch == 0) {
#pragma unroll 1
      for (; item + batch <= last; item += batch) step(Size<batch>{}, values + slot(item));
    }
#pragma unroll 1
    for (; item < last; ++item) step(Size<1>{}, values + slot(item));
  }
};

}  // namespace berth::detail
