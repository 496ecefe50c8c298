// The loops that one host thread runs over its piece of a range or a box.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <berth/policies/box.hpp>
#include <berth/policies/policy_base.hpp>

namespace berth::detail {

template <class Functor>
concept CheapToCopy = std::is_trivially_copy_constructible_v<Functor> && sizeof(Functor) <= 256;

/// A local copy lets the compiler keep a functor's members in registers across its stores.
template <class Functor>
using LoopFunctor = std::conditional_t<CheapToCopy<Functor>, Functor const, Functor const&>;

// These are inlined, so that a reduction's value can stay in a register.

/// Runs the items `[first, last)` of a range.
template <class Tag, class Index, class Functor>
[[gnu::always_inline]] inline void run_items(Interval<Index> const& range, std::int64_t first,
                                             std::int64_t last, Functor const& shared) {
  LoopFunctor<Functor> functor = shared;
  Index const end = advance(range.begin, last);
  for (Index i = advance(range.begin, first); i < end; ++i) call<HostCaller, Tag>(functor, i);
}

/// Runs `count` cells of the box `sides` in the given order, after skipping `skipped`.
template <class Tag, Iterate Order, class Index, std::size_t N, class Functor>
[[gnu::always_inline]] inline void run_cells(std::array<Interval<Index>, N> const& sides,
                                             std::int64_t skipped, std::int64_t count,
                                             Functor const& shared) {
  LoopFunctor<Functor> functor = shared;
  constexpr std::size_t fastest = nth_fastest(Order, N, 0);
  std::array<std::int64_t, N> at{};
  for (std::size_t nth = 0; skipped > 0; ++nth) {
    std::size_t const d = nth_fastest(Order, N, nth);
    at[d] = skipped % sides[d].size;
    skipped /= sides[d].size;
  }
  while (count > 0) {
    std::array<Index, N> cell{};
    for (std::size_t d = 0; d < N; ++d) cell[d] = advance(sides[d].begin, at[d]);
    std::int64_t const row = std::min(count, sides[fastest].size - at[fastest]);
    Index const end = advance(cell[fastest], row);
    [&]<std::size_t... D>(std::index_sequence<D...>) __attribute__((always_inline)) {
      for (Index i = cell[fastest]; i < end; ++i) {
        call<HostCaller, Tag>(functor, (D == fastest ? i : cell[D])...);
      }
    }(std::make_index_sequence<N>{});

    count -= row;
    at[fastest] = 0;
    for (std::size_t nth = 1; nth < N; ++nth) {
      std::size_t const d = nth_fastest(Order, N, nth);
      if (++at[d] < sides[d].size) break;
      at[d] = 0;
    }
  }
}

/// Runs the items `[first, last)` of a box. A tile goes to the piece that has its first item.
template <class Tag, class BoxRank, class Index, class Functor>
[[gnu::always_inline]] inline void run_items(Box<BoxRank, Index> const& box, std::int64_t first,
                                             std::int64_t last, Functor const& functor) {
  constexpr std::size_t rank = Box<BoxRank, Index>::rank;
  if (!box.tiled()) {
    if (first < last) {
      run_cells<Tag, BoxRank::inner_direction>(box.sides, first, last - first, functor);
    }
    return;
  }
  auto const end = divide_up(last, box.tile_cells);
  for (auto tile = divide_up(first, box.tile_cells); tile < end; ++tile) {
    std::array<Interval<Index>, rank> sides{};
    std::int64_t cells = 1;
    std::int64_t rest = tile;
    for (std::size_t nth = 0; nth < rank; ++nth) {
      std::size_t const d = nth_fastest(BoxRank::outer_direction, rank, nth);
      std::int64_t const offset = rest % box.tiles[d] * box.tile[d];
      rest /= box.tiles[d];
      sides[d] = {advance(box.sides[d].begin, offset),
                  std::min(box.tile[d], box.sides[d].size - offset)};
      cells *= sides[d].size;
    }
    run_cells<Tag, BoxRank::inner_direction>(sides, 0, cells, functor);
  }
}

}  // namespace berth::detail
