// Reductions, scans and broadcasts inside a team, for the host and for GPUs.
#pragma once

#include <berth/backends/host/collectives.hpp>
#include <berth/backends/patterns/reduce/make_reduction.hpp>
#include <berth/core/support/atomics.hpp>
#include <berth/policies/nested_ranges.hpp>

#if BERTH_GPU_COMPILER
#include <berth/backends/gpu/collectives.hpp>
#endif

namespace berth::detail {

/// All lanes of a member run the code outside its vector loops, and only the first one counts.
template <Level level, class Reduction, class T>
BERTH_INLINE_FUNCTION T share_of_lane(ThreadPosition const& position, Reduction const& reduction,
                                      T const& value) {
  return level == Level::members && position.lane != 0 ? reduction.identity() : value;
}

template <Level level, class Reduction, class T>
BERTH_INLINE_FUNCTION Prefix<T> scan_across(ThreadPosition const& position,
                                            Reduction const& reduction, T const& value) {
#if BERTH_ON_DEVICE
  auto const lanes = static_cast<unsigned>(position.lanes);
  if constexpr (level == Level::lanes) {
    return scan_group(reduction, value, lanes);
  } else {
    auto prefix = scan_block(reduction, share_of_lane<level>(position, reduction, value),
                             position.has_scratch);
    if (level == Level::members && lanes > 1) {
      prefix.before = Warp::from_lane(prefix.before, 0, lanes);
    }
    return prefix;
  }
#else
  return scan_host_team(level == Level::lanes ? ThreadPosition{} : position, reduction, value);
#endif
}

template <Level level, class Reduction, class T>
BERTH_INLINE_FUNCTION T reduce_across(ThreadPosition const& position, Reduction const& reduction,
                                      T const& value) {
#if BERTH_ON_DEVICE
  if constexpr (level == Level::lanes) {
    return reduce_group(reduction, value, static_cast<unsigned>(position.lanes));
  } else {
    return reduce_block(reduction, share_of_lane<level>(position, reduction, value),
                        position.has_scratch);
  }
#else
  return scan_across<level>(position, reduction, value).total;
#endif
}

/// An empty range joins nothing, so its result is what `init` gives. It is still a barrier.
template <Level level>
BERTH_INLINE_FUNCTION void wait_instead(ThreadPosition const& position) {
  if constexpr (level == Level::lanes) {
    wait_for_lanes(position);
  } else {
    wait_for_team(position);
  }
}

template <class Index, Level level, class Reduction>
BERTH_INLINE_FUNCTION void nested_reduce(NestedRange<Index, level> const& range,
                                         Reduction const& reduction) {
  auto value = reduction.identity();
  range.for_each(AddTo<Reduction>{reduction, &value});
  if (range.count() > 0) {
    value = reduce_across<level>(range.position, reduction, value);
  } else {
    wait_instead<level>(range.position);
  }
  reduction.deliver(&value);
}

template <class Index, Level level, class Reduction>
BERTH_INLINE_FUNCTION void nested_scan(NestedRange<Index, level> const& range,
                                       Reduction const& reduction) {
  auto total = reduction.identity();
  if (range.parts() == 1) {
    range.for_each([&](Index i) { reduction.scan(&total, i, true); });
  } else if (range.count() == 0) {
    wait_instead<level>(range.position);
  } else {
#if BERTH_ON_DEVICE
    // One index each at a time, so that neighbouring threads touch neighbouring memory.
    auto const count = range.count();
    auto const part = static_cast<unsigned>(range.part());
    auto const parts = static_cast<unsigned>(range.parts());
    for (auto left = count; left > 0; left -= left < parts ? left : parts) {
      Index const i = advance(range.begin, count - left + part);
      auto value = reduction.identity();
      if (part < left) reduction.scan(&value, i, false);
      auto const prefix = scan_across<level>(range.position, reduction, value);
      value = reduction.joined(total, prefix.before);
      if (part < left) reduction.scan(&value, i, true);
      reduction.join(&total, &prefix.total);
    }
    range.join_lanes();
#else
    range.for_each([&](Index i) { reduction.scan(&total, i, false); });
    auto prefix = scan_across<level>(range.position, reduction, total);
    range.for_each([&](Index i) { reduction.scan(&prefix.before, i, true); });
    total = prefix.total;
#endif
  }
  reduction.deliver_total(&total);
}

/// What TeamMember's collectives do.
template <class T>
struct TeamCollectives {
  /// There is no functor; a reducer's operators and a sum's need none.
  struct Nothing {};

  static BERTH_INLINE_FUNCTION void broadcast(ThreadPosition const& position, T& value,
                                              int source) {
#if BERTH_ON_DEVICE
    broadcast_in_block(value, static_cast<unsigned>(source * position.lanes), position.has_scratch);
#else
    broadcast_in_host_team(position, value, source);
#endif
  }

  static BERTH_INLINE_FUNCTION void broadcast_to_lanes(
      [[maybe_unused]] ThreadPosition const& position, [[maybe_unused]] T& value) {
#if BERTH_ON_DEVICE
    value = Warp::from_lane(value, 0, static_cast<unsigned>(position.lanes));
#endif
  }

  template <class R>
  static BERTH_INLINE_FUNCTION void reduce(ThreadPosition const& position, R const& reducer,
                                           T& value) {
    Nothing const nothing;
    auto const reduction = make_nested_reduction(nothing, reducer);
    auto mine = reduction.identity();
    at<0>(mine) = value;
    value = at<0>(reduce_across<Level::members>(position, reduction, mine));
  }

  static BERTH_INLINE_FUNCTION Prefix<T> scan(ThreadPosition const& position, T value) {
    Nothing const nothing;
    auto const reduction = make_nested_reduction(nothing, value);
    auto mine = reduction.identity();
    at<0>(mine) = value;
    auto const prefix = scan_across<Level::members>(position, reduction, mine);
    return {at<0>(prefix.before), at<0>(prefix.total)};
  }
};

}  // namespace berth::detail
