// Cuts sorted points into the segments of BlockGather in colours, and adds their carries to the
// grid; see colours.hpp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <berth/kernels/reserve.hpp>
#include <berth/kernels/spread/bins.hpp>
#include <berth/kernels/spread/colours.hpp>

namespace berth::detail::spread {

/// `starts` has each tile's first point.
struct ColouredTiles {
  Colouring colouring;
  int const* starts;

  [[nodiscard]] BERTH_INLINE_FUNCTION Chunk points_in(int slot) const {
    int const tile = slot < colouring.slots() ? colouring.tile(slot) : -1;
    return tile < 0 ? Chunk{0, 0} : Chunk{starts[tile], starts[tile + 1]};
  }
};

struct CountColours {
  ColouredTiles tiles;
  int* colour_points;

  BERTH_FUNCTION void operator()(int slot) const {
    auto const [first, last] = tiles.points_in(slot);
    if (first == last) return;
    atomic_add(colour_points + slot / tiles.colouring.slots_per_colour(), last - first);
  }
};

/// A colour with few points gets short segments, since the next colour waits for its longest.
struct CountSegments {
  ColouredTiles tiles;
  int const* colour_points;
  int* counts;
  int usual_segments;
  int longest;

  BERTH_FUNCTION void operator()(int slot) const {
    auto const [first, last] = tiles.points_in(slot);
    int const share = colour_points[slot / tiles.colouring.slots_per_colour()] / usual_segments;
    int const length = share < short_segment ? short_segment : share;
    int const points = last - first;
    int const wanted = points / length + (points % length > length / 4 ? 1 : 0);
    int const fewest = extend::divide_up(points, longest);
    counts[slot] = wanted > fewest ? wanted : fewest;
  }
};

/// Runs over all segments, and at least over the colours and one more.
struct ListSegments {
  ColouredTiles tiles;
  GridLayout grid;
  std::uint32_t const* keys;
  int const* before;  ///< The segments before each slot, and then the number of all.
  Segment* segments;
  int* colour_starts;

  BERTH_FUNCTION void operator()(int item) const {
    Colouring const& colouring = tiles.colouring;
    if (item <= colouring.colours()) {
      int const first_slot = item * colouring.slots_per_colour();
      colour_starts[item] = before[first_slot];
    }
    if (item >= before[colouring.slots()]) return;
    int const slot = last_at_most(before, colouring.slots(), item);
    Chunk const all = tiles.points_in(slot);
    auto const first_of = [&](int segment) {
      return all.first +
             static_cast<int>(std::int64_t{all.last - all.first} * (segment - before[slot]) /
                              (before[slot + 1] - before[slot]));
    };
    Chunk const own{first_of(item), first_of(item + 1)};
    std::uint32_t key = keys[own.last - 1];
    auto const plane = static_cast<int>(grid.by_planes.divide(key));
    auto const tile = static_cast<int>(key);
    segments[item] = {own, tile % colouring.columns(),
                      tile / colouring.columns() * grid.planes + plane};
  }
};

template <class Space>
class SegmentList {
 public:
  explicit SegmentList(Space const& space)
      : colours_(space, 0), before_(space, 0), segments_(space, 0) {}

  [[nodiscard]] Segment const* data() const { return segments_.data(); }
  [[nodiscard]] std::vector<Round> const& rounds() const { return rounds_; }
  [[nodiscard]] int largest_round() const {
    return rounds_.empty() ? 0 : std::ranges::max(rounds_, {}, &Round::size).size;
  }
  [[nodiscard]] std::size_t size_bytes() const {
    return colours_.size_bytes() + before_.size_bytes() + segments_.size_bytes();
  }

  void clear() {
    rounds_.clear();
    buffers::reserve(colours_, 0);
    buffers::reserve(before_, 0);
    buffers::reserve(segments_, 0);
  }

  /// `starts` has each tile's first point.
  void cut(Problem const& problem, Shape const& shape, std::uint32_t const* keys,
           int const* starts) {
    auto const over = [&](int size) { return RangePolicy(colours_.space(), 0, size); };
    ColouredTiles const tiles{Colouring::of(shape), starts};
    int const colours = tiles.colouring.colours();
    auto const slots = over(tiles.colouring.slots() + 1);
    rounds_.clear();
    buffers::reserve(colours_, Colouring::most_colours + 1);
    buffers::reserve(before_, tiles.colouring.slots() + 1);
    colours_.zero();
    parallel_for(label, slots, CountColours{tiles, colours_.data()});
    parallel_for(label, slots,
                 CountSegments{tiles, colours_.data(), before_.data(),
                               usual_segments(problem, shape), shape.chunk});
    int total = 0;
    parallel_scan(label, slots, SumCounts{before_.data()}, total);
    buffers::reserve(segments_, total);
    parallel_for(
        label, over(std::max(total, colours + 1)),
        ListSegments{tiles, shape.grid, keys, before_.data(), segments_.data(), colours_.data()});
    std::vector<int> const colour_starts = colours_.to_host();
    rounds_ = cut_into_rounds(std::span(colour_starts).first(static_cast<std::size_t>(colours) + 1),
                              most_carries(problem, shape));
  }

 private:
  static constexpr std::string_view label = "berth::spread::segments";

  Buffer<int, Space> colours_;  ///< The points of each, and later its first segment.
  Buffer<int, Space> before_;
  Buffer<Segment, Space> segments_;
  std::vector<Round> rounds_;
};

/// Runs over the cells of a round's carries. Of those that lie on one node, the first adds them
/// all.
template <class Value>
struct AddCarries {
  GridLayout grid;
  extend::Divider by_row;    ///< The cells in a row of a carry.
  extend::Divider by_rows;   ///< The rows in a plane.
  extend::Divider by_width;  ///< The planes in a carry.
  Segment const* segments;
  int count;
  Value const* carries;
  GridRef<Value> out;

  static AddCarries of(Shape const& shape, Segment const* segments, int count, Value const* carries,
                       GridRef<Value> const& out) {
    PerAxis<int> const& spans = shape.record.spans;
    return {shape.grid,
            extend::Divider(spans[0], true),
            extend::Divider(shape.grid.dimensions == 3 ? spans[1] : 1, true),
            extend::Divider(shape.grid.width, true),
            segments,
            count,
            carries,
            out};
  }

  BERTH_FUNCTION void operator()(std::int64_t item) const {
    auto number = static_cast<std::uint32_t>(item);
    auto const x = static_cast<int>(by_row.divide(number));
    auto const y = static_cast<int>(by_rows.divide(number));
    auto const plane = static_cast<int>(by_width.divide(number));
    auto const own = static_cast<int>(number);
    int const column = segments[own].column;
    int const place = segments[own].place + plane;
    if (own > 0 && covers(own - 1, column, place)) return;

    // The carries reach around a periodic axis, and around a short one many times. Of the places
    // that are one node, the lowest that is covered takes the others along.
    bool const volume = grid.dimensions == 3;
    int const period = volume ? period_of(grid.axes[2]) : period_of(grid.axes[1]);
    if (period > 0 && place >= period) {
      if (covers(first_from(0, column, 0), column, place - period)) return;
    }

    PerAxis<int> const corner = grid.corner(static_cast<std::uint32_t>(column));
    std::int64_t const index = grid.index(
        {corner[0] + x, volume ? corner[1] + y : place, volume ? place : 0}, out.strides);
    if (index < 0) return;
    int const cell = x + y * static_cast<int>(by_row.divisor());
    Value sum = out.nodes[index];
    BERTH_NO_UNROLL
    for (int same = place, first = own;; same += period) {
      sum += sum_from(first, column, same, cell);
      if (period == 0 || same >= grid.width - 1) break;  // No carry reaches a period further.
      first = first_from(first, column, same + period - grid.width + 1);
    }
    out.nodes[index] = sum;
  }

 private:
  static BERTH_INLINE_FUNCTION int period_of(AxisLayout const& axis) {
    return axis.periodic() ? axis.nodes : 0;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool covers(int segment, int column, int place) const {
    if (segment >= count || segments[segment].column != column) return false;
    return segments[segment].place <= place && place < segments[segment].place + grid.width;
  }

  /// The first segment from `low` on whose carry starts at this place of the column, or later.
  [[nodiscard]] BERTH_INLINE_FUNCTION int first_from(int low, int column, int place) const {
    auto const is_before = [&](int segment) {
      if (segment >= count) return false;
      Segment const& other = segments[segment];
      return other.column == column ? other.place < place : other.column < column;
    };
    // It is seldom far, so the steps grow before they shrink.
    int step = 1;
    BERTH_NO_UNROLL
    for (; is_before(low + step - 1); step *= 2) low += step;
    BERTH_NO_UNROLL
    for (step /= 2; step > 0; step /= 2) low += is_before(low + step - 1) ? step : 0;
    return low;
  }

  /// Of a cell at this place, over the carries that cover it. `first` is the first that can.
  [[nodiscard]] BERTH_INLINE_FUNCTION Value sum_from(int first, int column, int place,
                                                     int cell) const {
    auto const plane = static_cast<int>(by_row.divisor() * by_rows.divisor());
    std::int64_t const stride = std::int64_t{plane} * grid.width;
    Value const* next = carries + first * stride + (place % grid.width * plane + cell);
    // Where points crowd, thousands cover one place, so several are on their way at a time.
    constexpr int at_once = sizeof(Value) > 8 ? 4 : 8;
    int left = first_from(first, column, place + 1) - first;
    Value sum{};
    if (left >= at_once) {
      FixedArray<Value, at_once> cells{};
      BERTH_NO_UNROLL
      for (; left >= at_once; left -= at_once) {
        BERTH_UNROLL
        for (int i = 0; i < at_once; ++i, next += stride) {
          sum += cells[i];
          cells[i] = *next;
        }
      }
      BERTH_UNROLL
      for (int i = 0; i < at_once; ++i) sum += cells[i];
    }
    BERTH_NO_UNROLL
    for (; left > 0; --left, next += stride) sum += Value(*next);
    return sum;
  }
};

}  // namespace berth::detail::spread
