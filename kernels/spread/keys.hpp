// The passes over the user's coordinates that sort them.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/kernels/sort.hpp>
#include <berth/kernels/spread/layout.hpp>

namespace berth::detail::spread {

/// Runs a pass over the points in which an item loads several before it uses any, so that it waits
/// for memory once. Neighbouring items take neighbouring points. The pass's `use` also gets what
/// a reduction or a scatter gives its functor.
template <class Pass>
struct UnrolledPass {
  static constexpr int count = 4;
  static constexpr int lanes = 32;

  Pass pass;
  int points;

  [[nodiscard]] int items() const { return extend::divide_up(points, count * lanes) * lanes; }

  template <class... More>
  BERTH_FUNCTION void operator()(int item, More&&... more) const {
    int const first = item * count - item % lanes * (count - 1);
    FixedArray<decltype(pass.load(0)), count> loaded;
    BERTH_UNROLL
    for (int i = 0; i < count; ++i) loaded[i] = pass.load(std::min(first + i * lanes, points - 1));
    BERTH_UNROLL
    for (int i = 0; i < count; ++i) {
      if (first + i * lanes < points) pass.use(first + i * lanes, loaded[i], more...);
    }
  }
};

template <int Dimensions, class Real>
BERTH_INLINE_FUNCTION std::uint32_t key_of(GridLayout const& grid,
                                           PerAxis<Real> const& coordinates) {
  std::uint32_t tile = 0;
  std::uint32_t plane = 0;
  BERTH_UNROLL
  for (int d = Dimensions - 1; d >= 0; --d) {
    auto along = static_cast<std::uint32_t>(grid.axes[d].locate(coordinates[d]).place);
    std::uint32_t const offset = grid.axes[d].by_tile.divide(along);
    tile = tile * static_cast<std::uint32_t>(grid.axes[d].tiles) + along;
    if (d == Dimensions - 1 && grid.planes > 1) plane = offset;
  }
  return tile * static_cast<std::uint32_t>(grid.planes) + plane;
}

template <class Real>
BERTH_INLINE_FUNCTION Position<Real> position_of(AxisLayout const& axis, Real coordinate) {
  auto const [place, fraction] = axis.locate(coordinate);
  auto tile = static_cast<std::uint32_t>(place);
  return {static_cast<int>(axis.by_tile.divide(tile)), fraction};
}

template <class Real, class Source, class Key>
struct AssignKeys {
  GridLayout grid;
  Source source;
  radix_sort::Pairs<Key> pairs;

  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<Real> load(int point) const {
    return source.of(point);
  }

  BERTH_INLINE_FUNCTION void use(int point, PerAxis<Real> const& coordinates) const {
    pairs.keys[point] = static_cast<Key>(key_of<Source::dimensions>(grid, coordinates));
    pairs.indices[point] = point;
  }
};

/// One axis at a time, so that more of the coordinates that it picks from stay in the cache.
template <class Real, class Source>
struct AssignPositions {
  AxisLayout axis;
  Source source;
  int d;
  int const* order;
  Position<Real>* positions;

  [[nodiscard]] BERTH_INLINE_FUNCTION Real load(int point) const {
    return source.along(d, order[point]);
  }

  BERTH_INLINE_FUNCTION void use(int point, Real coordinate) const {
    positions[point] = position_of(axis, coordinate);
  }
};

}  // namespace berth::detail::spread
