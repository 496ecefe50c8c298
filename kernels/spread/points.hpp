// Takes in the user's coordinates: surveys them, sorts them by tile, and bins them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

#include <berth/kernels/reserve.hpp>
#include <berth/kernels/spread/bucket_sort.hpp>
#include <berth/kernels/spread/coordinates.hpp>
#include <berth/kernels/spread/keys.hpp>
#include <berth/kernels/spread/segments.hpp>
#include <berth/kernels/spread/sources.hpp>
#include <berth/kernels/spread/strays.hpp>

namespace berth::detail::spread {

/// The points of a plan: a sorted copy, or for those that are read in place, only their order. Its
/// memory is reused as long as it is at most twice what they need.
template <class Space, class Real>
class PointStore {
 public:
  explicit PointStore(Space const& space)
      : space_(space),
        counts_(space, Survey::counters, Uninitialized{}),
        columns_(space, 0),
        sort_storage_(space, 0),
        tables_(space, 0),
        bucket_sort_(space),
        segments_(space) {}

  /// Without a copy, it has only the size and perhaps an order.
  [[nodiscard]] PointList<Real> const& list() const { return list_; }
  [[nodiscard]] Bins const& bins() const { return bins_; }
  [[nodiscard]] SegmentList<Space> const& segments() const { return segments_; }
  [[nodiscard]] std::int64_t sorts() const { return sorts_; }
  [[nodiscard]] std::size_t size_bytes() const {
    return counts_.size_bytes() + columns_.size_bytes() + sort_storage_.size_bytes() +
           tables_.size_bytes() + bucket_sort_.size_bytes() + segments_.size_bytes();
  }

  /// Fills in how the points of `problem` lie, or throws Error for a coordinate that is not finite.
  /// The points in the store stay as they are.
  template <class Source>
  void survey(Problem& problem, Source const& source, ThreadCount threads) {
    Survey const survey(problem);
    counts_.zero();
    run_pass(
        "berth::spread::survey", problem.points, threads,
        SurveyPoints<Real, Source>{problem.grid, source, survey, counts_.data(), problem.moving()});
    survey.conclude(counts_.to_host(), problem);
  }

  /// The share of the points, as many as were sorted, that have left their tile's box. It drops the
  /// order if the user's own is as good. It throws Error as `survey` does.
  template <class Source>
  double count_strays(Shape const& shape, Source const& source, ThreadCount threads) {
    constexpr int sample_bits = 12;
    StrayCounts counts;
    UnrolledPass<CountStrays<Real, Source>> const pass{{shape.grid,
                                                        shape.box,
                                                        bins_,
                                                        {source, list_.order, list_.size},
                                                        stride_bits_for(list_.size, sample_bits)},
                                                       list_.size};
    parallel_reduce("berth::spread::strays", over(pass.items(), threads), pass, counts);
    if (counts.not_finite > 0) fail_not_finite(std::numeric_limits<int>::max() - counts.not_finite);
    if (counts.as_they_lie <= counts.in_order) list_.order = nullptr;
    return 1.0 * std::min(counts.in_order, counts.as_they_lie) / std::max(counts.samples, 1);
  }

  /// Sorts a copy of the points.
  template <class Source>
  void copy(Problem const& problem, Shape const& shape, Source const& source, ThreadCount threads) {
    // One allocation is cut into columns of a word for each point. The radix sort's two arrays of
    // keys and indices take two columns at each end. It leaves its result in either, and the
    // positions then overwrite the columns next to that one.
    GridLayout const& grid = shape.grid;
    constexpr int words = sizeof(Real) / 4;
    std::int64_t const column = start(shape, source.size);
    int const others = std::max(grid.dimensions * words, 2);
    buffers::reserve(columns_, column * (2 + others));
    auto const pairs_at = [&](std::int64_t index) {
      std::uint32_t* const keys = columns_.data() + index * column;
      return radix_sort::Pairs<std::uint32_t>{keys, reinterpret_cast<int*>(keys + column)};
    };
    auto const list_around = [&](radix_sort::Pairs<std::uint32_t> sorted) {
      PointColumns<Real> columns{sorted.keys, sorted.indices, {}};
      auto* const positions =
          reinterpret_cast<Position<Real>*>(pairs_at(sorted.keys == columns_.data() ? 2 : 0).keys);
      list_.keys = sorted.keys;
      list_.order = sorted.indices;
      for (int d = 0; d < grid.dimensions; ++d) {
        list_.positions[d] = columns.positions[d] = positions + d * column;
      }
      return columns;
    };
    if constexpr (Space::is_gpu && is_stored<Source>) {
      if (bucket_sort_.run(problem, shape, source, list_around(pairs_at(0)))) {
        ++sorts_;
        buffers::reserve(sort_storage_, 0);
        buffers::reserve(tables_, 0);
        return;
      }
    }
    auto const columns = list_around(sort(shape, source, pairs_at(0), pairs_at(others), threads));
    for (int d = 0; d < grid.dimensions; ++d) {
      run_pass("berth::spread::positions", source.size, threads,
               AssignPositions<Real, Source>{grid.axes[d], source, d, list_.order,
                                             columns.positions[d]});
    }
    if constexpr (Space::is_gpu) {
      if (shape.coloured) segments_.cut(problem, shape, list_.keys, bins_.starts);
    }
  }

  /// Sorts only the points' indices, or for Atomic nothing.
  template <class Source>
  void order(Shape const& shape, Source const& source, ThreadCount threads) {
    if (shape.method == SpreadMethod::Atomic) {
      start(shape, source.size);
      buffers::reserve(columns_, 0);
      buffers::reserve(sort_storage_, 0);
      buffers::reserve(tables_, 0);
    } else if (shape.grid.tiles() <= 1 << 16) {
      order_by<std::uint16_t>(shape, source, threads);
    } else {
      order_by<std::uint32_t>(shape, source, threads);
    }
  }

 private:
  [[nodiscard]] auto over(int size, ThreadCount threads) const {
    return prefer(RangePolicy(space_, 0, size), threads);
  }

  template <class Pass>
  void run_pass(std::string_view label, int points, ThreadCount threads, Pass const& pass) const {
    UnrolledPass<Pass> const functor{pass, points};
    parallel_for(label, over(functor.items(), threads), functor);
  }

  /// Forgets the earlier points, and returns the words in a column for so many.
  std::int64_t start(Shape const& shape, int size) {
    if (!shape.coloured) segments_.clear();
    list_ = PointList<Real>{.size = size};
    bins_ = {};
    return extend::round_up<std::int64_t>(size, 64);
  }

  template <class Key, class Source>
  void order_by(Shape const& shape, Source const& source, ThreadCount threads) {
    std::int64_t const column = start(shape, source.size);
    buffers::reserve(columns_, column * (2 + int{sizeof(Key)} / 2));
    auto* const indices = reinterpret_cast<int*>(columns_.data());
    auto* const keys = reinterpret_cast<Key*>(indices + 2 * column);
    sort<Key>(shape, source, {keys, indices}, {keys + column, indices + column}, threads);
  }

  /// Sets the order and the bins, and returns the arrays that hold the result.
  template <class Key, class Source>
  radix_sort::Pairs<Key> sort(Shape const& shape, Source const& source,
                              radix_sort::Pairs<Key> items, radix_sort::Pairs<Key> spare,
                              ThreadCount threads) {
    GridLayout const& grid = shape.grid;
    auto const largest = static_cast<std::uint64_t>(grid.keys() - 1);
    radix_sort::Sorting<Key> sorting{items, spare, static_cast<std::size_t>(source.size),
                                     static_cast<int>(std::bit_width(largest))};
    run_pass("berth::spread::keys", source.size, threads,
             AssignKeys<Real, Source, Key>{grid, source, items});
    if (shape.method != SpreadMethod::Atomic) {
      radix_sort::sort_by_key(space_, sorting, sort_storage_, threads);
      ++sorts_;
    } else {
      buffers::reserve(sort_storage_, 0);
    }
    list_.order = sorting.items.indices;
    if (shape.binned) {
      bin(shape, sorting.items.keys, threads);
    } else {
      buffers::reserve(tables_, 0);
    }
    return sorting.items;
  }

  template <class Key>
  void bin(Shape const& shape, Key const* keys, ThreadCount threads) {
    auto const tiles = static_cast<int>(shape.grid.tiles());
    buffers::reserve(tables_, 2 * (std::int64_t{tiles} + 1));
    int* const starts = tables_.data();
    int* const extras = starts + tiles + 1;
    auto const all = over(tiles + 1, threads);
    parallel_for("berth::spread::starts", all,
                 FindStarts<Key>{keys, list_.size, shape.grid.planes, starts});
    int total = 0;
    if (shape.by_pieces()) {
      parallel_for("berth::spread::extras", all,
                   CountExtras{shape.grid, starts, extras, shape.chunk,
                               shape.method == SpreadMethod::BlockGather});
      parallel_scan("berth::spread::extras", all, SumCounts{extras}, total);
    }
    bins_ = {starts, extras, tiles, total};
  }

  Space space_;
  Buffer<int, Space> counts_;
  Buffer<std::uint32_t, Space> columns_;
  Buffer<std::byte, Space> sort_storage_;
  Buffer<int, Space> tables_;
  BucketSort<Space, Real> bucket_sort_;
  SegmentList<Space> segments_;
  PointList<Real> list_;
  Bins bins_;
  std::int64_t sorts_ = 0;
};

}  // namespace berth::detail::spread
