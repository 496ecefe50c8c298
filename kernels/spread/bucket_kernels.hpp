// The three kernels of the bucket sort; see bucket_sort.hpp.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/kernels/spread/buckets.hpp>
#include <berth/kernels/spread/keys.hpp>
#include <berth/kernels/spread/team_sort.hpp>

namespace berth::detail::spread {

/// The arrays of a PointList while it is made. Between the two moves, `positions` has coordinates.
template <class Real>
struct PointColumns {
  std::uint32_t* keys;
  int* order;
  PerAxis<Position<Real>*> positions;
};

template <class Real, class Source>
struct CountKeys {
  GridLayout grid;
  Source source;
  KeyBins bins;

  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<Real> load(int point) const {
    return source.of(point);
  }

  BERTH_INLINE_FUNCTION void use(int /*point*/, PerAxis<Real> const& coordinates,
                                 berth::Scatter<int> const& counts) const {
    counts.add(key_of<Source::dimensions>(grid, coordinates) >> bins.key_bits, 1);
  }
};

/// Each team appends a chunk of the user's points to their buckets.
template <class Real, class Source>
struct FillBuckets {
  GridLayout grid;
  Source source;
  PointColumns<Real> columns;
  int* ends;  ///< Of each bucket's points so far.
  int buckets;
  extend::Divider by_keys;
  int chunk;

  /// In scratch memory: two for each bucket, and one for each point.
  [[nodiscard]] BERTH_INLINE_FUNCTION int words() const {
    return extend::round_up(2 * buckets + chunk, 4);
  }

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    Chunk const own = Chunk::number(member.league_rank(), chunk, source.size);
    TeamSort sort(member, own.last - own.first, words());
    // From a point's place in the team's order to that in the columns.
    int* const shifts = scratch_at<int>(member, 0) + buckets;
    // Once the points are ranked, the targets of the places overwrite the keys.
    auto* const keys = reinterpret_cast<std::uint32_t*>(shifts + buckets);
    int* const targets = shifts + buckets;
    auto const bucket_of = [&](std::uint32_t key) {
      by_keys.divide(key);
      return key;
    };
    find_keys(member, own, keys);
    sort.rank([&](int point) { return keys[point]; }, buckets, bucket_of,
              [&](int bucket, int first, int count) {
                if (count > 0) shifts[bucket] = atomic_fetch_add(ends + bucket, count) - first;
              });
    sort.unstage<std::uint32_t>([&](int place, std::uint32_t key) {
      targets[place] = shifts[bucket_of(key)] + place;
      columns.keys[targets[place]] = key;
    });
    sort.stage([&](int point) { return own.first + point; });
    sort.unstage<int>([&](int place, int index) { columns.order[targets[place]] = index; });
    BERTH_NO_UNROLL
    for (int d = 0; d < Source::dimensions; ++d) {
      auto* const column = reinterpret_cast<Real*>(columns.positions[d]);
      sort.stage([&](int point) { return source.along(d, own.first + point); });
      sort.unstage<Real>([&](int place, Real coordinate) { column[targets[place]] = coordinate; });
    }
  }

 private:
  /// It reads several points before it uses any, so that it waits for memory less often.
  BERTH_INLINE_FUNCTION void find_keys(TeamMember const& member, Chunk own,
                                       std::uint32_t* keys) const {
    constexpr int at_once = 4;
    constexpr int members = TeamSort::members;
    int const points = own.last - own.first;
    BERTH_NO_UNROLL
    for (int first = member.team_rank(); first < points; first += at_once * members) {
      FixedArray<PerAxis<Real>, at_once> read;
      BERTH_UNROLL
      for (int i = 0; i < at_once; ++i) {
        read[i] = source.of(own.first + std::min(first + i * members, points - 1));
      }
      BERTH_UNROLL
      for (int i = 0; i < at_once; ++i) {
        int const point = first + i * members;
        if (point < points) keys[point] = key_of<Source::dimensions>(grid, read[i]);
      }
    }
  }
};

/// Each team sorts one bucket where it lies.
template <class Real>
struct SortBuckets {
  GridLayout grid;
  PointColumns<Real> columns;
  int const* ends;
  int keys;  ///< Of a bucket.

  [[nodiscard]] BERTH_INLINE_FUNCTION int words() const { return extend::round_up(keys, 4); }

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    int const bucket = member.league_rank();
    int const first = bucket > 0 ? ends[bucket - 1] : 0;
    if (first == ends[bucket]) return;
    TeamSort sort(member, ends[bucket] - first, words());
    auto const least = static_cast<std::uint32_t>(bucket * keys);
    sort.rank([&](int point) { return columns.keys[first + point]; }, keys,
              [&](std::uint32_t key) { return key - least; }, [](int, int, int) {});
    sort.unstage<std::uint32_t>(
        [&](int place, std::uint32_t key) { columns.keys[first + place] = key; });
    sort.stage([&](int point) { return columns.order[first + point]; });
    sort.unstage<int>([&](int place, int index) { columns.order[first + place] = index; });
    BERTH_NO_UNROLL
    for (int d = 0; d < grid.dimensions; ++d) {
      Position<Real>* const column = columns.positions[d] + first;
      sort.stage([&](int point) { return reinterpret_cast<Real const*>(column)[point]; });
      sort.unstage<Real>([&](int place, Real coordinate) {
        column[place] = position_of(grid.axes[d], coordinate);
      });
    }
  }
};

}  // namespace berth::detail::spread
