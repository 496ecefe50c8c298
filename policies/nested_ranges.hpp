// Loops inside a team: over its members, over a member's vector lanes, or over both.
#pragma once

#include <cstdint>
#include <type_traits>

#include <berth/core/lanes.hpp>
#include <berth/policies/interval.hpp>
#include <berth/policies/team_member.hpp>

namespace berth {
namespace detail {

/// Who shares a nested range.
enum class Level : std::uint8_t { members, lanes, both };

/// Waits for the lanes of one member, and makes their writes visible to each other.
BERTH_INLINE_FUNCTION void wait_for_lanes(ThreadPosition const& position) {
  synchronize_lanes(static_cast<unsigned>(position.lanes));
}

/// `[begin, end)`, of which a share falls to the caller, the `part()`-th of `parts()` threads.
template <Integer Index, Level level>
struct NestedRange {
  using Count = std::common_type_t<std::make_unsigned_t<Index>, unsigned>;

  Index begin;
  Index end;
  ThreadPosition position;

  [[nodiscard]] BERTH_INLINE_FUNCTION Count count() const {
    return begin < end ? static_cast<std::make_unsigned_t<Index>>(static_cast<Count>(end) -
                                                                  static_cast<Count>(begin))
                       : 0U;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION int part() const {
    if (level == Level::members) return position.team_rank;
    return level == Level::lanes ? position.lane
                                 : position.team_rank * position.lanes + position.lane;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION int parts() const {
    return (level == Level::lanes ? 1 : position.members) *
           (level == Level::members ? 1 : position.lanes);
  }

  BERTH_INLINE_FUNCTION void join_lanes() const {
    if (level == Level::lanes) wait_for_lanes(position);
  }

  template <class Functor>
  BERTH_INLINE_FUNCTION void for_each(Functor const& functor) const {
    Count const count = this->count();
    auto const stride = static_cast<Count>(parts());
#if BERTH_ON_DEVICE
    // Interleaved, so that neighbouring threads touch neighbouring memory.
    for (auto i = static_cast<Count>(part()); i < count; i += stride) {
      NestedCaller::invoke(functor, advance(begin, i));
      if (count - i <= stride) break;  // The step could wrap.
    }
    join_lanes();
#else
    // One piece each, which vectorises.
    auto const mine = static_cast<Count>(part());
    Count const extra = count % stride;
    Count const first = count / stride * mine + (mine < extra ? mine : extra);
    Index const last = advance(begin, first + count / stride + (mine < extra ? 1U : 0U));
    for (Index i = advance(begin, first); i < last; ++i) NestedCaller::invoke(functor, Index{i});
#endif
  }
};

template <Level level, Integer Begin, Integer End>
BERTH_INLINE_FUNCTION auto nested_range(TeamMember const& member, Begin begin, End end) {
  using Index = IndexFor<Begin, End>;
  return NestedRange<Index, level>{static_cast<Index>(begin), static_cast<Index>(end),
                                   member.position()};
}

}  // namespace detail

/// Shares `[begin, end)` among the team's members. No barrier follows the loop.
BERTH_INLINE_FUNCTION auto TeamThreadRange(TeamMember const& member, Integer auto begin,
                                           Integer auto end) {
  return detail::nested_range<detail::Level::members>(member, begin, end);
}

/// Shares `[begin, end)` among one member's vector lanes, which wait for each other afterwards.
BERTH_INLINE_FUNCTION auto ThreadVectorRange(TeamMember const& member, Integer auto begin,
                                             Integer auto end) {
  return detail::nested_range<detail::Level::lanes>(member, begin, end);
}

/// Shares `[begin, end)` among all lanes of all members. No barrier follows the loop.
BERTH_INLINE_FUNCTION auto TeamVectorRange(TeamMember const& member, Integer auto begin,
                                           Integer auto end) {
  return detail::nested_range<detail::Level::both>(member, begin, end);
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
