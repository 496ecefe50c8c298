// Sorts points along a Morton curve, at any mix of scales, without making the host wait.
//
// A radix sort orders them by keys of at most 32 bits. Then each long run of equal keys is sorted
// by the exact Morton order. The keys are Morton codes, unless too many points would share one.
// In that case they number the gaps between splitters from a sorted sample, as in a sample sort.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <berth/kernels/neighbors/bvh/morton.hpp>
#include <berth/kernels/neighbors/storage.hpp>

namespace berth::detail::neighbors {

/// The stored points from `begin` up to, but without, `end`.
struct Run {
  int begin;
  int end;
};

/// A list that kernels fill and read. The host never learns its length.
struct RunList {
  Run* runs;
  int* count;
};

/// The first number from `low` up to `high` for which `is_before` is false; else `high`.
template <class IsBefore>
BERTH_INLINE_FUNCTION int partition_point(int low, int high, IsBefore const& is_before) {
  while (low < high) {
    int const middle = low + (high - low) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Lists the splitters as the one run to be sorted.
template <class Real>
struct DrawSplitters {
  Primitives<Real> primitives;
  StoredPoint<Real>* splitters;
  int count;
  RunList unsorted;

  BERTH_FUNCTION void operator()(int i) const {
    splitters[i] = primitives.stored(primitives.sampled(i, count));
    if (i > 0) return;
    unsorted.runs[0] = {0, count};
    *unsorted.count = 1;
  }
};

/// It also empties the list of runs.
template <class Real>
struct AssignKeys {
  Primitives<Real> primitives;
  MortonFrame<Real> frame;
  StoredPoint<Real> const* splitters;
  int splitter_count;  ///< With 0, the keys are the frame's codes.
  radix_sort::Pairs<std::uint32_t> pairs;
  int* run_count;

  BERTH_FUNCTION void operator()(int i) const {
    StoredPoint<Real> const point = primitives.stored(i);
    auto const is_before = [&](int nth) { return precedes(splitters[nth], point); };
    pairs.keys[i] = splitter_count == 0
                        ? frame.code(point.point)
                        : static_cast<std::uint32_t>(partition_point(0, splitter_count, is_before));
    pairs.indices[i] = i;
    if (i == 0) *run_count = 0;
  }
};

/// Stores the points, and lists the runs of more than `longest_unsorted` equal keys.
template <class Real>
struct StoreAndFindTies {
  StorePoints<Real> store;
  std::uint32_t const* keys;
  int longest_unsorted;
  RunList ties;

  BERTH_FUNCTION void operator()(int i) const {
    store(i);
    int const size = store.primitives.size;
    std::uint32_t const key = keys[i];
    if (size - i <= longest_unsorted || keys[i + longest_unsorted] != key) return;
    if (i > 0 && keys[i - 1] == key) return;
    int const end =
        partition_point(i + longest_unsorted, size, [&](int j) { return keys[j] == key; });
    ties.runs[atomic_fetch_add(ties.count, 1)] = {i, end};
  }
};

/// Sorts each run by the exact Morton order. A team takes a run at a time on a GPU, and a thread
/// on the host. No library sorts segments of any length by a comparison, on both vendors' GPUs.
template <class Real>
struct SortRuns {
  static constexpr int team_size = 512;
  static constexpr int scratch_bytes = 40 * 1024;

  StoredPoint<Real>* points;
  RunList list;
  int workers;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    auto* const scratch =
        static_cast<StoredPoint<Real>*>(member.team_shmem().get_shmem(scratch_bytes));
    for (int nth = member.league_rank(); nth < *list.count; nth += workers) {
      StoredPoint<Real>* const run = points + list.runs[nth].begin;
      auto const size = static_cast<unsigned>(list.runs[nth].end - list.runs[nth].begin);
      bool const fits = size <= scratch_bytes / sizeof(StoredPoint<Real>);
      if (fits) copy(member, run, size, scratch);
      bitonic_sort(member, fits ? scratch : run, size);
      if (fits) copy(member, scratch, size, run);
    }
  }

  static BERTH_INLINE_FUNCTION void copy(TeamMember const& member, StoredPoint<Real> const* from,
                                         unsigned size, StoredPoint<Real>* to) {
    for (auto i = static_cast<unsigned>(member.team_rank()); i < size; i += team_size)
      to[i] = from[i];
    member.team_barrier();
  }

  /// Every exchange moves the lesser point down, so the size need not be a power of two.
  static BERTH_INLINE_FUNCTION void bitonic_sort(TeamMember const& member, StoredPoint<Real>* run,
                                                 unsigned size) {
    for (unsigned sorted = 1; sorted < size; sorted *= 2) {
      for (unsigned step = sorted; step > 0; step /= 2) {
        for (auto pair = static_cast<unsigned>(member.team_rank());; pair += team_size) {
          unsigned const low = 2 * pair - (pair & (step - 1));
          if (low >= size) break;
          unsigned const high = step == sorted ? low ^ (2 * step - 1) : low + step;
          if (high >= size) continue;
          StoredPoint<Real> const first = run[low];
          StoredPoint<Real> const second = run[high];
          if (!precedes(second, first)) continue;
          run[low] = second;
          run[high] = first;
        }
        member.team_barrier();
      }
    }
  }

  template <class Space>
  static void launch(Steps<Space> const& steps, StoredPoint<Real>* points, RunList list,
                     int most_runs) {
    constexpr char const* label = "berth::bvh::sort_ties";
    if constexpr (Space::is_gpu) {
      int const teams = std::min(most_runs, 4 * steps.space.facts().multiprocessors);
      parallel_for(
          label,
          TeamPolicy(steps.space, teams, team_size).set_scratch_size(0, PerTeam(scratch_bytes)),
          SortRuns{points, list, teams});
    } else {
      parallel_for(label, steps.over(*list.count), [=](int nth) {
        std::sort(points + list.runs[nth].begin, points + list.runs[nth].end,
                  [](auto const& a, auto const& b) { return precedes(a, b); });
      });
    }
  }
};

struct CurveOrder {
  /// The points' Morton codes; or null if all points are in the exact order.
  std::uint32_t const* codes;
  /// Two arrays as long as the points, which the sort no longer needs.
  int* spare[2];
};

/// Sorts at least one point into `points`. Up to `longest_unsorted` points with the same code may
/// stay in any order. `run_count` is working memory.
template <class Space, class Real>
CurveOrder sort_along_curve(Steps<Space> const& steps, Primitives<Real> const& primitives,
                            Sample<Real> const& sample, int longest_unsorted,
                            Workspace<Space>& workspace, int* run_count,
                            StoredPoint<Real>* points) {
  int const size = primitives.size;
  MortonFrame<Real> const frame = frame_around(sample);
  int const splitters = has_crowded_code(frame, sample) ? static_cast<int>(2 * std::sqrt(size)) : 0;
  Sorting sorting = workspace.prepare(
      size, splitters > 0 ? bit_width(static_cast<unsigned>(splitters)) : frame.bits);
  auto const run_list = [&] {
    return RunList{reinterpret_cast<Run*>(sorting.spare.keys), run_count};
  };

  if (splitters > 0) {
    parallel_for("berth::bvh::splitters", steps.over(splitters),
                 DrawSplitters<Real>{primitives, points, splitters, run_list()});
    SortRuns<Real>::launch(steps, points, run_list(), 1);
    longest_unsorted = 1;
  }
  parallel_for("berth::bvh::codes", steps.over(size),
               AssignKeys<Real>{primitives, frame, points, splitters, sorting.items, run_count});
  workspace.sort(steps, sorting);
  parallel_for("berth::bvh::store", steps.over(size),
               StoreAndFindTies<Real>{{primitives, sorting.items.indices, points},
                                      sorting.items.keys,
                                      longest_unsorted,
                                      run_list()});
  if (int const most_runs = size / (longest_unsorted + 1); most_runs > 0) {
    SortRuns<Real>::launch(steps, points, run_list(), most_runs);
  }
  return {splitters > 0 ? nullptr : sorting.items.keys,
          {sorting.items.indices, sorting.spare.indices}};
}

}  // namespace berth::detail::neighbors
