// A grid cut into tiles, and where a point lies in it.
//
// A point is known by the place where its window starts, along each axis. On a periodic axis,
// places are nodes. A bounded axis has further places at both ends, for windows that stick out.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <berth/kernels/spread/cells.hpp>

namespace berth::detail::spread {

template <class T>
using PerAxis = FixedArray<T, 3>;

/// The elements from one node of a grid to the next, along each axis.
using Strides = PerAxis<std::int64_t>;

/// A user's grid in memory.
template <class Value>
struct GridRef {
  Value* nodes;
  Strides strides;
};

struct Location {
  int place;
  double fraction;  ///< How far inside the window its first node lies, from 0 to 1.
};

struct AxisLayout {
  double origin = 0;       ///< A point here has its window's lower end on node 0.
  double scale = 1;        ///< Cells per unit of length.
  double period = 0;       ///< 0 on a bounded axis.
  double reach = 1;        ///< `places`, which saves converting it for each point.
  double remote_from = 2;  ///< A coordinate of this magnitude is out of reach.
  int nodes = 1;
  int places = 1;
  int margin = 0;  ///< The places before node 0.
  int tile = 1;    ///< Places in a tile.
  int tiles = 1;
  extend::Divider by_tile{};
  extend::Divider by_tiles{};

  [[nodiscard]] BERTH_INLINE_FUNCTION bool periodic() const { return margin == 0; }

  [[nodiscard]] BERTH_INLINE_FUNCTION int tile_of(int place) const {
    auto number = static_cast<std::uint32_t>(place);
    by_tile.divide(number);
    return static_cast<int>(number);
  }

  /// As `node`, but the place may also lie before the first.
  [[nodiscard]] BERTH_INLINE_FUNCTION int node_around(int place) const {
    BERTH_NO_UNROLL
    while (place < 0 && periodic()) place += nodes;
    return node(place);
  }

  /// The places from `first` on to `place`. On a periodic axis it is less than one period.
  [[nodiscard]] BERTH_INLINE_FUNCTION int offset_from(int first, int place) const {
    int const offset = place - first;
    int const wrap = periodic() ? nodes : 0;
    return offset + (offset < 0 ? wrap : 0) - (offset >= wrap ? wrap : 0);
  }

  /// The node at a place that may lie beyond the last, or a negative number if there is none.
  [[nodiscard]] BERTH_INLINE_FUNCTION int node(int place) const {
    int node = place - margin;
    if (static_cast<unsigned>(node) < static_cast<unsigned>(nodes)) return node;
    if (!periodic()) return -1;
    BERTH_NO_UNROLL
    while (node >= nodes) node -= nodes;
    return node;
  }

  /// `coordinate` is finite. The place comes from a lone product, so no compiler can round it
  /// differently in two kernels.
  [[nodiscard]] BERTH_INLINE_FUNCTION Location locate(double coordinate) const {
#if BERTH_ON_DEVICE
    double start = (coordinate - origin) * scale;
#else
    // An overflow would do no harm, but the host may trap it.
    double start =
        (extend::opaque(std::min(std::max(coordinate, -remote_from), remote_from)) - origin) *
        scale;
#endif
    if (std::abs(start) >= reach) {
      if (!periodic()) return {0, 0};
      start = remote(coordinate);
    }
#if defined(__CUDA_ARCH__)
    int first = __double2int_ru(start);
#else
    auto first = static_cast<int>(start);
    first += first < start ? 1 : 0;
#endif
    double const fraction = first - start;
    if (periodic()) return {offset_from(0, first), fraction};
    return {first <= -margin || first >= nodes ? 0 : first + margin, fraction};
  }

 private:
  [[nodiscard]] BERTH_FUNCTION __attribute__((noinline)) double remote(double coordinate) const {
    return std::fmod((std::fmod(coordinate, period) - std::fmod(origin, period)) * scale, reach);
  }
};

/// Goes along an axis, a place at a time, from one that may lie beyond either end.
struct NodeWalk {
  int node;
  int nodes;
  int wrap;  ///< The node that is node 0 again. On a bounded axis, 0 or one that it never gets to.

  static BERTH_INLINE_FUNCTION NodeWalk from(AxisLayout const& axis, int place) {
    return {axis.periodic() ? axis.node_around(place) : place - axis.margin, axis.nodes,
            axis.periodic() ? axis.nodes : std::numeric_limits<int>::max()};
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool in_grid() const {
    return static_cast<unsigned>(node) < static_cast<unsigned>(nodes);
  }
  BERTH_INLINE_FUNCTION void advance() { node = node + 1 == wrap ? 0 : node + 1; }
};

/// The axes that a grid lacks have one node.
struct GridLayout {
  PerAxis<AxisLayout> axes{};
  int dimensions = 1;
  /// Of the window. With several, it is that of a range of nodes that covers them all.
  int width = 1;
  /// A point's key is its tile's number times this, plus, if it is not 1, the point's place in the
  /// tile along the last axis.
  int planes = 1;
  extend::Divider by_planes{};

  [[nodiscard]] BERTH_FUNCTION std::int64_t nodes() const {
    return std::int64_t{axes[0].nodes} * axes[1].nodes * axes[2].nodes;
  }
  [[nodiscard]] BERTH_FUNCTION std::int64_t tiles() const {
    return std::int64_t{axes[0].tiles} * axes[1].tiles * axes[2].tiles;
  }
  [[nodiscard]] std::int64_t keys() const { return tiles() * planes; }
  /// Of a grid without gaps, whose first axis is the fastest.
  [[nodiscard]] Strides dense_strides() const {
    return {1, axes[0].nodes, std::int64_t{axes[0].nodes} * axes[1].nodes};
  }
  [[nodiscard]] BERTH_FUNCTION int tile_cells() const {
    return axes[0].tile * axes[1].tile * axes[2].tile;
  }

  /// The first place of a tile, along each axis.
  template <int Dimensions = 3>
  [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<int> corner(std::uint32_t tile) const {
    PerAxis<int> corner{};
    BERTH_UNROLL
    for (int d = 0; d < Dimensions - 1; ++d) {
      corner[d] = static_cast<int>(axes[d].by_tiles.divide(tile)) * axes[d].tile;
    }
    corner[Dimensions - 1] = static_cast<int>(tile) * axes[Dimensions - 1].tile;
    return corner;
  }

  /// The index in the grid of the node at these places, or -1 if there is none.
  template <int Dimensions = 3>
  [[nodiscard]] BERTH_INLINE_FUNCTION std::int64_t index(PerAxis<int> const& places,
                                                         Strides const& strides) const {
    std::int64_t index = 0;
    BERTH_UNROLL
    for (int d = Dimensions - 1; d >= 0; --d) {
      int const node = axes[d].node(places[d]);
      if (node < 0) return -1;
      index += node * strides[d];
    }
    return index;
  }
};

/// Of dense grids, one after another.
template <int Count, class Value>
FixedArray<GridRef<Value>, Count> consecutive_grids(Value* first, GridLayout const& layout) {
  FixedArray<GridRef<Value>, Count> grids;
  for (int c = 0; c < Count; ++c) grids[c] = {first + c * layout.nodes(), layout.dense_strides()};
  return grids;
}

inline constexpr int offset_bits = 8;
inline constexpr int max_tile = 1 << offset_bits;

/// One coordinate of a point in a word as large as a `Real`: its place in its tile, and the
/// fraction in fixed point. So a point is as exact in a large grid as in a small one.
template <class Real>
class Position {
  using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int fraction_bits = std::numeric_limits<Real>::digits;
  static constexpr Word one = Word{1} << fraction_bits;

 public:
  Position() = default;

  BERTH_INLINE_FUNCTION Position(int offset, double fraction) {
    auto const scaled = static_cast<std::int64_t>(fraction * static_cast<double>(one));
    auto const bits = static_cast<Word>(scaled < 0 ? 0 : scaled);
    word_ = static_cast<Word>(offset) * one + (bits < one ? bits : one - 1);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION int offset() const { return static_cast<int>(word_ / one); }
  [[nodiscard]] BERTH_INLINE_FUNCTION Real fraction() const {
    auto const bits = static_cast<std::make_signed_t<Word>>(word_ % one);
    return static_cast<Real>(bits) * (1 / static_cast<Real>(one));
  }

 private:
  Word word_;
};

/// A fraction as a Position keeps it, so that all methods put a point in the same place.
template <class Real>
BERTH_INLINE_FUNCTION Real rounded_fraction(double fraction) {
  if constexpr (std::is_same_v<Real, double>) {
    return fraction;
  } else {
    constexpr int one = 1 << std::numeric_limits<float>::digits;
    auto const bits = static_cast<int>(fraction * one);
    return static_cast<float>(bits < one ? bits : one - 1) * (1.0F / one);
  }
}

/// Where a point's window starts along each axis: a place, and the fraction.
template <class Real>
struct Placement {
  PerAxis<int> places{};
  PerAxis<Real> fractions{};
};

/// The first of `keys` from `first` to `last` that is at least `key`.
template <class Key>
BERTH_FUNCTION int find_key(Key const* keys, std::uint32_t key, int first, int last) {
  while (first < last) {
    int const middle = first + (last - first) / 2;
    if (keys[middle] < key) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return first;
}

/// A copy of the points, in the order that they are spread in.
template <class Real>
struct PointList {
  std::uint32_t const* keys = nullptr;
  int const* order = nullptr;  ///< Each one's index in the user's arrays.
  PerAxis<Position<Real> const*> positions{};
  int size = 0;

  [[nodiscard]] BERTH_INLINE_FUNCTION int index(int point) const { return order[point]; }

  /// With places that count from the corner of the point's tile.
  template <int Dimensions>
  [[nodiscard]] BERTH_INLINE_FUNCTION Placement<Real> in_tile(int point) const {
    Placement<Real> placed;
    BERTH_UNROLL
    for (int d = 0; d < Dimensions; ++d) {
      Position<Real> const position = positions[d][point];
      placed.places[d] = position.offset();
      placed.fractions[d] = position.fraction();
    }
    return placed;
  }

  /// What a kernel reads of a point. It can have several on their way before it places any.
  struct Fetched {
    Placement<Real> in_tile;
    std::uint32_t key;
  };

  template <int Dimensions>
  [[nodiscard]] BERTH_INLINE_FUNCTION Fetched fetch(int point, int /*index*/) const {
    return {in_tile<Dimensions>(point), keys[point]};
  }

  template <int Dimensions>
  static BERTH_INLINE_FUNCTION Placement<Real> in_grid(GridLayout const& grid, Fetched fetched) {
    grid.by_planes.divide(fetched.key);
    PerAxis<int> const corner = grid.corner<Dimensions>(fetched.key);
    for (int d = 0; d < Dimensions; ++d) fetched.in_tile.places[d] += corner[d];
    return fetched.in_tile;
  }
};

/// Points whose coordinates are read where the user keeps them, in the order of the last sort.
template <class Real, class Source>
struct PointsInPlace {
  Source source;
  int const* order = nullptr;  ///< Null if they are taken as they lie.
  int size = 0;

  [[nodiscard]] BERTH_INLINE_FUNCTION int index(int point) const {
    return order != nullptr ? order[point] : point;
  }

  using Fetched = PerAxis<Real>;

  template <int Dimensions>
  [[nodiscard]] BERTH_INLINE_FUNCTION Fetched fetch(int /*point*/, int index) const {
    return source.of(index);
  }

  template <int Dimensions>
  static BERTH_INLINE_FUNCTION Placement<Real> in_grid(GridLayout const& grid,
                                                       Fetched const& coordinates) {
    Placement<Real> placed;
    BERTH_UNROLL
    for (int d = 0; d < Dimensions; ++d) {
      auto const [place, fraction] = grid.axes[d].locate(coordinates[d]);
      placed.places[d] = place;
      placed.fractions[d] = rounded_fraction<Real>(fraction);
    }
    return placed;
  }
};

/// The points from `first` up to, but without, `last`.
struct Chunk {
  int first;
  int last;

  static BERTH_INLINE_FUNCTION Chunk number(int index, int size, int points) {
    int const first = index * size;
    return {first, points - first < size ? points : first + size};
  }
};

}  // namespace berth::detail::spread
