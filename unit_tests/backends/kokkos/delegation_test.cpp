// The launches that Berth hands to Kokkos.

#include <sstream>

#include "backends/kokkos/fixture.hpp"

namespace berth::test {
namespace {

using KokkosDelegation = WithKokkos;
using ::testing::Each;
using ::testing::HasSubstr;
using KokkosTeams = Kokkos::TeamPolicy<HostExec>;

Status status_of(LaunchPlan const& plan, std::string_view property) {
  return plan.outcome(property).value_or(Outcome{}).status;
}

struct Doubled {};

/// Each team adds up 0 to 9 by way of its scratch memory.
struct SumInScratch {
  using Scratch = Kokkos::View<int*, HostExec::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  Kokkos::View<int*, HostExec> sums{"sums", 50};

  KOKKOS_FUNCTION void operator()(KokkosTeams::member_type const& team) const {
    Scratch const terms(team.team_scratch(0), 10);
    for (int i = team.team_rank(); i < 10; i += team.team_size()) terms(i) = i;
    team.team_barrier();
    if (team.team_rank() != 0) return;
    sums(team.league_rank()) = 0;
    for (int i = 0; i < 10; ++i) sums(team.league_rank()) += terms(i);
  }

  KOKKOS_FUNCTION void operator()(Doubled /*tag*/, KokkosTeams::member_type const& team) const {
    if (team.team_rank() == 0) sums(team.league_rank()) *= 2;
  }

  static KokkosTeams policy() {
    return KokkosTeams(50, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(64));
  }
};

TEST_F(KokkosDelegation, TeamsRunWithTheirScratchMemoryAndTag) {
  SumInScratch const functor;
  parallel_for("teams", SumInScratch::policy(), functor);
  EXPECT_THAT(values_of(functor.sums), Each(45));
  parallel_for(with_tag<Doubled>(SumInScratch::policy()), functor);
  EXPECT_THAT(values_of(functor.sums), Each(90));
}

TEST_F(KokkosDelegation, HintsArePassedOnOrReportedAsIgnored) {
  for (int const percent : {0, 1, 30, 100}) {
    SumInScratch const functor;
    auto const policy = prefer(SumInScratch::policy(), DesiredOccupancy{percent},
                               Schedule{Dynamic{4}}, ItemsPerThread{2}, Deterministic{});
    parallel_for(policy, functor);
    EXPECT_THAT(values_of(functor.sums), Each(45));

    LaunchPlan const plan = explain("teams", policy, functor);
    EXPECT_EQ(plan.delegated_occupancy, std::nullopt);
    EXPECT_EQ(status_of(plan, "DesiredOccupancy"), Status::ignored);
    bool const scheduled = std::string_view(HostExec::name()) != "Serial";
    EXPECT_EQ(status_of(plan, "Schedule"), scheduled ? Status::delegated : Status::ignored);
    EXPECT_EQ(status_of(plan, "ItemsPerThread"), Status::ignored);
    EXPECT_EQ(status_of(plan, "Deterministic"), Status::ignored);
  }
}

TEST_F(KokkosDelegation, ExplainSaysSoAndARequirementIsRefused) {
  SumInScratch const functor;
  std::ostringstream text;
  text << explain("teams", SumInScratch::policy(), functor);
  EXPECT_THAT(text.str(), ::testing::ContainsRegex("'teams'.*delegated +to Kokkos, since"));
  EXPECT_FAILS(parallel_for("exact", require(SumInScratch::policy(), Deterministic{}), functor),
               "exact", "require(Deterministic)", "Kokkos");
}

struct CountTeams {
  KOKKOS_FUNCTION void operator()(KokkosTeams::member_type const& team, int& count) const {
    if (team.team_rank() == 0) ++count;
  }
};

TEST_F(KokkosDelegation, TeamsAreTunedAmongKokkossHints) {
  KokkosTeams const teams(300, Kokkos::AUTO);
  int count = 0;
  TuneOptions options = in_brief();
  options.reset = [&] { count = -1; };
  options.validate = [&] { return count == 300; };
  options.exhaustive = true;
  options.measure.budget_seconds = 2;
  Tuning const best = tune_reduce("teams", teams, CountTeams{}, Kokkos::Sum<int>(count), options);
  auto const& trials = best.report().trials;
  EXPECT_EQ(trials.size() > 1, HostExec().concurrency() > 1) << best;
  for (Trial const& trial : trials) {
    EXPECT_NE(trial.status, TrialStatus::invalid) << best;
    if (trial.settings == "default") continue;
    EXPECT_THAT(trial.settings, HasSubstr("Dynamic"));
  }
  for (int round = 0; round < 100; ++round) {
    parallel_reduce("learnt", prefer(teams, Tuned{}), CountTeams{}, count);
    ASSERT_EQ(std::exchange(count, 0), 300);
  }
}

struct Long {
  int parts[150]{};

  KOKKOS_FUNCTION void operator+=(Long const& other) { parts[149] += other.parts[149]; }
#if KOKKOS_VERSION < 30700
  void operator+=(Long const volatile& other) volatile {
    parts[149] = parts[149] + other.parts[149];
  }
#endif
};

struct ScanLongValues {
  using value_type = Long;
  int* before;

  void operator()(int i, Long& sum, bool final) const {
    if (final) before[i] = sum.parts[149];
    sum.parts[149] += 5;
  }
};

TEST_F(KokkosDelegation, AScanOfValuesTooLargeForBerthStillRuns) {
  int before[3] = {-1, -1, -1};
  Kokkos::RangePolicy<HostExec> const range(0, 3);
  parallel_scan(range, ScanLongValues{before});
  Kokkos::fence();
  EXPECT_THAT(before, ::testing::ElementsAre(0, 5, 10));
  EXPECT_TRUE(explain_scan(range, ScanLongValues{before}).delegated());
}

struct HugeFunctor {
  Ints out{"out", 2};
  int table[10'000]{};

  KOKKOS_FUNCTION void operator()(int i) const { out(i) = table[9'998 + i]; }
};

TEST_F(KokkosDelegation, AFunctorTooLargeForBerthStillRuns) {
  HugeFunctor functor;
  functor.table[9'999] = 8;
  auto const policy = prefer(KokkosRange<>(0, 2), DesiredOccupancy{50});
  parallel_for(policy, functor);
  EXPECT_THAT(values_of(functor.out), ::testing::ElementsAre(0, 8));
  EXPECT_EQ(explain(policy, functor).delegated(), on_gpu || !is_berths());
  if (!on_gpu) return;
  EXPECT_EQ(explain(policy, functor).delegated_occupancy, 50);
  EXPECT_EQ(status_of(explain(policy, functor), "DesiredOccupancy"), Status::delegated);
}

}  // namespace
}  // namespace berth::test
