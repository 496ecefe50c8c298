// Loops inside a team: over its members, over a member's vector lanes, or over both.
#pragma once

#include <cstdint>
#include <type_traits>

#include <berth/policies/interval.hpp>
#include <berth/policies/team_member.hpp>

namespace berth {
namespace detail {

/// The share of `[begin, end)` that falls to the `part`-th of `parts` threads.
template <Integer Index>
struct NestedRange {
  Index begin;
  Index end;
  int part;
  int parts;
  int lanes_to_join;  ///< The lanes that wait for each other after the loop.

  BERTH_DETAIL_CALLS_ANY_FUNCTOR
  template <class Functor>
  BERTH_INLINE_FUNCTION void for_each(Functor const& functor) const {
    using Count = std::common_type_t<std::make_unsigned_t<Index>, unsigned>;
    Count const count = begin < end ? static_cast<std::make_unsigned_t<Index>>(
                                          static_cast<Count>(end) - static_cast<Count>(begin))
                                    : 0U;
    auto const stride = static_cast<Count>(parts);
#if BERTH_ON_DEVICE
    // Interleaved, so that neighbouring threads touch neighbouring memory.
    for (auto i = static_cast<Count>(part); i < count; i += stride) {
      functor(advance(begin, i));
      if (count - i <= stride) break;  // The step could wrap.
    }
    if (lanes_to_join > 1) {
      auto const lanes = static_cast<unsigned>(lanes_to_join);
      __syncwarp((~0U >> (warpSize - lanes)) << (threadIdx.x % warpSize & ~(lanes - 1)));
    }
#else
    // One piece each, which vectorises.
    auto const mine = static_cast<Count>(part);
    Count const extra = count % stride;
    Count const first = count / stride * mine + (mine < extra ? mine : extra);
    Index const last = advance(begin, first + count / stride + (mine < extra ? 1U : 0U));
    for (Index i = advance(begin, first); i < last; ++i) functor(Index{i});
#endif
  }
};

template <Integer Begin, Integer End>
BERTH_INLINE_FUNCTION auto nested_range(Begin begin, End end, int part, int parts,
                                        int lanes_to_join) {
  using Index = IndexFor<Begin, End>;
  return NestedRange<Index>{static_cast<Index>(begin), static_cast<Index>(end), part, parts,
                            lanes_to_join};
}

}  // namespace detail

/// Shares `[begin, end)` among the team's members. No barrier follows the loop.
BERTH_INLINE_FUNCTION auto TeamThreadRange(TeamMember const& member, Integer auto begin,
                                           Integer auto end) {
  return detail::nested_range(begin, end, member.team_rank(), member.team_size(), 1);
}

/// Shares `[begin, end)` among one member's vector lanes, which wait for each other afterwards.
BERTH_INLINE_FUNCTION auto ThreadVectorRange(TeamMember const& member, Integer auto begin,
                                             Integer auto end) {
  auto const& seat = member.seat();
  return detail::nested_range(begin, end, seat.lane, seat.lanes, seat.lanes);
}

/// Shares `[begin, end)` among all lanes of all members. No barrier follows the loop.
BERTH_INLINE_FUNCTION auto TeamVectorRange(TeamMember const& member, Integer auto begin,
                                           Integer auto end) {
  auto const& seat = member.seat();
  return detail::nested_range(begin, end, seat.team_rank * seat.lanes + seat.lane,
                              member.team_size() * seat.lanes, 1);
}

template <Integer Index>
BERTH_INLINE_FUNCTION auto TeamThreadRange(TeamMember const& member, Index count) {
  return TeamThreadRange(member, Index{0}, count);
}

template <Integer Index>
BERTH_INLINE_FUNCTION auto ThreadVectorRange(TeamMember const& member, Index count) {
  return ThreadVectorRange(member, Index{0}, count);
}

template <Integer Index>
BERTH_INLINE_FUNCTION auto TeamVectorRange(TeamMember const& member, Index count) {
  return TeamVectorRange(member, Index{0}, count);
}

}  // namespace berth
