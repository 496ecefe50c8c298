// Reductions, scans, broadcasts and `single` inside a team.

#include <algorithm>
#include <climits>
#include <utility>
#include <vector>

#include "support/spaces.hpp"
#include "support/values.hpp"
#include "support/visits.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Collectives);

constexpr int collective_teams = 3;

template <class T>
BERTH_FUNCTION bool same(T const& a, T const& b) {
  bool equal = true;
  for (std::size_t i = 0; i < sizeof(T); ++i) {
    equal = equal && reinterpret_cast<char const*>(&a)[i] == reinterpret_cast<char const*>(&b)[i];
  }
  return equal;
}

/// Runs `Body` between writing the scratch memory and reading it again. Each lane tallies a fault,
/// and each member its own number.
template <class Body>
struct Around {
  Body body;
  Tally tally;
  int bytes;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    auto* const scratch = static_cast<std::uint8_t*>(member.team_scratch(0).get_shmem(bytes));
    auto const mark = [&](int i) { return static_cast<std::uint8_t>(i + member.league_rank()); };
    parallel_for(TeamVectorRange(member, bytes), [&](int i) { scratch[i] = mark(i); });
    bool right = body(member);
    member.team_barrier();
    for (int i = 0; i < bytes; ++i) right = right && scratch[i] == mark(i);
    if (!right) tally(-1);
    single(PerThread(member),
           [&] { tally(member.league_rank() * member.team_size() + member.team_rank()); });
  }
};

template <class Space, class Body>
void expect_right_in_every_team(Space const& space, Body const& body) {
  std::vector<std::pair<int, int>> const shapes{{1, 1},
                                                {1, most_lanes(space)},
                                                {2, 1},
                                                {2, 4},
                                                {3, most_lanes(space)},
                                                {5, 8},
                                                {7, 32},
                                                {33, 1},
                                                {45, 2},
                                                {200, 1}};
  for (auto const& [members, lanes] : shapes) {
    for (int const bytes : {0, 13, 400}) {
      Visits visits(space, collective_teams * members);
      parallel_for(
          TeamPolicy(space, collective_teams, members, lanes).set_scratch_size(0, PerTeam(bytes)),
          Around<Body>{body, visits.tally(), bytes});
      EXPECT_TRUE(visits.each()) << members << " x " << lanes << ", " << bytes << " bytes";
    }
  }
}

template <class T>
struct NestedSums {
  int size;

  BERTH_FUNCTION bool operator()(TeamMember const& member) const {
    auto const add = [](int i, T& sum) { sum += T::of(i); };
    int const own = member.team_rank() % 5 + size / 4;
    T by_members = T::of(-1);
    T by_lanes = by_members;
    T by_both = by_members;
    parallel_reduce(TeamThreadRange(member, -2, size - 2), add, by_members);
    parallel_reduce(ThreadVectorRange(member, own), add, by_lanes);
    parallel_reduce(TeamVectorRange(member, -2, size - 2), add, by_both);
    return same(by_members, serial_sum<T>(-2, size - 2)) && same(by_both, by_members) &&
           same(by_lanes, serial_sum<T>(0, own));
  }
};

TYPED_TEST(Collectives, NestedReductionsGiveEveryLaneTheResult) {
  for (int const size : {0, 1, 301})
    expect_right_in_every_team(this->space(), NestedSums<Bytes<4>>{size});
  expect_right_in_every_team(this->space(), NestedSums<Bytes<41>>{77});
}

/// Sums a triangle, whose rows keep the members' lanes busy for different times.
struct ThreeLevels {
  BERTH_FUNCTION bool operator()(TeamMember const& member) const {
    int total = 0;
    int longest = 0;
    parallel_reduce(
        TeamThreadRange(member, 50),
        [&](int row, int& sum, int& most) {
          int length = 0;
          parallel_reduce(
              ThreadVectorRange(member, row), [](int /*column*/, int& count) { ++count; }, length);
          single(PerThread(member), [&] { sum += length; });
          most = length > most ? length : most;
        },
        total, Max(longest));
    return total == 50 * 49 / 2 && longest == 49;
  }
};

TYPED_TEST(Collectives, AVectorReductionNestsInAThreadReduction) {
  expect_right_in_every_team(this->space(), ThreeLevels{});
}

template <class T>
struct NestedScans {
  int size;

  /// `counts` says whether this lane's final calls are its own, and no copies of another lane's.
  template <class Range>
  BERTH_FUNCTION bool scans(Range const& range, int last, bool counts, int& final_calls) const {
    bool right = true;
    T total = T::of(-1);
    parallel_scan(
        range,
        [&](int i, T& sum, bool final) {
          if (final) right = right && same(sum, serial_sum<T>(3, i));
          if (final && counts) final_calls += i;
          sum += T::of(i);
        },
        total);
    return right && same(total, serial_sum<T>(3, last));
  }

  BERTH_FUNCTION bool operator()(TeamMember const& member) const {
    bool first_lane = false;
    single(PerThread(member), [&] { first_lane = true; });
    int calls = 0;
    bool right = scans(TeamThreadRange(member, 3, size), size, first_lane, calls);
    right = scans(TeamVectorRange(member, 3, size), size, true, calls) && right;
    if (member.team_rank() == member.team_size() - 1) {
      right = scans(ThreadVectorRange(member, 3, size), size, true, calls) && right;
    }
    // Each lane adds its own calls, once.
    int all_calls = 0;
    parallel_reduce(
        TeamVectorRange(member, 1024),
        [&](int /*i*/, int& sum) {
          sum += calls;
          calls = 0;
        },
        all_calls);
    return right && all_calls == 3 * (size * (size - 1) / 2 - 3);
  }
};

TYPED_TEST(Collectives, NestedScansKeepTheOrderAndMakeEachFinalCallOnce) {
  for (int const size : {3, 4, 250})
    expect_right_in_every_team(this->space(), NestedScans<Affine<>>{size});
  expect_right_in_every_team(this->space(), NestedScans<Affine<5>>{70});
}

struct MembersOwn {
  BERTH_FUNCTION bool operator()(TeamMember const& member) const {
    int const rank = member.team_rank();
    int const last = member.team_size() - 1;
    auto large = Bytes<300>::of(rank);
    member.team_broadcast(large, last);
    int doubled = rank + 1;
    member.team_broadcast([](int& value) { value *= 2; }, doubled, last / 2);
    int from_team = 0;
    single(PerTeam(member), [&](int& value) { value = 10 + rank; }, from_team);
    int from_member = 0;
    single(PerThread(member), [&](int& value) { value = 20 + rank; }, from_member);
    ValLocScalar<int, int> top{rank / 2, rank};
    member.team_reduce(MaxLoc(top));
    bool scanned = true;
    parallel_scan(TeamThreadRange(member, 9), [&](int i, double& sum, bool final) {
      scanned = scanned && (!final || sum == i);
      ++sum;
    });
    return member.team_scan(rank + 1) == rank * (rank + 1) / 2 && scanned &&
           same(large, Bytes<300>::of(last)) && doubled == 2 * (last / 2 + 1) && from_team == 10 &&
           from_member == 20 + rank && top.val == last / 2 && top.loc == last / 2 * 2;
  }
};

TYPED_TEST(Collectives, BroadcastSingleTeamReduceAndTeamScan) {
  expect_right_in_every_team(this->space(), MembersOwn{});
}

/// Each member claims two places in a list that all teams fill.
struct Claim {
  Tally tally;
  int* counter;
  int* teams;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    int const first = member.team_scan(2, counter);
    parallel_for(ThreadVectorRange(member, 2), [&](int i) { tally(first + i); });
    single(PerTeam(member), [&] { atomic_add(teams, 1); });
  }
};

TYPED_TEST(Collectives, TeamScanClaimsPlacesFromACounter) {
  for (int const members : {1, 2, 50, 1024}) {
    Visits visits(this->space(), 9 * members * 2);
    Buffer<int, TypeParam> counters(this->space(), 2);
    parallel_for(TeamPolicy(this->space(), 9, members, members < 100 ? 4 : 1),
                 Claim{visits.tally(), counters.data(), counters.data() + 1});
    EXPECT_TRUE(visits.each()) << members;
    EXPECT_THAT(counters.to_host(), ::testing::ElementsAre(9 * members * 2, 9));
  }
}

}  // namespace
}  // namespace berth::test
