// Berth's tuners on Kokkos's policies, and Berth's launches in Kokkos Tools.

#include <berth/tools/tune/axes.hpp>

#include "backends/kokkos/fixture.hpp"

namespace berth::test {
namespace {

using KokkosTools = WithKokkos;
using ::testing::Each;

TEST_F(KokkosTools, EveryCandidateOfTheTunerGivesTheResult) {
  KokkosRange<> const range(0, 5000);
  Visit const visit{Ints("visits", 5000)};
  TuneOptions options = in_brief();
  options.reset = [&] { Kokkos::deep_copy(visit.visits, 0); };
  options.validate = [&] { return values_of(visit.visits) == std::vector(5000, 1); };
  Tuning const best = tune("visit", range, visit, options);
  EXPECT_NE(best.report().trials.back().status, TrialStatus::invalid) << best;
  parallel_for(prefer(range, best), visit);
  EXPECT_THAT(values_of(visit.visits), Each(1));

  Kokkos::View<std::int64_t> const sum("sum");
  options.reset = [&] { Kokkos::deep_copy(sum, -1); };
  options.validate = [&] { return values_of(sum).at(0) == 12'497'500; };
  for (Tuning const& each : {tune_reduce("sum", range, AddIndices{}, sum, options),
                             tune_scan("sums", 5000, AddIndices{}, sum, options)}) {
    EXPECT_NE(each.report().trials.back().status, TrialStatus::invalid) << each;
  }
}

TEST_F(KokkosTools, AFactoryMayMakePoliciesOfKokkos) {
  Visit const visit{Ints("visits", 64)};
  TuneOptions options = in_brief();
  options.parameters = {{"chunk", {8, 16}}};
  options.candidates = {Candidates{}};
  Factory const factory{[&](Parameters const& chosen) {
    auto const chunk = static_cast<int>(chosen["chunk"]);
    return std::pair(KokkosRange<Kokkos::Schedule<Kokkos::Dynamic>>(0, 64).set_chunk_size(chunk),
                     visit);
  }};
  EXPECT_EQ(tune(KokkosRange<>(0, 64), factory, options).report().trials.size(), 2U);
}

TEST_F(KokkosTools, TunedRunsEachItemOnceForEachCall) {
  Visit const visit{Ints("visits", 2000)};
  auto const policy = prefer(KokkosRange<>(0, 2000), Tuned{});
  for (int round = 0; round < 300; ++round) parallel_for("learnt", policy, visit);
  EXPECT_THAT(values_of(visit.visits), Each(300));
  EXPECT_TRUE(explain("learnt", policy, visit).outcome("Tuned"));
}

struct FindLeast {
  using Least = Kokkos::MinLoc<int, int>;

  KOKKOS_FUNCTION void operator()(int i, Least::value_type& least) const {
    if (i % 7 < least.val) least = {i % 7, i};
  }
};

TEST_F(KokkosTools, KokkossLaunchIsACandidateUnlessItWouldBreakAPromise) {
  if (!is_berths()) GTEST_SKIP() << "Kokkos makes all launches on this space";
  KokkosRange<> const range(0, 5000);
  Visit const visit{Ints("visits", 5000)};
  auto const offers_kokkos = [](LaunchPlan const& plan) {
    return std::ranges::any_of(detail::usual_axes(plan, 0), [](detail::SettingAxis const& axis) {
      return axis.values.back()[detail::Setting::variant] == 2;
    });
  };
  EXPECT_TRUE(offers_kokkos(explain(range, visit)));
  EXPECT_FALSE(offers_kokkos(explain(prefer(range, Deterministic{}), visit)));
  EXPECT_FALSE(offers_kokkos(explain(require(range, Schedule{Static{}}), visit)));
  EXPECT_FALSE(offers_kokkos(explain(prefer(range, Schedule{Dynamic{}}), visit)));
  FindLeast::Least::value_type least{};
  EXPECT_FALSE(offers_kokkos(explain_reduce(range, FindLeast{}, FindLeast::Least(least))));

  Tuning const best = tune("candidates", range, visit, in_brief());
  EXPECT_TRUE(std::ranges::any_of(best.report().trials, [](Trial const& trial) {
    return trial.settings.find("Variant 2") != std::string::npos;
  })) << best;
}

struct IdleTeam {
  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<>::member_type const& /*team*/) const {}
};

TEST_F(KokkosTools, EachLaunchShowsOnceUnderItsLabel) {
  KokkosRange<> const range(0, 100);
  Visit const visit{Ints("visits", 100)};
  std::int64_t sum = 0;
  auto const launch_all = [&] {
    parallel_for("loop", prefer(range, Tuned{}), visit);
    parallel_reduce("sum", range, AddIndices{}, sum);
    parallel_scan("sums", range, AddIndices{}, sum);
    parallel_for("teams", Kokkos::TeamPolicy<>(2, 1), IdleTeam{});
    parallel_for("own", RangePolicy(Serial{}, 0, 1), [](int /*i*/) {});
    static_cast<void>(explain("no launch", range, visit));
  };
  Listener::heard.clear();
  Listener::listen(true);
  launch_all();
  Listener::listen(false);
  launch_all();
  EXPECT_EQ(Listener::heard, "f loop;r sum;s sums;f teams;f own;");
}

}  // namespace
}  // namespace berth::test
