// Takes in the user's coordinates: surveys them, sorts them by tile, and bins them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <berth/kernels/reserve.hpp>
#include <berth/kernels/sort.hpp>
#include <berth/kernels/spread/sources.hpp>
#include <berth/kernels/spread/survey.hpp>

namespace berth::detail::spread {

/// Runs a pass over the points in which an item loads several before it uses any, so that it waits
/// for memory once. Neighbouring items take neighbouring points.
template <class Pass>
struct UnrolledPass {
  static constexpr int count = 4;
  static constexpr int lanes = 32;

  Pass pass;
  int points;

  [[nodiscard]] int items() const { return extend::divide_up(points, count * lanes) * lanes; }

  BERTH_FUNCTION void operator()(int item) const {
    int const first = item * count - item % lanes * (count - 1);
    FixedArray<decltype(pass.load(0)), count> loaded;
    BERTH_UNROLL
    for (int i = 0; i < count; ++i) loaded[i] = pass.load(std::min(first + i * lanes, points - 1));
    BERTH_UNROLL
    for (int i = 0; i < count; ++i) {
      if (first + i * lanes < points) pass.use(first + i * lanes, loaded[i]);
    }
  }
};

template <class Real>
struct AssignKeys {
  Coordinates<Real> user;
  radix_sort::Pairs<std::uint32_t> pairs;

  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<Real> load(int point) const { return user.of(point); }

  BERTH_INLINE_FUNCTION void use(int point, PerAxis<Real> const& coordinates) const {
    GridLayout const& grid = user.grid;
    std::uint32_t tile = 0;
    std::uint32_t plane = 0;
    BERTH_UNROLL
    for (int d = 2; d >= 0; --d) {
      if (d >= grid.dimensions) continue;
      auto along = static_cast<std::uint32_t>(grid.axes[d].locate(coordinates[d]).place);
      std::uint32_t const offset = grid.axes[d].by_tile.divide(along);
      tile = tile * static_cast<std::uint32_t>(grid.axes[d].tiles) + along;
      if (d == grid.dimensions - 1 && grid.planes > 1) plane = offset;
    }
    pairs.keys[point] = tile * static_cast<std::uint32_t>(grid.planes) + plane;
    pairs.indices[point] = point;
  }
};

/// One axis at a time, so that more of the coordinates that it picks from stay in the cache.
template <class Real>
struct AssignPositions {
  AxisLayout axis;
  Real const* coordinates;
  int const* order;
  Position<Real>* positions;

  [[nodiscard]] BERTH_INLINE_FUNCTION Real load(int point) const {
    return coordinates[order[point]];
  }

  BERTH_INLINE_FUNCTION void use(int point, Real coordinate) const {
    auto const [place, fraction] = axis.locate(coordinate);
    auto tile = static_cast<std::uint32_t>(place);
    positions[point] = {static_cast<int>(axis.by_tile.divide(tile)), fraction};
  }
};

/// The points of a plan. Its memory is reused as long as it is at most twice what they need.
template <class Space, class Real>
class PointStore {
 public:
  explicit PointStore(Space const& space)
      : space_(space),
        counts_(space, Survey::counters, Uninitialized{}),
        columns_(space, 0),
        sort_storage_(space, 0),
        tables_(space, 0) {}

  [[nodiscard]] PointList<Real> const& list() const { return list_; }
  [[nodiscard]] Bins const& bins() const { return bins_; }
  [[nodiscard]] std::size_t size_bytes() const {
    return counts_.size_bytes() + columns_.size_bytes() + sort_storage_.size_bytes() +
           tables_.size_bytes();
  }

  /// Fills in how the points of `problem` lie, or throws Error for a coordinate that is not finite.
  /// The points in the store stay as they are.
  void survey(Problem& problem, PerAxis<Real const*> const& axes, ThreadCount threads) {
    Survey const survey(problem);
    counts_.zero();
    run_pass("berth::spread::survey", problem.points, threads,
             SurveyPoints<Real>{{problem.grid, axes}, survey, counts_.data()});
    survey.conclude(counts_.to_host(), problem);
  }

  void sort(Shape const& shape, int size, PerAxis<Real const*> const& axes, ThreadCount threads) {
    // One allocation is cut into columns of a word for each point. The sort's two arrays of keys
    // and indices take two columns at each end. It leaves its result in either, and the positions
    // then overwrite the columns next to that one.
    GridLayout const& grid = shape.grid;
    constexpr int words = sizeof(Real) / 4;
    auto const column = extend::round_up<std::int64_t>(size, 64);
    int const others = std::max(grid.dimensions * words, 2);
    list_ = {};
    bins_ = {};
    buffers::reserve(columns_, column * (2 + others));
    auto const pairs_at = [&](std::int64_t index) {
      std::uint32_t* const keys = columns_.data() + index * column;
      return radix_sort::Pairs<std::uint32_t>{keys, reinterpret_cast<int*>(keys + column)};
    };
    auto const largest = static_cast<std::uint64_t>(grid.tiles() * grid.planes - 1);
    radix_sort::Sorting<std::uint32_t> sorting{pairs_at(0), pairs_at(others),
                                               static_cast<std::size_t>(size),
                                               static_cast<int>(std::bit_width(largest))};
    run_pass("berth::spread::keys", size, threads, AssignKeys<Real>{{grid, axes}, sorting.items});
    if (shape.method != SpreadMethod::Atomic) {
      radix_sort::sort_by_key(space_, sorting, sort_storage_, threads);
    } else {
      buffers::reserve(sort_storage_, 0);
    }

    auto* const positions = reinterpret_cast<Position<Real>*>(
        pairs_at(sorting.items.keys == columns_.data() ? 2 : 0).keys);
    list_ = PointList<Real>{sorting.items.keys, sorting.items.indices, {}, size};
    for (int d = 0; d < grid.dimensions; ++d) {
      list_.positions[d] = positions + d * column;
      run_pass("berth::spread::positions", size, threads,
               AssignPositions<Real>{grid.axes[d], axes[d], list_.order, positions + d * column});
    }
    if (shape.method == SpreadMethod::BlockGather) {
      bin(shape, threads);
    } else {
      buffers::reserve(tables_, 0);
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

  void bin(Shape const& shape, ThreadCount threads) {
    auto const tiles = static_cast<int>(shape.grid.tiles());
    buffers::reserve(tables_, 2 * (std::int64_t{tiles} + 1));
    int* const starts = tables_.data();
    int* const extras = starts + tiles + 1;
    auto const all = over(tiles + 1, threads);
    parallel_for("berth::spread::starts", all, FindStarts<Real>{list_, starts});
    parallel_for("berth::spread::extras", all,
                 CountExtras{shape.grid, starts, extras, shape.chunk});
    int total = 0;
    parallel_scan("berth::spread::extras", all, SumExtras{extras}, total);
    bins_ = {starts, extras, tiles, total};
  }

  Space space_;
  Buffer<int, Space> counts_;
  Buffer<std::uint32_t, Space> columns_;
  Buffer<std::byte, Space> sort_storage_;
  Buffer<int, Space> tables_;
  PointList<Real> list_;
  Bins bins_;
};

}  // namespace berth::detail::spread
