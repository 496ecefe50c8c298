// BlockGather in colours: how a GPU spreads dense points without atomics. Pure arithmetic.
//
// Tiles are columns along the last axis, as for OutputDriven, whose kernel spreads them. They are
// coloured so that no two of one colour reach the same node, and the colours take turns. The sorted
// points of a tile are cut into segments, one for each team. A team adds the planes that its points
// have left to the grid. The next segment may reach its last planes too, so it stores those apart,
// as its carry. A second launch adds the carries in order.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <berth/kernels/spread/shapes.hpp>

namespace berth::detail::spread {

/// The tiles along an axis are cut into groups of almost equal length. A tile's colour is its
/// number within its group.
struct AxisColours {
  int tiles = 1;
  int groups = 1;
  int colours = 1;
  int padded = 1;  ///< The groups are cut from so many tiles.

  /// -1 if the group has none of that colour.
  [[nodiscard]] BERTH_INLINE_FUNCTION int tile(int group, int colour) const {
    int const tile = first_of(group) + colour;
    return tile < first_of(group + 1) && tile < tiles ? tile : -1;
  }

 private:
  [[nodiscard]] BERTH_INLINE_FUNCTION int first_of(int group) const {
    return static_cast<int>(std::int64_t{group} * padded / groups);
  }
};

/// Lists the tiles colour by colour, and within a colour column by column. Each colour has the same
/// number of slots, of which some are empty.
struct Colouring {
  static constexpr int most_colours = 64;

  AxisColours x;
  AxisColours y;  ///< Has one tile in two dimensions.
  int layers;     ///< The tiles along the last axis.

  /// False if a team's cross-section would overlap itself around a periodic axis, or if the colours
  /// are too many.
  static bool is_possible(Shape const& shape);
  static Colouring of(Shape const& shape);

  [[nodiscard]] BERTH_INLINE_FUNCTION int colours() const { return x.colours * y.colours; }
  [[nodiscard]] BERTH_INLINE_FUNCTION int columns() const { return x.tiles * y.tiles; }
  [[nodiscard]] BERTH_INLINE_FUNCTION int slots_per_colour() const {
    return x.groups * y.groups * layers;
  }
  [[nodiscard]] BERTH_INLINE_FUNCTION int slots() const { return colours() * slots_per_colour(); }

  /// -1 for an empty slot.
  [[nodiscard]] BERTH_INLINE_FUNCTION int tile(int slot) const {
    int const colour = slot / slots_per_colour();
    int const group = slot % slots_per_colour() / layers;
    int const i = x.tile(group % x.groups, colour % x.colours);
    int const j = y.tile(group / x.groups, colour / x.colours);
    return i < 0 || j < 0 ? -1 : i + j * x.tiles + slot % layers * columns();
  }
};

/// Consecutive segments of one colour, which one launch spreads.
struct Round {
  int first;
  int size;
};

/// The cells of a carry, which has a plane for each node of a window along the last axis. That
/// of a place is number `place % width`, and so the same in all carries that cover the place.
int carry_cells(Shape const& shape);

// The next two set the order of the additions, so they are the same on every device.

/// The segments whose carries may be held at a time.
int most_carries(Problem const& problem, Shape const& shape);

/// The segments that the points of a colour are cut into, unless that makes them too long or short.
int usual_segments(Problem const& problem, Shape const& shape);

/// No segment is made shorter for the sake of more teams.
inline constexpr int short_segment = 32;

/// `starts` has the first segment of each colour, and then the number of all. No round has more
/// than `most`.
std::vector<Round> cut_into_rounds(std::span<int const> starts, int most);

}  // namespace berth::detail::spread
