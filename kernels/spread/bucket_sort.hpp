// A GPU's faster way to the sorted copy of many points that do not crowd.
//
// After a radix sort of the indices, each coordinate is a read in random order, and those reads
// take most of the time. Here the points themselves move, twice: into buckets of consecutive keys,
// and then within each bucket. Both times a team orders its points in scratch memory, so it reads
// and writes in runs. The order of points with equal keys is left to chance.
#pragma once

#include <algorithm>
#include <vector>

#include <berth/kernels/reserve.hpp>
#include <berth/kernels/spread/bucket_kernels.hpp>

namespace berth::detail::spread {

template <class Space, class Real>
class BucketSort {
 public:
  explicit BucketSort(Space const& space) : ends_(space, 0) {}

  [[nodiscard]] std::size_t size_bytes() const { return ends_.size_bytes(); }

  /// Returns false, and leaves the columns alone, if it does not suit the points. The source must
  /// give the same bits in every kernel, or a bucket would overflow.
  template <class Source>
  bool run(Problem const& problem, Shape const& shape, Source const& source,
           PointColumns<Real> const& columns) {
    using Filler = FillBuckets<Real, Source>;
    using Sorter = SortBuckets<Real>;
    GridLayout const& grid = shape.grid;
    int const capacity = most_points(Buckets::most_keys, real_bytes);
    if (!buckets_may_pay(problem, shape, capacity)) return false;
    // A debug build, or the device or kernel that a Recording poses as, may allow no such teams.
    if (most_chunk(KeyBins::most) <= 0 || !has_team(Filler{}) || !has_team(Sorter{})) return false;

    int const wave = problem.device.multiprocessors;
    std::vector<int> counts = count(grid, source);
    auto const buckets = cut_into_buckets(grid, counts, capacity, wave);
    if (!buckets) return false;
    ends_.copy_from(counts);

    // Equal chunks in whole waves, so that no multiprocessor works alone at the end.
    int const chunks =
        extend::round_up(extend::divide_up(source.size, most_chunk(buckets->count)), wave);
    int const chunk = extend::round_up(extend::divide_up(source.size, chunks), aligned_points);
    Filler const fill{grid,         source,         columns,
                      ends_.data(), buckets->count, extend::Divider(buckets->keys, true),
                      chunk};
    parallel_for("berth::spread::fill_buckets",
                 teams_for(fill, extend::divide_up(source.size, chunk), chunk), fill);
    Sorter const sort{grid, columns, ends_.data(), buckets->keys};
    parallel_for("berth::spread::sort_buckets", teams_for(sort, buckets->count, buckets->fullest),
                 sort);
    return true;
  }

 private:
  static constexpr int real_bytes = sizeof(Real);
  static constexpr int aligned_points = 32;

  /// The points in each of the KeyBins.
  template <class Source>
  std::vector<int> count(GridLayout const& grid, Source const& source) {
    buffers::reserve(ends_, KeyBins::most);
    ends_.zero();
    UnrolledPass<CountKeys<Real, Source>> const pass{{grid, source, KeyBins(grid)}, source.size};
    parallel_scatter("berth::spread::count_keys", RangePolicy(ends_.space(), 0, pass.items()), pass,
                     ends_);
    return ends_.to_host();
  }

  /// That a team can take, if its scratch memory also has so many words.
  [[nodiscard]] int most_points(int words, int point_bytes) const {
    int const room = (ends_.space().max_scratch() - 4 * extend::round_up(words, 4)) / point_bytes;
    return std::min(TeamSort::members * TeamSort::items, room / aligned_points * aligned_points);
  }

  [[nodiscard]] int most_chunk(int buckets) const {
    return most_points(2 * buckets, 4 + real_bytes);
  }

  /// Each team takes up to so many `points`.
  template <class Kernel>
  [[nodiscard]] auto teams_for(Kernel const& kernel, int teams, int points) const {
    TeamPolicy policy(ends_.space(), teams, TeamSort::members);
    policy.set_scratch_size(0, PerTeam(4 * kernel.words() + points * real_bytes));
#if defined(__CUDACC_DEBUG__)
    // With -G and -rdc=true, bounds would not link, since the kernels' callees exceed them.
    return policy;
#else
    return require(policy, LaunchBounds<TeamSort::members, 1>{});
#endif
  }

  template <class Kernel>
  [[nodiscard]] bool has_team(Kernel const& kernel) const {
    return teams_for(kernel, 1, 0).team_size_max(kernel, ParallelForTag{}) >= TeamSort::members;
  }

  Buffer<int, Space> ends_;
};

}  // namespace berth::detail::spread
