#include <cstdint>

#include "support/spaces.hpp"
#include "support/visits.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Teams);

struct Tag {};

struct TallyMember {
  Tally tally;
  int league_size;
  int team_size;

  BERTH_FUNCTION void operator()(Tag /*tag*/, TeamMember const& member) const {
    bool const sizes_right = member.league_size() == league_size && member.team_size() == team_size;
    tally(sizes_right ? member.league_rank() * team_size + member.team_rank() : -1);
  }
};

TYPED_TEST(Teams, RunEachMemberOnce) {
  for (int const league_size : {0, 1, 37}) {
    for (int const team_size : {1, 2, 3, 32, 100, 1024}) {
      Visits visits(this->space(), league_size * team_size);
      parallel_for(TeamPolicy<TypeParam, Tag>(this->space(), league_size, team_size),
                   TallyMember{visits.tally(), league_size, team_size});
      EXPECT_TRUE(visits.each()) << league_size << " teams of " << team_size;
    }
  }
}

/// Each member reads scratch bytes that another wrote, twice over, and tallies if all are right.
/// `Kernel` only makes further kernels of the same signature.
template <int Kernel = 0>
struct Exchange {
  Tally tally;
  int team_bytes;
  int thread_bytes = 0;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    auto* const shared = static_cast<std::uint8_t*>(member.team_scratch(0).get_shmem(team_bytes));
    auto* const own = static_cast<std::uint8_t*>(member.thread_scratch(0).get_shmem(thread_bytes));
    auto const mark = static_cast<std::uint8_t>(member.team_rank());
    for (int i = 0; i < thread_bytes; ++i) own[i] = mark;

    bool right = member.team_shmem().get_shmem(8) == nullptr &&
                 member.team_scratch(1).get_shmem(1) == nullptr;
    for (int round = 0; round < 2; ++round) {
      auto const value = [&](int i) {
        return static_cast<std::uint8_t>(7 * i + member.league_rank() + round);
      };
      parallel_for(TeamThreadRange(member, team_bytes), [&](int i) { shared[i] = value(i); });
      member.team_barrier();
      parallel_for(TeamThreadRange(member, team_bytes), [&](int i) {
        right = right && shared[team_bytes - 1 - i] == value(team_bytes - 1 - i);
      });
      member.team_barrier();
    }
    for (int i = 0; i < thread_bytes; ++i) right = right && own[i] == mark;
    if (!right || member.team_rank() == 0) tally(right ? member.league_rank() : -1);
  }
};

template <int Kernel = 0, class Space, class Size>
::testing::AssertionResult exchanges(Space const& space, Size team_size, int team_bytes,
                                     int thread_bytes = 0) {
  Visits visits(space, 9);
  TeamPolicy teams(space, 9, team_size);
  teams.set_scratch_size(0, PerTeam(team_bytes), PerThread(thread_bytes));
  Exchange<Kernel> const exchange{visits.tally(), team_bytes, thread_bytes};
  parallel_for("exchange", teams, exchange);
  parallel_for("exchange", prefer(teams, DesiredOccupancy{10}, Schedule{Dynamic{2}}), exchange);
  return visits.each(2);
}

TYPED_TEST(Teams, ShareScratchAcrossABarrier) {
  for (int const team_size : {1, 2, 5, 64, 200}) {
    EXPECT_TRUE(exchanges(this->space(), team_size, 1001, 13)) << team_size;
  }
  EXPECT_TRUE(exchanges(this->space(), AUTO, 1001, 2000));
}

TYPED_TEST(Teams, GetScratchUpToTheAdvertisedMaximum) {
  int const most = TeamPolicy(this->space(), 1, AUTO).scratch_size_max(0);
  EXPECT_TRUE(exchanges(this->space(), 64, 49'153));
  EXPECT_TRUE(exchanges(this->space(), 64, most));
  EXPECT_TRUE(exchanges(this->space(), AUTO, most));
  EXPECT_FAILS(exchanges(this->space(), 64, most + 1), "'exchange'", "scratch",
               "maximum of " + std::to_string(most));
  EXPECT_FAILS(exchanges(this->space(), 64, most - 64, 8), "scratch", "maximum");
}

TYPED_TEST(Teams, TwoKernelsOfOneSignatureEachGetTheirScratch) {
  if (this->space().max_scratch() < 96 * 1024) GTEST_SKIP() << "this device has less than 96 KiB";
  EXPECT_TRUE(exchanges<1>(this->space(), 32, 96 * 1024));
  EXPECT_TRUE(exchanges<2>(this->space(), 32, 64 * 1024));
  EXPECT_TRUE(exchanges<1>(this->space(), 32, 96 * 1024));
}

/// Fills all of level 1 and a word of level 0, and tallies if all is as it wrote it.
struct FillLevel1 {
  static constexpr int words = 1001;
  Tally tally;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    auto const take = [](ScratchSpace const& scratch, std::size_t count) {
      return static_cast<int*>(scratch.get_shmem(count * sizeof(int)));
    };
    int* const near = take(member.thread_scratch(0), 1);
    int* const shared = take(member.team_scratch(1), words);
    int* const own = take(member.thread_scratch(1), 2);
    int const team = member.league_rank();
    *near = own[0] = own[1] = -member.team_rank();
    parallel_for(TeamThreadRange(member, words), [&](int i) { shared[i] = team + i; });
    member.team_barrier();

    bool right = *near == -member.team_rank() && own[0] == *near && own[1] == *near &&
                 take(member.team_scratch(1), 2) == nullptr;
    parallel_for(TeamThreadRange(member, words),
                 [&](int i) { right = right && shared[words - 1 - i] == team + words - 1 - i; });
    if (!right || member.team_rank() == 0) tally(right ? team : -1);
  }

  BERTH_FUNCTION void operator()(TeamMember const& member, int& members) const {
    (*this)(member);
    ++members;
  }
};

TYPED_TEST(Teams, HaveScratchOfLevel1ToThemselves) {
  int const league_size = std::is_same_v<TypeParam, Recording> || !TypeParam::is_gpu ? 20 : 20'000;
  for (int const team_size : {1, 3, 64}) {
    Visits visits(this->space(), league_size);
    TeamPolicy teams(this->space(), league_size, team_size);
    teams.set_scratch_size(0, PerThread(sizeof(int)))
        .set_scratch_size(1, PerTeam(FillLevel1::words * sizeof(int)), PerThread(2 * sizeof(int)));
    FillLevel1 const fill{visits.tally()};
    int members = 0;
    parallel_for(teams, fill);
    parallel_for(prefer(teams, DesiredOccupancy{10}, ItemsPerThread{3}, Schedule{Static{}}), fill);
    parallel_reduce(teams, fill, members);
    EXPECT_EQ(members, league_size * team_size);
    EXPECT_TRUE(visits.each(3)) << team_size;
  }
}

struct CountMembers {
  BERTH_FUNCTION void operator()(TeamMember const& /*member*/) const {}
  BERTH_FUNCTION void operator()(TeamMember const& /*member*/, int& members) const { ++members; }
};

TYPED_TEST(Teams, TellTheLargestSizeThatLaunchesAndTheOneForAuto) {
  auto const teams_of = [&](auto members) {
    return TeamPolicy(this->space(), 2, members, 2).set_scratch_size(0, PerThread(4096));
  };
  CountMembers const count;
  int members = 0;
  int const most = teams_of(1).team_size_max(count, ParallelReduceTag{});
  parallel_reduce(teams_of(most), count, members);
  EXPECT_EQ(members, 2 * most);
  EXPECT_FAILS(parallel_reduce(teams_of(most + 1), count, members), "scratch", "maximum");
  EXPECT_EQ(teams_of(AUTO).team_size_max(count, Sum(members), ParallelReduceTag{}), most);
  EXPECT_EQ(TeamPolicy(this->space(), 2, AUTO).team_size_max(count, ParallelForTag{}), 1024);

  EXPECT_EQ(teams_of(3).team_size_recommended(count, ParallelForTag{}),
            explain(teams_of(AUTO), count).team_size);
}

struct Nested {
  static constexpr int rows = 13;
  static constexpr int columns = 45;
  Tally tally;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    int const first = member.league_rank() * rows * columns;
    parallel_for(TeamThreadRange(member, -3, rows - 3), [&](int row) {
      parallel_for(ThreadVectorRange(member, columns),
                   [&](int column) { tally(first + (row + 3) * columns + column); });
    });
    parallel_for(TeamVectorRange(member, first, std::int64_t{first} + std::int64_t{rows} * columns),
                 tally);
    parallel_for(TeamVectorRange(member, INT_MAX - rows * columns, INT_MAX),
                 [&](int i) { tally(first + (INT_MAX - 1 - i)); });
    parallel_for(TeamThreadRange(member, 5, 2), [&](int /*i*/) { tally(-1); });
  }
};

TYPED_TEST(Teams, NestedRangesRunEachIndexOnce) {
  for (int const vector_length : {1, 2, 8, 32, most_lanes(this->space())}) {
    Visits visits(this->space(), 5 * Nested::rows * Nested::columns);
    parallel_for(TeamPolicy(this->space(), 5, 7, vector_length), Nested{visits.tally()});
    parallel_for(TeamPolicy(this->space(), 5, AUTO, vector_length), Nested{visits.tally()});
    EXPECT_TRUE(visits.each(6)) << vector_length;
  }
}

/// The lanes of a member read what its other lanes wrote in the loop before.
struct AcrossLanes {
  static constexpr int values = 50;
  Tally tally;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    auto const& scratch = member.thread_scratch(0);
    scratch.get_shmem(1);
    auto* const own =
        static_cast<int*>(scratch.get_shmem_aligned(values * sizeof(int), alignof(int)));
    parallel_for(ThreadVectorRange(member, values),
                 [&](int i) { own[i] = member.team_rank() * values + i; });
    parallel_for(ThreadVectorRange(member, values), [&](int i) { tally(own[values - 1 - i]); });
  }
};

TYPED_TEST(Teams, LanesSeeEachOthersWritesAfterAVectorLoop) {
  Visits visits(this->space(), 11 * AcrossLanes::values);
  parallel_for(TeamPolicy(this->space(), 3, 11, 8)
                   .set_scratch_size(0, PerThread((AcrossLanes::values + 1) * sizeof(int))),
               AcrossLanes{visits.tally()});
  EXPECT_TRUE(visits.each(3));
}

}  // namespace
}  // namespace berth::test
