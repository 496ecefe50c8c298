// From an item's number to the functor's arguments, for ranges and boxes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <berth/core/support/divider.hpp>
#include <berth/policies/box.hpp>
#include <berth/policies/policy_base.hpp>

namespace berth::detail {

template <class Tag, class Index>
class RangeMap {
 public:
  explicit RangeMap(Interval<Index> const& range) : begin_(range.begin) {}

  template <class Functor>
  BERTH_INLINE_FUNCTION void operator()(Functor const& functor, std::uint64_t item) const {
    call<GpuCaller, Tag>(functor, advance(begin_, item));
  }

 private:
  Index begin_;
};

/// Items are numbered tile by tile, so a tile is a run of consecutive items, and any tile shape
/// works with any block size.
template <class Tag, class BoxRank, class Index>
class BoxMap {
  static constexpr std::size_t rank = Box<BoxRank, Index>::rank;
  static constexpr Iterate inner = BoxRank::inner_direction;
  static constexpr Iterate outer = BoxRank::outer_direction;

 public:
  explicit BoxMap(Box<BoxRank, Index> const& box)
      : narrow_(box.items < (std::int64_t{1} << 31)), tiled_(box.tiled()) {
    for (std::size_t d = 0; d < rank; ++d) {
      sides_[d] = box.sides[d];
      tile_[d] = Divider(box.tile[d], narrow_);
      if (tiled_) tiles_[d] = Divider(box.tiles[d], narrow_);
    }
  }

  template <class Functor>
  BERTH_INLINE_FUNCTION void operator()(Functor const& functor, std::uint64_t item) const {
    Index cell[rank];
    if (narrow_ ? locate(static_cast<std::uint32_t>(item), cell) : locate(item, cell)) {
      call_with(functor, cell, std::make_index_sequence<rank>{});
    }
  }

 private:
  /// Returns false for the cells of a tile that lie outside the box.
  template <class Unsigned>
  BERTH_INLINE_FUNCTION bool locate(Unsigned item, Index (&cell)[rank]) const {
    Unsigned offset[rank];
    for (std::size_t nth = 0; nth + 1 < rank; ++nth) {
      std::size_t const d = nth_fastest(inner, rank, nth);
      offset[d] = tile_[d].divide(item);
    }
    constexpr std::size_t slowest = nth_fastest(inner, rank, rank - 1);
    offset[slowest] = item;

    bool inside = true;
    if (tiled_) {
      offset[slowest] = tile_[slowest].divide(item);
      for (std::size_t nth = 0; nth < rank; ++nth) {
        std::size_t const d = nth_fastest(outer, rank, nth);
        Unsigned const tile = nth + 1 < rank ? tiles_[d].divide(item) : item;
        offset[d] += tile * static_cast<Unsigned>(tile_[d].divisor());
        inside = inside && offset[d] < static_cast<Unsigned>(sides_[d].size);
      }
    }
    for (std::size_t d = 0; d < rank; ++d) cell[d] = advance(sides_[d].begin, offset[d]);
    return inside;
  }

  template <class Functor, std::size_t... D>
  static BERTH_INLINE_FUNCTION void call_with(Functor const& functor, Index const (&cell)[rank],
                                              std::index_sequence<D...> /*dimensions*/) {
    call<GpuCaller, Tag>(functor, cell[D]...);
  }

  Interval<Index> sides_[rank];
  Divider tile_[rank];
  Divider tiles_[rank];
  bool narrow_;  ///< Whether item numbers fit in 31 bits, which makes the divisions cheaper.
  bool tiled_;
};

}  // namespace berth::detail
