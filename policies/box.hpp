// The domain of a multi-dimensional range.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <berth/policies/interval.hpp>

namespace berth {

/// Which index varies fastest: the last (`Right`, as in C) or the first (`Left`, as in Fortran).
enum class Iterate : std::uint8_t { Right, Left };

/// The dimensions of an MDRangePolicy, the order of its tiles, and the order within a tile.
template <int N, Iterate Outer = Iterate::Right, Iterate Inner = Outer>
struct Rank {
  static_assert(N >= 2 && N <= 6, "berth: an MDRangePolicy has rank 2 to 6");

  static constexpr int rank = N;
  static constexpr Iterate outer_direction = Outer;
  static constexpr Iterate inner_direction = Inner;
};

namespace detail {

/// The dimension that varies `nth` fastest.
BERTH_INLINE_FUNCTION constexpr std::size_t nth_fastest(Iterate order, std::size_t rank,
                                                        std::size_t nth) {
  return order == Iterate::Left ? nth : rank - 1 - nth;
}

/// An integer of any type, so that a braced list can mix them.
class AnyInteger {
 public:
  constexpr AnyInteger() = default;

  template <Integer T>
  constexpr AnyInteger(T value)
      : bits_(static_cast<std::uint64_t>(+value)), signed_(std::is_signed_v<T>) {}

  template <Integer To>
  [[nodiscard]] constexpr To as(std::string_view what,
                                To lowest = std::numeric_limits<To>::min()) const {
    return signed_ ? checked(what, static_cast<std::int64_t>(bits_), lowest)
                   : checked(what, bits_, lowest);
  }

 private:
  std::uint64_t bits_ = 0;
  bool signed_ = false;
};

/// One integer for each dimension, from a braced list, a C array or a std::array.
template <std::size_t N>
struct Coordinates : std::array<AnyInteger, N> {
  constexpr Coordinates() : std::array<AnyInteger, N>{} {}

  template <Integer... Each>
    requires(sizeof...(Each) == N)
  constexpr Coordinates(Each... each) : std::array<AnyInteger, N>{AnyInteger(each)...} {}

  template <Integer T>
  constexpr Coordinates(std::array<T, N> const& values) : std::array<AnyInteger, N>{} {
    std::copy(values.begin(), values.end(), this->begin());
  }

  template <Integer T>
  constexpr Coordinates(T const (&values)[N]) : Coordinates(std::to_array(values)) {}
};

/// A box of cells, cut into tiles. Its items are the cells of one tile after another, each tile
/// counted as whole. A box without tiles is a single one.
template <class BoxRank, Integer Index>
struct Box {
  static constexpr auto rank = static_cast<std::size_t>(BoxRank::rank);

  std::array<Interval<Index>, rank> sides{};
  std::array<std::int64_t, rank> tile{};   ///< Cells along each side of a tile.
  std::array<std::int64_t, rank> tiles{};  ///< Tiles along each side of the box.
  std::int64_t tile_cells = 1;
  std::int64_t items = 0;
  bool foreign = false;  ///< Whether it is the box of another library's policy.

  /// A tile's side of 0 spans the box.
  constexpr Box(Coordinates<rank> const& lower, Coordinates<rank> const& upper,
                Coordinates<rank> const& tile_sides) {
    for (std::size_t d = 0; d < rank; ++d) {
      sides[d] = Interval<Index>::between(
          lower[d].template as<Index>("to fit the index type, a lower bound"),
          upper[d].template as<Index>("to fit the index type, an upper bound"));
      tile[d] = tile_sides[d].template as<std::int64_t>("the side of a tile", 0);
    }
    cut();
  }

  /// The same cells, in tiles with these sides, the fastest first. The other sides are 1.
  [[nodiscard]] constexpr Box with_tile(std::array<int, 3> const& cells) const {
    Box box = *this;
    for (std::size_t nth = 0; nth < rank; ++nth) {
      box.tile[nth_fastest(BoxRank::inner_direction, rank, nth)] =
          nth < cells.size() ? std::max(cells[nth], 1) : 1;
    }
    box.cut();
    return box;
  }

  /// The same cells, in tiles that give a warp neighbouring addresses whether the fastest index or
  /// the slowest is the contiguous one.
  [[nodiscard]] constexpr Box with_tile_for_any_layout() const {
    Box box = *this;
    auto const dimension = [](std::size_t nth) {
      return nth_fastest(BoxRank::inner_direction, rank, nth);
    };
    // Tiles reach past the box's edge. If that would idle more than an eighth, one spans the side.
    auto const fitted = [&](std::size_t d, std::int64_t wanted) {
      std::int64_t const side = std::max<std::int64_t>(sides[d].size, 1);
      return (wanted - side % wanted) % wanted > side / 8 ? side : wanted;
    };
    std::size_t slowest = rank - 1;
    while (slowest > 0 && sides[dimension(slowest)].size <= 1) --slowest;
    std::int64_t row = 16;
    for (std::size_t nth = 0; nth < rank; ++nth) {
      std::size_t const d = dimension(nth);
      box.tile[d] = fitted(d, nth == slowest ? 8 : row);
      row = divide_up(row, box.tile[d]);
    }
    box.cut();
    return box;
  }

  [[nodiscard]] constexpr bool tiled() const { return tile_cells < items; }

  [[nodiscard]] constexpr LaunchRequest request() const {
    bool const fits_a_block = tiled() && tile_cells <= max_team_size;
    return {.items = items,
            .favoured_block_size = fits_a_block ? static_cast<int>(tile_cells) : 0,
            .foreign = foreign};
  }

 private:
  /// Fits `tile` to the box, and counts.
  constexpr void cut() {
    bool empty = false;
    for (std::size_t d = 0; d < rank; ++d) {
      auto const whole = std::max<std::int64_t>(sides[d].size, 1);
      tile[d] = tile[d] == 0 ? whole : std::min(tile[d], whole);
      tiles[d] = divide_up(whole, tile[d]);
      empty = empty || sides[d].size == 0;
    }
    if (empty) return;
    items = 1;
    tile_cells = 1;
    for (std::size_t d = 0; d < rank; ++d) {
      for (auto const factor : {tile[d], tiles[d]}) {
        if (items > std::numeric_limits<std::int64_t>::max() / factor) {
          fail("the box has more than 2^63 - 1 cells");
        }
        items *= factor;
      }
      tile_cells *= tile[d];
    }
  }
};

}  // namespace detail
}  // namespace berth
