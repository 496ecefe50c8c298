// A team's counting sort in scratch memory. It finds the order of its points once, and then applies
// that to one array after another.
#pragma once

#include <cstdint>

#include <berth/kernels/spread/job.hpp>

namespace berth::detail::spread {

class TeamSort {
 public:
  /// The sort needs many points at a time, so its team is the largest that a GPU has.
  static constexpr int members = 1024;
  /// The points of a member. Their places stay in its registers.
  static constexpr int items = 24;

  /// Scratch memory has so many `words`, a multiple of 4, and then room to stage a number for each
  /// point. The first words are the counters of the digits.
  BERTH_INLINE_FUNCTION TeamSort(TeamMember const& member, int points, int words)
      : member_(member), points_(points), words_(words) {}

  /// Orders the points by `digit_of(key_of(point))`, which is below `digits`, and stages their
  /// keys. For each digit, one member calls `counted(digit, first, count)` with the places of its
  /// points.
  template <class KeyOf, class DigitOf, class Counted>
  BERTH_INLINE_FUNCTION void rank(KeyOf const& key_of, int digits, DigitOf const& digit_of,
                                  Counted const& counted) {
    FixedArray<std::uint32_t, items> keys{};
    each([&](int item, int point) { keys[item] = key_of(point); });
    int* const counts = scratch_at<int>(member_, 0);
    int const share = extend::divide_up(digits, members);
    int const from = member_.team_rank() * share;
    int const to = from + share < digits ? from + share : digits;
    for (int digit = from; digit < to; ++digit) counts[digit] = 0;
    member_.team_barrier();
    each([&](int item, int /*point*/) { atomic_add(counts + digit_of(keys[item]), 1); });
    member_.team_barrier();

    int own = 0;
    for (int digit = from; digit < to; ++digit) own += counts[digit];
    int first = member_.team_scan(own);
    for (int digit = from; digit < to; ++digit) {
      int const count = counts[digit];
      counts[digit] = first;
      counted(digit, first, count);
      first += count;
    }
    member_.team_barrier();
    each([&](int item, int /*point*/) {
      places_[item] = atomic_fetch_add(counts + digit_of(keys[item]), 1);
      staged<std::uint32_t>()[places_[item]] = keys[item];
    });
    member_.team_barrier();
  }

  /// Puts `read(point)` of each point in its place, once the team is done with what was there.
  template <class Read>
  BERTH_INLINE_FUNCTION void stage(Read const& read) const {
    member_.team_barrier();
    each([&](int item, int point) { staged<decltype(read(0))>()[places_[item]] = read(point); });
    member_.team_barrier();
  }

  /// Calls `write(place, number)` for this member's share of what is staged.
  template <class T, class Write>
  BERTH_INLINE_FUNCTION void unstage(Write const& write) const {
    for (int place = member_.team_rank(); place < points_; place += members) {
      write(place, staged<T>()[place]);
    }
  }

 private:
  template <class T>
  [[nodiscard]] BERTH_INLINE_FUNCTION T* staged() const {
    return scratch_at<T>(member_, 4 * words_);
  }

  /// Calls `visit(item, point)` for each of this member's points.
  template <class Visit>
  BERTH_INLINE_FUNCTION void each(Visit const& visit) const {
    int const rank = member_.team_rank();
    BERTH_UNROLL
    for (int item = 0; item < items; ++item) {
      if (item * members < points_ - rank) visit(item, rank + item * members);
    }
  }

  TeamMember const& member_;
  int points_;
  int words_;
  FixedArray<int, items> places_{};
};

}  // namespace berth::detail::spread
