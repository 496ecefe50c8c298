// Builds the cell list: counts the points of each slot, sums the counts, and places the points.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include <berth/kernels/neighbors/cell_list/layout.hpp>
#include <berth/kernels/neighbors/storage.hpp>

namespace berth::detail::neighbors {

/// Gives each point its rank among the points of its slot.
template <class Real>
struct RankPoints {
  Primitives<Real> primitives;
  CellGrid<Real> grid;
  int* counts;
  radix_sort::Pairs<std::uint32_t> slots_and_ranks;

  BERTH_FUNCTION void operator()(int i) const {
    int const slot = grid.slot_of(primitives.position(i));
    slots_and_ranks.keys[i] = static_cast<std::uint32_t>(slot);
    slots_and_ranks.indices[i] = atomic_fetch_add(counts + slot, 1);
  }
};

template <class Real>
struct AssignSlots {
  Primitives<Real> primitives;
  CellGrid<Real> grid;
  radix_sort::Pairs<std::uint32_t> pairs;

  BERTH_FUNCTION void operator()(int i) const {
    pairs.keys[i] = static_cast<std::uint32_t>(grid.slot_of(primitives.position(i)));
    pairs.indices[i] = i;
  }
};

/// For points that are sorted by slot. The first of a slot subtracts its place, and the last adds
/// the place after it, so that a crowded slot causes no contention.
template <class Real>
struct StoreAndCount {
  StorePoints<Real> store;
  std::uint32_t const* slots;
  int* counts;

  BERTH_FUNCTION void operator()(int i) const {
    std::uint32_t const slot = slots[i];
    bool const first = i == 0 || slots[i - 1] != slot;
    bool const last = i + 1 == store.primitives.size || slots[i + 1] != slot;
    if (first || last) atomic_add(counts + slot, (last ? i + 1 : 0) - (first ? i : 0));
    store(i);
  }
};

/// It leaves the counts at 0 for the next build, which spares that a launch.
struct SumAndClearCounts {
  int* counts;
  int* starts;

  BERTH_FUNCTION void operator()(int i, int& sum, bool final) const {
    int const count = counts[i];
    if (final) {
      starts[i] = sum;
      counts[i] = 0;
    }
    sum += count;
  }
};

template <class Real>
struct PlacePoints {
  Primitives<Real> primitives;
  int const* starts;
  std::uint32_t const* slots;
  int const* ranks;
  StoredPoint<Real>* points;

  BERTH_FUNCTION void operator()(int i) const {
    points[starts[slots[i]] + ranks[i]] = primitives.stored(i);
  }
};

template <class Real>
struct FitChunks {
  StoredPoint<Real> const* points;
  int size;
  Bounds<Real>* chunks;

  BERTH_FUNCTION void operator()(int chunk) const {
    Bounds<Real> box;
    for (int i = chunk * chunk_size; i < size && i / chunk_size == chunk; ++i)
      box.include(StoredPoint<Real>(points[i]).point);
    chunks[chunk] = box;
  }
};

/// For the groups that are full.
template <class Real>
struct FitGroups {
  Bounds<Real> const* chunks;
  Bounds<Real>* groups;

  BERTH_FUNCTION void operator()(int group) const {
    constexpr int members = group_size / chunk_size;
    Bounds<Real> box;
    for (int nth = 0; nth < members; ++nth) box.include(chunks[group * members + nth]);
    groups[group] = box;
  }
};

template <class Space, class Real>
class CellList {
 public:
  explicit CellList(Space const& space) : counts_(space, 0), starts_(space, 0), chunks_(space, 0) {}

  /// Sorts at least one point into `points`. Those of a slot are in no fixed order, unless the
  /// steps are to be deterministic.
  void build(Steps<Space> const& steps, Primitives<Real> const& primitives,
             CellLayout<Real> const& layout, Workspace<Space>& workspace,
             StoredPoint<Real>* points) {
    int const size = primitives.size;
    CellGrid<Real> const& grid = layout.grid;
    int const chunks = extend::divide_up(size, chunk_size);
    buffers::grow(chunks_, chunks + size / group_size);
    buffers::grow(starts_, max_slots(size) + 1);
    Sorting sorting = workspace.prepare(
        size, static_cast<int>(std::bit_width(static_cast<unsigned>(grid.slots()))));
    // The first build of a size sorts anyway, so that no later one has to allocate for a sort.
    bool const sorts =
        steps.request.deterministic ||
        (outgrows_cache(size) && (!layout.crowding.presorted || size > most_sorted_));
    if (sorts) most_sorted_ = std::max(most_sorted_, size);

    if (!std::exchange(counts_are_zero_, false) || counts_.size() < starts_.size()) {
      buffers::grow(counts_, starts_.size());
      counts_.zero();
    }
    if (sorts) {
      parallel_for("berth::cell_list::slots", steps.over(size),
                   AssignSlots<Real>{primitives, grid, sorting.items});
      workspace.sort(steps, sorting);
      parallel_for(
          "berth::cell_list::store", steps.over(size),
          StoreAndCount<Real>{
              {primitives, sorting.items.indices, points}, sorting.items.keys, counts_.data()});
    } else {
      parallel_for("berth::cell_list::rank", steps.over(size),
                   RankPoints<Real>{primitives, grid, counts_.data(), sorting.items});
    }
    parallel_scan("berth::cell_list::sum", steps.over(grid.slots() + 1),
                  SumAndClearCounts{counts_.data(), starts_.data()});
    counts_are_zero_ = true;
    if (!sorts) {
      parallel_for("berth::cell_list::place", steps.over(size),
                   PlacePoints<Real>{primitives, starts_.data(), sorting.items.keys,
                                     sorting.items.indices, points});
    }
    Bounds<Real>* const groups = chunks_.data() + chunks;
    table_ = {grid, starts_.data(), chunks_.data(), groups};
    if (!layout.crowding.has_heap) return;
    parallel_for("berth::cell_list::chunks", steps.over(chunks),
                 FitChunks<Real>{points, size, chunks_.data()});
    parallel_for("berth::cell_list::groups", steps.over(size / group_size),
                 FitGroups<Real>{chunks_.data(), groups});
    table_.longest_plain_run = 2 * chunk_size;
  }

  /// After `build`.
  [[nodiscard]] CellTable<Real> table() const { return table_; }
  [[nodiscard]] std::size_t size_bytes() const {
    return counts_.size_bytes() + starts_.size_bytes() + chunks_.size_bytes();
  }

 private:
  /// Beyond its cache, a GPU writes to scattered places so slowly that a radix sort is quicker.
  static bool outgrows_cache(int size) {
    constexpr std::size_t cache_bytes = 32 << 20;
    return Space::is_gpu &&
           static_cast<std::size_t>(size) * sizeof(StoredPoint<Real>) > cache_bytes;
  }

  int most_sorted_ = 0;
  CellTable<Real> table_;
  bool counts_are_zero_ = false;
  Buffer<int, Space> counts_;
  Buffer<int, Space> starts_;
  Buffer<Bounds<Real>, Space> chunks_;  ///< And after them, the groups.
};

}  // namespace berth::detail::neighbors
