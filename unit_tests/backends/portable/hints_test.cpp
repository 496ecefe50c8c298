// No hint changes a result, or makes a launch fail, on any policy or pattern.

#include "support/spaces.hpp"
#include "support/visits.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Hints);

constexpr int box_rows = 61;
constexpr int columns = 173;

BERTH_FUNCTION int sum_below(int n) {
  return n * (n - 1) / 2;
}

struct Work {
  Tally tally;

  BERTH_FUNCTION void operator()(int i) const { tally(i); }
  BERTH_FUNCTION void operator()(int i, int j) const { tally(i * columns + j); }
  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    auto* const places = static_cast<int*>(member.team_scratch(0).get_shmem(columns * sizeof(int)));
    parallel_for(TeamVectorRange(member, columns),
                 [&](int j) { places[j] = member.league_rank() * columns + j; });
    member.team_barrier();
    parallel_for(TeamVectorRange(member, columns), [&](int j) { tally(places[columns - 1 - j]); });
  }
};

/// The same visits, while it sums the cells' numbers.
struct SumWork {
  Work work;

  BERTH_FUNCTION void operator()(int i, int& sum) const {
    work(i);
    sum += i;
  }
  BERTH_FUNCTION void operator()(int i, int j, int& sum) const { (*this)(i* columns + j, sum); }
  BERTH_FUNCTION void operator()(TeamMember const& member, int& sum) const {
    work(member);
    if (member.team_rank() == 0)
      sum += member.league_rank() * columns * columns + sum_below(columns);
  }
};

struct ScanWork {
  Tally tally;

  BERTH_FUNCTION void operator()(int i, int& sum, bool final) const {
    if (final) tally(sum == sum_below(i) ? i : -1);
    sum += i;
  }
};

template <class Space, class... Properties>
::testing::AssertionResult changes_nothing(Space const& space, Properties const&... hints) {
  Visits visits(space, box_rows * columns);
  auto const run = [&](auto const& policy) {
    parallel_for(prefer(policy, hints...), Work{visits.tally()});
    int sum = -1;
    parallel_reduce(prefer(policy, hints...), SumWork{{visits.tally()}}, sum);
    EXPECT_EQ(sum, sum_below(box_rows * columns));
  };
  PerTeam const scratch(columns * sizeof(int));
  run(RangePolicy(space, 0, box_rows * columns));
  run(MDRangePolicy(space, {0, 0}, {box_rows, columns}));
  run(MDRangePolicy(space, {0, 0}, {box_rows, columns}, {4, 32}));
  run(TeamPolicy(space, box_rows, AUTO, 4).set_scratch_size(0, scratch));
  run(TeamPolicy(space, box_rows, 2).set_scratch_size(0, scratch));
  run(TeamPolicy(space, box_rows, 40).set_scratch_size(0, scratch));
  parallel_scan(prefer(RangePolicy(space, 0, box_rows * columns), hints...),
                ScanWork{visits.tally()});
  return visits.each(13);
}

TYPED_TEST(Hints, Occupancy) {
  for (int const percent : {0, 1, 25, 33, 100}) {
    EXPECT_TRUE(changes_nothing(this->space(), DesiredOccupancy{percent})) << percent;
  }
  EXPECT_TRUE(changes_nothing(this->space(), DesiredOccupancy<25>{}));
  EXPECT_TRUE(changes_nothing(this->space(), MaximizeOccupancy{}));
}

TYPED_TEST(Hints, Counts) {
  for (int const count : {1, 3, 33, 700, INT_MAX}) {
    EXPECT_TRUE(changes_nothing(this->space(), BlockSize{count})) << count;
    EXPECT_TRUE(changes_nothing(this->space(), ItemsPerThread{count})) << count;
    EXPECT_TRUE(changes_nothing(this->space(), ThreadCount{count})) << count;
    EXPECT_TRUE(changes_nothing(this->space(), AdditionsPerItem{count})) << count;
    EXPECT_TRUE(changes_nothing(this->space(), Schedule{Dynamic{count}})) << count;
  }
}

TYPED_TEST(Hints, Schedules) {
  EXPECT_TRUE(changes_nothing(this->space(), Schedule{Static{}}));
  EXPECT_TRUE(changes_nothing(this->space(), Schedule{Dynamic{}}));
}

TYPED_TEST(Hints, Bounds) {
  EXPECT_TRUE(changes_nothing(this->space(), LaunchBounds<1>{}));
}

TYPED_TEST(Hints, Determinism) {
  EXPECT_TRUE(changes_nothing(this->space(), Deterministic{}));
  EXPECT_TRUE(changes_nothing(this->space(), Deterministic{}, LaunchBounds<1>{}));
}

TYPED_TEST(Hints, AllAtOnce) {
  // So few blocks are resident that each takes many tickets, and the last warp is not whole.
  for (int const block_size : {1, 45, 1000}) {
    EXPECT_TRUE(changes_nothing(this->space(), DesiredOccupancy{1}, BlockSize{block_size},
                                ItemsPerThread{1}, Schedule{Dynamic{}}, ThreadCount{2},
                                LaunchBounds<128, 2>{}))
        << block_size;
  }
}

}  // namespace
}  // namespace berth::test
