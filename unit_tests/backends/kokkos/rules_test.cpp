// Run-time hints on Kokkos's policies.

#include <set>
#include <thread>

#include "backends/kokkos/fixture.hpp"
#include "support/hints.hpp"

namespace berth::test {
namespace {

using KokkosRules = WithKokkos;

struct SumOfIndices {
  KOKKOS_FUNCTION void operator()(int i, std::int64_t& sum) const { sum += i; }
};

struct CountUp {
  KOKKOS_FUNCTION void operator()(int /*i*/, std::int64_t& count, bool /*final*/) const { ++count; }
};

struct VisitEachTeam {
  Ints visits;

  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<>::member_type const& team) const {
    ++visits(team.league_rank());
  }
};

TEST_F(KokkosRules, HandEachPatternBackToKokkos) {
  KokkosRange<> const range(0, 1000);
  Visit const visit{Ints("visits", 1000)};
  std::int64_t sum = 0;
  std::int64_t most = 0;
  EXPECT_EQ(explain("back", range, visit).delegated(), !is_berths());

  ScopedHints const hints("back: kokkos");
  EXPECT_TRUE(explain("back", range, visit).delegated());
  EXPECT_EQ(status_of(explain("back", range, visit), "kokkos"), Status::honoured);
  EXPECT_TRUE(explain_reduce("back", range, SumOfIndices{}, sum).delegated());
  EXPECT_TRUE(
      explain_reduce("back", range, SumOfIndices{}, Kokkos::Sum<std::int64_t>(most)).delegated());
  EXPECT_TRUE(explain_scan("back", range, CountUp{}, most).delegated());

  Listener::heard.clear();
  Listener::listen(true);
  parallel_for("back", range, visit);
  parallel_reduce("back", range, SumOfIndices{}, sum);
  parallel_scan("back", range, CountUp{}, most);
  Listener::listen(false);
  EXPECT_EQ(Listener::heard, "f back;r back;s back;");
  EXPECT_THAT(values_of(visit.visits), ::testing::Each(1));
  EXPECT_EQ(sum, 499'500);
  EXPECT_EQ(most, 1000);
}

TEST_F(KokkosRules, KeepWhatOnlyBerthCanDo) {
  if (!is_berths()) GTEST_SKIP() << "Kokkos makes all launches on this space";
  KokkosRange<> const range(0, 1000);
  std::int64_t sum = 0;
  ScopedHints const hints("kokkos");
  for (LaunchPlan const& plan :
       {explain_reduce(range, SumOfIndices{}, Sum(sum)),
        explain_reduce(prefer(range, Deterministic{}), SumOfIndices{}, sum),
        explain_reduce(require(range, Schedule{Dynamic{}}), SumOfIndices{}, sum)}) {
    EXPECT_FALSE(plan.delegated()) << plan;
    EXPECT_EQ(status_of(plan, "kokkos"), Status::ignored) << plan;
  }
}

TEST_F(KokkosRules, ReachTeams) {
  ScopedHints const hints(on_gpu ? "occupancy=25" : "dynamic=1");
  Kokkos::TeamPolicy<> const teams(100, 1);
  VisitEachTeam const count{Ints("teams", 100)};
  parallel_for(teams, count);
  EXPECT_THAT(values_of(count.visits), ::testing::Each(1));
  if (std::string_view(Exec::name()) == "Serial") return;
  EXPECT_EQ(explain(teams, count).outcomes[0].status,
            on_gpu ? Status::honoured : Status::delegated);
}

TEST_F(KokkosRules, TunedLeavesTheHostsThreadsAndScheduleAlone) {
  ScopedHints const hints("tuned");
  std::vector<std::set<std::thread::id>> runners(64);
  auto const note = [&](int i) {
    runners[static_cast<std::size_t>(i)].insert(std::this_thread::get_id());
  };
  for (int round = 0; round < 3000; ++round) {
    parallel_for("numbered", Kokkos::RangePolicy<HostExec>(0, 64), note);
  }
  EXPECT_THAT(runners, ::testing::Each(::testing::SizeIs(1)));
}

}  // namespace
}  // namespace berth::test
