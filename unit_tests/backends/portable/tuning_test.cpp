// The tuners on real clocks. Which setting wins is left open; the results must be right.

#include <thread>

#include "support/spaces.hpp"
#include "support/visits.hpp"
#include "tools/tune/reproducible_sums.hpp"

#if BERTH_GPU_COMPILER
#include "backends/gpu/streams.hpp"
#endif

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Tuners);

TuneOptions briefly() {
  return {.measure = {.budget_seconds = 0.2, .batch_seconds = 1e-5, .warm_up_seconds = 0},
          .retune = true};
}

struct AddUpIndices {
  BERTH_FUNCTION void operator()(int i, std::int64_t& sum) const { sum += i; }
  BERTH_FUNCTION void operator()(int i, std::int64_t& sum, bool /*final*/) const { sum += i; }
};

struct TallyCells {
  Tally tally;

  BERTH_FUNCTION void operator()(int i, int j) const { tally(i * 70 + j); }
};

TYPED_TEST(Tuners, EveryCandidateOfAReductionAndAScanGivesTheResult) {
  RangePolicy const range(this->space(), 0, 5000);
  std::int64_t sum = 0;
  TuneOptions options = briefly();
  options.reset = [&] { sum = -1; };
  options.validate = [&] { return sum == 12'497'500; };
  for (Tuning const& best : {tune_reduce("sum", range, AddUpIndices{}, sum, options),
                             tune_scan("sums", range, AddUpIndices{}, Sum(sum), options)}) {
    EXPECT_NE(best.report().trials.back().status, TrialStatus::invalid) << best;
    EXPECT_GT(best.timing().lower, 0);
    parallel_reduce(prefer(range, best), AddUpIndices{}, sum);
    EXPECT_EQ(sum, 12'497'500);
  }
}

struct TallyTeams {
  Tally tally;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    if (member.team_rank() == 0) tally(member.league_rank());
  }
};

TYPED_TEST(Tuners, EveryCandidateOfALeagueRunsEachTeamOnce) {
  TeamPolicy const teams(this->space(), 3, AUTO);
  Buffer<int, TypeParam> counts(teams.space(), 4);
  TallyTeams const functor{{counts.data(), 3}};
  TuneOptions options = briefly();
  options.reset = [&] { counts.zero(); };
  options.validate = [&] { return counts.to_host() == std::vector{1, 1, 1, 0}; };
  Tuning const best = tune(teams, functor, options);
  EXPECT_NE(best.report().trials.back().status, TrialStatus::invalid) << best;
  parallel_for(prefer(teams, Tuned{}), functor);
  EXPECT_TRUE(options.validate());
}

TYPED_TEST(Tuners, ATunedBoxRunsEachCellOnceACall) {
  set_tuning_cache({});
  Visits visits(this->space(), 50 * 70);
  auto const box = prefer(MDRangePolicy(this->space(), {0, 0}, {50, 70}), Tuned{});
  for (int i = 0; i < 1000; ++i) {
    parallel_for("box", box, TallyCells{visits.tally()});
    if (i % 10 == 0) box.space().fence();
  }
  EXPECT_TRUE(visits.each(1000));
}

/// The order of the additions shows in the sum.
struct AddReciprocals {
  BERTH_FUNCTION void operator()(int i, int j, float& sum) const {
    sum += (j % 2 == 0 ? 1000.0F : -999.0F) / static_cast<float>(1 + (i * 31 + j * 17) % 101);
  }
};

TYPED_TEST(Tuners, ATunedBoxKeepsItsBitsUnderAUsersDeterministicProperty) {
  set_tuning_cache({});
  auto const box = prefer(MDRangePolicy(this->space(), {0, 0}, {40, 300}), ReproducibleSums{});
  float expected = 0;
  parallel_reduce(box, AddReciprocals{}, expected);
  for (int i = 0; i < 600; ++i) {
    float sum = 0;
    parallel_reduce("bits", prefer(box, Tuned{}), AddReciprocals{}, sum);
    ASSERT_EQ(sum, expected) << i;
  }
}

TYPED_TEST(Tuners, ThreadsShareOneTunedReductionOfManySizes) {
  auto const work = [space = this->space()] {
    for (int size = 0; size < 600; ++size) {
      std::int64_t sum = -1;
      parallel_reduce("shared", prefer(RangePolicy(space, 0, size), Tuned{}, ThreadCount{1}),
                      AddUpIndices{}, sum);
      ASSERT_EQ(sum, size * (size - 1) / 2);
    }
  };
  std::jthread const other(work);
  work();
}

TYPED_TEST(Tuners, MeasuresWithAWarmAndAColdCache) {
  Visits visits(this->space(), 1000);
  for (CacheState const cache : {CacheState::warm, CacheState::cold}) {
    Timing const timing = measure(
        this->space(), [&] { parallel_for(RangePolicy(this->space(), 0, 1000), visits.tally()); },
        {.max_samples = 2, .warm_up_seconds = 0, .cache = cache});
    EXPECT_GT(timing.lower, 0);
    EXPECT_EQ(timing.samples.size(), 2U);
  }
}

#if BERTH_GPU_COMPILER
TYPED_TEST(Tuners, ACaptureGetsOneKernelForEachLaunchAndNoTiming) {
  set_tuning_cache({});
  auto const stream = new_stream();
  auto const other = new_stream();
  Gpu const space(stream.get());
  Visits captured(space, 1000);
  Visits beside(Gpu(other.get()), 1000);
  auto const launch = [](NativeStream on, Tally tally) {
    parallel_for("captured", prefer(RangePolicy(Gpu(on), 0, 1000), Tuned{}), tally);
  };
  auto const graph = capture(stream.get(), [&] {
    for (int i = 0; i < 300; ++i) {
      launch(stream.get(), captured.tally());
      launch(other.get(), beside.tally());
    }
    EXPECT_FAILS(tune(RangePolicy(space, 0, 1000), captured.tally()), "being captured");
  });
  EXPECT_TRUE(captured.each(0));
  check(GPU_API(GraphLaunch)(graph.get(), stream.get()));
  EXPECT_TRUE(captured.each(300));
  EXPECT_TRUE(beside.each(300));
}
#endif

}  // namespace
}  // namespace berth::test
