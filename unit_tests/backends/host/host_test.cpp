// What only the host spaces do.

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>

#include <berth/matchers.hpp>

#include "support/allocations.hpp"
#include "support/spaces.hpp"
#include "support/visits.hpp"

namespace berth::test {
namespace {

using ::testing::Throws;

BERTH_SUITE_ON_SPACES(Host);

TYPED_TEST(Host, AFunctorsExceptionReachesTheCaller) {
  auto const throw_at_7 = [](int i) {
    if (i == 7) throw std::range_error("seven");
  };
  RangePolicy const range(this->space(), 0, 100);
  EXPECT_THAT([&] { parallel_for(range, throw_at_7); }, Throws<std::range_error>());
  EXPECT_THAT([&] { parallel_for(prefer(range, Schedule{Dynamic{}}), throw_at_7); },
              Throws<std::range_error>());

  // The other members wait at a barrier that the thrower never reaches.
  auto const throw_in_team = [&](TeamMember const& member) {
    if (member.team_rank() == 1) throw_at_7(member.league_rank());
    member.team_barrier();
  };
  for (int const team_size : {2, 50}) {
    EXPECT_THAT([&] { parallel_for(TeamPolicy(this->space(), 10, team_size), throw_in_team); },
                Throws<std::range_error>());
  }
}

TYPED_TEST(Host, AFunctorCanLaunch) {
  auto const space = this->space();
  Visits visits(space, 18);
  Tally const tally = visits.tally();
  auto const with_scratch = [&](int league_size) {
    return TeamPolicy(space, league_size, 3).set_scratch_size(0, PerThread(4));
  };
  auto const own = [](TeamMember const& member) {
    return static_cast<int*>(member.thread_scratch(0).get_shmem(4));
  };
  parallel_for(with_scratch(2), [&](TeamMember const& outer) {
    int* const mine = own(outer);
    *mine = 3 * (3 * outer.league_rank() + outer.team_rank());
    parallel_for(with_scratch(1), [&](TeamMember const& inner) {
      *own(inner) = -100;
      inner.team_barrier();
      tally(*mine + inner.team_rank());
    });
    outer.team_barrier();
  });
  EXPECT_TRUE(visits.each());
}

std::atomic<int> touched = 0;

void add_to_total(int i) {
  touched += i;
}

TYPED_TEST(Host, TakesAFunctionAndAFunctorThatCannotBeCopied) {
  touched = 0;
  RangePolicy const range(this->space(), 0, 10);
  parallel_for(range, add_to_total);
  parallel_for(range, [factor = std::make_unique<int>(2)](int i) { touched += *factor * i; });
  EXPECT_EQ(touched, 135);
}

TEST(HostLaunch, AllocatesNothingWhenRepeated) {
  DefaultHostSpace const space;
  auto const launches = [&] {
    parallel_for("a label too long for a string's own storage",
                 prefer(RangePolicy(space, 0, 100), Schedule{Dynamic{}}), [](int) {});
    for (int const team_size : {1, 2, 40}) {
      parallel_for(require(TeamPolicy(space, 4, team_size).set_scratch_size(0, PerTeam(999)),
                           Schedule{Static{}}),
                   [](TeamMember const& member) { member.team_barrier(); });
    }
  };
  launches();
  EXPECT_EQ(allocations_during(launches), 0U);
}

#if BERTH_HAS_OPENMP

template <class P>
std::size_t threads_used(P const& policy) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  parallel_for(policy, [&](auto const& /*item*/) {
    std::scoped_lock const lock(mutex);
    threads.insert(std::this_thread::get_id());
  });
  return threads.size();
}

TEST(OpenMPLaunch, ThreadCountIsItsKnobAndOccupancyIsNot) {
  auto const all = static_cast<std::size_t>(OpenMP::concurrency());
  RangePolicy const range(OpenMP{}, 0, 10'000);
  EXPECT_EQ(threads_used(range), all);
  EXPECT_EQ(threads_used(prefer(range, DesiredOccupancy{1})), all);
  EXPECT_EQ(threads_used(prefer(range, ThreadCount{1})), 1U);
  EXPECT_EQ(threads_used(prefer(range, ThreadCount{all + 1})), all);
  EXPECT_THAT(explain(prefer(range, ThreadCount{all + 1}), [](int) {}),
              matchers::HasOutcome("ThreadCount", Status::clamped));
  EXPECT_EQ(threads_used(TeamPolicy(OpenMP{}, 1, all)), all);
}

TEST(OpenMPLaunch, ADynamicScheduleGoesOnAroundASlowItem) {
  if (OpenMP::concurrency() < 2) GTEST_SKIP() << "this needs two threads";
  // The first item ends only after all others, which a static schedule would never allow.
  std::atomic<int> done = 0;
  parallel_for(prefer(RangePolicy(OpenMP{}, 0, 1000), Schedule{Dynamic{1}}), [&](int i) {
    while (i == 0 && done < 999) std::this_thread::yield();
    ++done;
  });
  EXPECT_EQ(done, 1000);
}

#endif

}  // namespace
}  // namespace berth::test
