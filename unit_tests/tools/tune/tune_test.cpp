// `tune` on the policies and patterns, with launches that Recording poses.

#include <limits>
#include <set>

#include <berth/tools/tune/stored.hpp>

#include "tools/tune/machine.hpp"
#include "tools/tune/released_searches.hpp"
#include "tools/tune/reproducible_sums.hpp"

namespace berth::test {
namespace {

/// The clock moves by what `cost` gives for each plan that has been recorded.
class Posing : public WithoutTunings {
 protected:
  TuneOptions options(std::function<double(LaunchPlan const&)> const& cost) {
    auto const clock = [this, cost] {
      for (LaunchPlan const& plan : space.launches()) {
        now += 1e-3 * cost(plan);
        seen.push_back(plan);
      }
      space.clear();
      return now;
    };
    return {.measure = {.clock = clock}, .progress = false};
  }

  Recording space{known_device("h200"), {.registers = 64}};
  RangePolicy<Recording, void, int> range{space, 0, 100};
  std::vector<LaunchPlan> seen;
  double now = 0;
};

struct DoNothing {
  void operator()(auto const&...) const {}
};

double small_blocks_win(LaunchPlan const& plan) {
  return plan.block_size == 64 ? 1 : 2;
}

TEST_F(Posing, TheResultIsAProperty) {
  Tuning const best = tune("k", range, DoNothing{}, options(small_blocks_win));
  EXPECT_EQ(best.report().settings, "BlockSize 64");
  LaunchPlan const plan = explain(require(range, best), DoNothing{});
  EXPECT_EQ(plan.block_size, 64);
  EXPECT_EQ(plan.outcomes[0].property, "Tuning");
  EXPECT_EQ(explain("k", prefer(range, Tuned{}), DoNothing{}).block_size, 64);
  EXPECT_EQ(explain("k", prefer(range, best, Tuning{}), DoNothing{}).block_size, 256);
}

TEST_F(Posing, KernelsThatShareALabelKeepTheirOwnTunings) {
  struct Other : DoNothing {};
  auto const large_blocks_win = [](LaunchPlan const& plan) {
    return plan.block_size == 512 ? 1 : 2;
  };
  EXPECT_FALSE(tune("k", range, DoNothing{}, options(small_blocks_win)).report().from_cache);
  EXPECT_EQ(explain("k", prefer(range, Tuned{}), Other{}).block_size, 256);
  EXPECT_FALSE(tune("k", range, Other{}, options(large_blocks_win)).report().from_cache);
  EXPECT_EQ(explain("k", prefer(range, Tuned{}), DoNothing{}).block_size, 64);
  EXPECT_EQ(explain("k", prefer(range, Tuned{}), Other{}).block_size, 512);
}

TEST_F(Posing, ALaunchWithoutALabelIsCachedUnderItsKernelsName) {
  EXPECT_FALSE(tune(range, DoNothing{}, options(small_blocks_win)).report().is_default);
  EXPECT_EQ(explain(prefer(range, Tuned{}), DoNothing{}).block_size, 64);
  EXPECT_EQ(explain(prefer(range, Tuned{}), [](int /*i*/) {}).block_size, 256);
}

TEST_F(Posing, CandidatesWithOnePlanRunOnceAndInvalidOnesNever) {
  TuneOptions given = options(small_blocks_win);
  given.candidates = {
      {BlockSize{256}, BlockSize{1024}, BlockSize{2048}, BlockSize{512}, BlockSize{512}}};
  EXPECT_EQ(tune(range, DoNothing{}, given).report().trials.size(), 3U);
  seen.clear();
  EXPECT_EQ(tune(require(range, DesiredOccupancy{13}), DoNothing{}, given).report().trials.size(),
            2U);
  for (LaunchPlan const& plan : seen) ASSERT_LT(plan.block_size, 1024);
}

struct WholeWarps {
  using category = WholeWarps;
  static constexpr std::string_view name = "WholeWarps";
  int warps;

  void apply(LaunchRequest& request) const { request.block_size = 32 * warps; }
};

TEST_F(Posing, AUsersPropertyIsTunedAndCached) {
  TuneOptions given = options([](LaunchPlan const& plan) { return plan.block_size == 96 ? 1 : 2; });
  given.candidates = {std::vector<WholeWarps>{{1}, {3}, {5}}, ItemsPerThread::candidates()};
  EXPECT_EQ(tune("k", prefer(range, BlockSize{512}), DoNothing{}, given).report().settings,
            "BlockSize 96");
  EXPECT_EQ(explain("k", prefer(range, Tuned{}, BlockSize{512}), DoNothing{}).block_size, 96);
  EXPECT_EQ(explain("k", prefer(range, Tuned{}, BlockSize{128}), DoNothing{}).block_size, 128);
}

template <class Target>
constexpr bool is_a_range = false;

template <class Space, class Tag, class Index, class Properties>
constexpr bool is_a_range<RangePolicy<Space, Tag, Index, Properties>> = true;

struct WarpsForRanges : WholeWarps {
  template <class Target>
  static constexpr bool applies_to = is_a_range<Target>;
};

TEST_F(Posing, APropertyThatNamesAPolicysTypeAppliesBesideThoseThatCanLearn) {
  auto const hinted = prefer(range, WarpsForRanges{{3}}, DesiredOccupancy{50}, Tuned{});
  EXPECT_EQ(explain(hinted, DoNothing{}).block_size, 96);
}

TEST_F(Posing, AResultGivesWhatWasTimedWhateverThePolicyHeld) {
  auto const once = prefer(range, tune(range, DoNothing{}, options(small_blocks_win)));
  EXPECT_EQ(explain(prefer(once, tune(once, DoNothing{}, options(small_blocks_win))), DoNothing{})
                .block_size,
            64);

  TuneOptions given = options(small_blocks_win);
  given.candidates = {BlockSize{64}};
  auto const hinted = prefer(range, Tuned{}, BlockSize{512});
  EXPECT_EQ(explain(prefer(hinted, tune(hinted, DoNothing{}, given)), DoNothing{}).block_size, 64);
}

TEST_F(Posing, OptionsMayBeBracedAndFollowSeveralResults) {
  TuneOptions const given = options(small_blocks_win);
  int sum = 0;
  int most = 0;
  auto const one = [](int i, int& value) { value += i; };
  auto const two = [](int i, int& value, int& largest) {
    value += i, largest = std::max(largest, i);
  };
  auto const prefix = [](int i, int& value, bool /*final*/) { value += i; };
  for (Tuning const& best :
       {tune(range, DoNothing{}, {.measure = given.measure}),
        tune_reduce("one", range, one, sum, {.measure = given.measure}),
        tune_reduce(range, one, sum, given), tune_reduce(range, two, sum, Max(most), given),
        tune_scan(range, prefix, {.measure = given.measure})}) {
    EXPECT_EQ(best.report().settings, "BlockSize 64");
  }
  EXPECT_EQ(most, 99);
}

TEST_F(Posing, AnOpenTeamSizeIsTunedAndAFixedOneIsNot) {
  Tuning const best = tune(TeamPolicy(space, 1, AUTO), DoNothing{}, options(small_blocks_win));
  EXPECT_EQ(explain(prefer(TeamPolicy(space, 1, AUTO), best), DoNothing{}).team_size, 64);
  seen.clear();
  EXPECT_TRUE(
      tune(TeamPolicy(space, 1, 8), DoNothing{}, options(small_blocks_win)).report().is_default);
  for (LaunchPlan const& plan : seen) ASSERT_EQ(plan.team_size, 8);
}

TEST_F(Posing, ABoxGetsTilesUnlessItHasItsOwnOrIsDeterministic) {
  TuneOptions given =
      options([](LaunchPlan const& plan) { return plan.request.favoured_block_size == 6 ? 1 : 2; });
  given.candidates = {{TileShape{3, 2}, TileShape{4, 4}}};
  MDRangePolicy const box(space, {0, 0}, {4, 6});
  Tuning const best = tune(box, DoNothing{}, given);
  auto const first_cells = [](auto const& policy) {
    std::vector<int> cells;
    parallel_for(policy, [&](int i, int j) { cells.push_back(10 * i + j); });
    EXPECT_EQ(cells.size(), 24U);
    return std::vector(cells.begin(), cells.begin() + 5);
  };
  EXPECT_EQ(first_cells(prefer(box, best)), (std::vector{0, 1, 2, 10, 11}));
  EXPECT_EQ(first_cells(prefer(box, best, Deterministic{})), (std::vector{0, 1, 2, 3, 4}));
  EXPECT_EQ(first_cells(prefer(MDRangePolicy(space, {0, 0}, {4, 6}, {2, 2}), best)),
            (std::vector{0, 1, 10, 11, 2}));
}

TEST_F(Posing, AUsersPropertyThatAsksForDeterminismKeepsEveryTunerFromTiling) {
  auto const tiled = [](LaunchPlan const& plan) { return plan.request.favoured_block_size > 0; };
  TuneOptions given = options([&](LaunchPlan const& plan) { return tiled(plan) ? 1 : 2; });
  MDRangePolicy const box(space, {0, 0}, {4, 6});
  auto const fixed = prefer(box, ReproducibleSums{});
  auto const add = [](int i, int j, float& value) { value += static_cast<float>(i + j); };
  float sum = 0;
  EXPECT_TRUE(tune_reduce("usual", fixed, add, sum, given).report().is_default);
  given.candidates = {TileShape{3, 2}};
  EXPECT_TRUE(tune_reduce("k", fixed, add, sum, given).report().is_default);
  EXPECT_EQ(std::ranges::count_if(seen, tiled), 0);

  Tuning const best = tune_reduce("k", box, add, sum, given);
  EXPECT_TRUE(tiled(explain_reduce(prefer(box, best), add, sum)));
  EXPECT_FALSE(tiled(explain_reduce(prefer(fixed, best), add, sum)));
  EXPECT_TRUE(tiled(explain_reduce("k", prefer(box, Tuned{}), add, sum)));
  EXPECT_FALSE(tiled(explain_reduce("k", prefer(fixed, Tuned{}), add, sum)));
}

TEST_F(Posing, SearchesUnderOneLabelAreAllKept) {
  TuneOptions usual = options(small_blocks_win);
  usual.candidates = {BlockSize{64}};
  usual.measure.min_samples = 1;
  std::vector all(5, usual);
  all[1].measure.cache = CacheState::cold;
  all[2].reset = [] {};
  all[3].measure.batch_seconds = 0.002;
  all[4].candidates = {{BlockSize{64}, BlockSize{128}}};
  for (bool const again : {false, true}) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      EXPECT_EQ(tune("k", range, DoNothing{}, all[i]).report().from_cache, again) << i;
    }
  }

  usual.candidates = {BlockSize{512}};
  usual.measure = options([](LaunchPlan const& plan) { return 1024 / plan.block_size; }).measure;
  EXPECT_EQ(tune("k", range, DoNothing{}, usual).report().settings, "BlockSize 512");
  EXPECT_EQ(explain("k", prefer(range, Tuned{}), DoNothing{}).block_size, 512) << "the last made";
}

TEST_F(Posing, CandidatesThatDifferOnlyInMemoryCapAreToldApart) {
  constexpr std::int64_t large = std::int64_t{5} << 30;
  TuneOptions given =
      options([&](LaunchPlan const& plan) { return plan.request.memory_cap == large ? 1 : 2; });
  given.candidates = {{MemoryCap{0}, MemoryCap{1 << 30}, MemoryCap{large}}};
  EXPECT_EQ(tune("k", range, DoNothing{}, given).report().trials.size(), 4U);
  Tuning const cached = tune("k", range, DoNothing{}, given);
  EXPECT_TRUE(cached.report().from_cache);
  EXPECT_EQ(cached.report().settings, "MemoryCap 5368709120");
  EXPECT_EQ(explain(prefer(range, cached), DoNothing{}).request.memory_cap, large);
}

struct SetsField {
  using category = SetsField;
  static constexpr std::string_view name = "SetsField";
  int LaunchRequest::* field;
  int value;

  void apply(LaunchRequest& request) const { request.*field = value; }
};

TEST_F(Posing, ACandidateIsTunedOrRefusedWhicheverFieldItSets) {
  TuneOptions given = options([](LaunchPlan const& plan) { return plan.chunk == 64 ? 1 : 2; });
  given.candidates = {{SetsField{&LaunchRequest::chunk, 64}, SetsField{&LaunchRequest::chunk, 96}},
                      SpreadMethod::Auto};
  EXPECT_EQ(tune(prefer(range, Schedule{Dynamic{}}), DoNothing{}, given).report().settings,
            "chunk 64");
  for (auto const field : {&LaunchRequest::dynamic_shared, &LaunchRequest::favoured_block_size,
                           &LaunchRequest::min_blocks}) {
    given.candidates = {SetsField{field, 64}};
    EXPECT_FAILS(tune(range, DoNothing{}, given), "SetsField", "cannot be tuned");
  }
}

TEST(Settings, EachIsStoredDescribedAndApplied) {
  using detail::Setting;
  using detail::Settings;
  Settings const tile =
      Settings().set(Setting::tile_x, 2).set(Setting::tile_y, 2).set(Setting::tile_z, 2);
  std::set<std::string> descriptions{"default"};
  for (detail::SettingRow const& row : detail::setting_table) {
    if (!row.run_time) continue;
    Settings settings = tile.has(row.setting) ? tile : Settings();
    if (row.setting == Setting::dynamic) settings.set(Setting::chunk, 0);
    settings.set(row.setting, 1);
    LaunchRequest request;
    settings.apply(request);
    EXPECT_EQ(Settings(request), settings) << row.name;
    EXPECT_EQ(detail::settings_named(named(settings)), settings) << row.name;
    EXPECT_TRUE(descriptions.insert(describe(settings)).second) << row.name;
  }
}

TEST_F(Posing, TheTuningsOfTheReleasedCacheStillApply) {
  set_tuning_cache({.path = BERTH_TEST_DATA "/e8f640c/tunings.json",
                    .mode = CacheMode::read_only,
                    .version = "released"});
  std::vector<std::string> settings;
  for (Tuning const& each : run_released_searches()) {
    EXPECT_TRUE(each.report().from_cache) << each;
    settings.push_back(each.report().settings);
  }
  EXPECT_THAT(settings,
              ::testing::ElementsAre("DesiredOccupancy 25, BlockSize 64, ItemsPerThread 2",
                                     "Dynamic 8", "TileShape 4x2x2",
                                     "Subproblem, SubproblemSize 500, MaximizeOccupancy, BlockSize "
                                     "96, ThreadCount 3, unroll 4"));
  EXPECT_EQ(explain("sizes", prefer(range, Tuned{}), DoNothing{}).block_size, 64);
}

TEST_F(Posing, ANanAmongTheOptionsIsAnErrorAndNoTrap) {
  TuneOptions given = options(small_blocks_win);
  given.measure.precision = std::numeric_limits<double>::quiet_NaN();
  EXPECT_FAILS(tune(range, DoNothing{}, given), "MeasureOptions::precision");
}

template <int Unroll>
struct Unrolled {
  int* ran;

  void operator()(TeamMember const& /*member*/) const { *ran = Unroll; }
};

TEST_F(Posing, AFactoryGivesCompileTimeParametersAndPolicies) {
  int ran = 0;
  Factory const factory([&](Parameters const& p) {
    auto teams = TeamPolicy(space, 1, 4).set_scratch_size(0, PerTeam(p["scratch"]));
    return with_constant<1, 2, 4>(
        p["unroll"], [&](auto unroll) { return std::pair(teams, Unrolled<unroll>{&ran}); });
  });
  TuneOptions given = options([&](LaunchPlan const& plan) {
    return (ran == 2 ? 1 : 2) * (plan.request.dynamic_shared == 64 ? 1 : 2);
  });
  given.candidates = {Candidates{}};
  given.parameters = {{"unroll", {1, 2, 4}}, {"scratch", {8, 64, 1 << 20}}};
  Tuning const best = tune(TeamPolicy(space, 1, 4), factory, given);
  EXPECT_EQ(best.report().settings, "unroll 2, scratch 64");
  EXPECT_EQ(best.report().trials.size(), 6U);  // A mebibyte cannot launch.

  ran = 0;
  factory(best.parameters(), [&](auto const& policy, auto const& functor) {
    parallel_for(prefer(policy, best), functor);
  });
  EXPECT_EQ(ran, 2);

  given.parameters[0].values.push_back(3);
  EXPECT_FAILS(tune(TeamPolicy(space, 1, 4), factory, given), "with_constant was given 3");
  EXPECT_FAILS(tune(range, DoNothing{}, given), "only through a berth::Factory");
}

TEST_F(Posing, ALaunchThatCannotRunIsAnError) {
  auto const teams = TeamPolicy(space, 1, 4).set_scratch_size(0, PerTeam(1 << 20));
  EXPECT_FAILS(tune("k", teams, DoNothing{}), "launch 'k'", "scratch");
}

TEST_F(Posing, ResetComesBeforeEachRunOrOnlyBeforeEachValidation) {
  int value = 0;
  int most = 0;
  auto const add = [&](int i) { most = std::max(most, value += i == 0 ? 1 : 0); };
  TuneOptions given = options(small_blocks_win);
  given.reset = [&] { value = 0; };
  given.validate = [&] { return value == 1; };
  for (bool const each_run : {true, false}) {
    given.reset_each_run = each_run;
    EXPECT_EQ(tune(range, add, given).report().settings, "BlockSize 64");
    EXPECT_EQ(most == 1, each_run);
    EXPECT_EQ(value, 0);
  }
}

}  // namespace
}  // namespace berth::test
