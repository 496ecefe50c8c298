// Tuned launches, on a fake GPU.

#include <semaphore>
#include <set>
#include <thread>

#include <malloc.h>
#include <unistd.h>

#include <berth/tools/tune/cache/file.hpp>
#include <berth/tools/tune/online/learner.hpp>

#include "support/allocations.hpp"
#include "support/hints.hpp"
#include "tools/tune/fake_gpu.hpp"

namespace berth::test {
namespace {

using ::testing::HasSubstr;
using Slowdown = std::function<double(LaunchPlan const&)>;

constexpr std::int64_t many = 40'000'000;

/// A program that launches one kernel of 100 us again and again.
class Online : public WithoutTunings {
 protected:
  void SetUp() override {
    WithoutTunings::SetUp();
    runtime.on_synchronize = [] { throw Error("a launch waited"); };
    runtime.driver_version = "1.0";
    Backend<FakeGpu>::kernel = &light;
  }

  [[nodiscard]] auto policy(std::int64_t items = many) {
    return RangePolicy(FakeGpu::on_device(device, &stream), std::int64_t{0}, items);
  }

  /// Returns their time, with that of their events, over that of launches with no hint.
  template <class Hinted>
  double run(int launches, Slowdown const& shape, Hinted const& hinted, int fence_interval = 10) {
    double spent = 0;
    double usual = 0;
    int const events = runtime.events_recorded;
    FakeWork const work{[&](LaunchPlan const& plan) {
      last = plan;
      double const base = 1e-4 * std::pow(static_cast<double>(plan.request.items) / many, power);
      double const seconds = machine.spend(base * shape(plan));
      spent += base * shape(plan);
      usual += base * shape(explain(policy(plan.request.items), FakeWork{}));
      return seconds;
    }};
    int const before = machine.runs;
    for (int i = 1; i <= launches; ++i) {
      parallel_for(label, hinted(policy(size())), work);
      if (i % fence_interval == 0) runtime.done_seconds = runtime.queued_seconds;
    }
    EXPECT_EQ(machine.runs - before, launches);
    return (spent + 2.5e-6 * (runtime.events_recorded - events)) / usual;
  }

  double run(int launches, Slowdown const& shape, int fence_interval = 10) {
    return run(
        launches, shape, [](auto const& range) { return prefer(range, Tuned{}); }, fence_interval);
  }

  LaunchPlan current() { return explain(label, prefer(policy(), Tuned{}), FakeWork{}); }
  std::string_view status() { return current().outcomes[0].reason; }

  FakeRuntime& runtime = FakeGpu::runtime();
  Machine machine;
  std::uint64_t stream = 1;
  int device = 0;
  std::string label = "kernel";
  std::function<std::int64_t()> size = [] { return many; };
  double power = 1;
  LaunchPlan last;
};

/// Fastest at `percent`, by `gain` over full occupancy.
Slowdown best_at(double percent, double gain = 0.25) {
  return [=](LaunchPlan const& plan) {
    double const occupancy = plan.occupancy();
    return occupancy < percent ? percent / occupancy
                               : 1 + gain * (occupancy - percent) / (100 - percent);
  };
}

/// The default is the best, and other settings take up to 13 times as long.
Slowdown hostile(Machine& machine) {
  std::array<double, 4> costs{};
  for (double& each : costs) each = std::exp(machine.uniform(std::log(0.005), std::log(12)));
  return [=](LaunchPlan const& plan) {
    LaunchRequest const& request = plan.request;
    return std::min(13.0, 1 + costs[0] * (100 / plan.occupancy() - 1) +
                              (request.block_size > 0 ? costs[1] : 0) +
                              (request.items_per_thread > 0 ? costs[2] : 0) +
                              (plan.chunk > 0 ? costs[3] : 0));
  };
}

TEST_F(Online, FindsTheBestOccupancyAndGainsWhileItLearns) {
  machine.noise = 0.01;
  EXPECT_THAT(status(), HasSubstr("still learning"));
  EXPECT_LT(run(1000, best_at(50)), 0.92);
  EXPECT_EQ(current().occupancy(), 50);
  EXPECT_THAT(status(), HasSubstr("settled"));
}

TEST_F(Online, ALaunchThatIsAllOverheadIsNotSearchedUnlessItsItemsGrowLong) {
  size = [] { return 256; };
  power = 0;
  int const events = runtime.events_recorded;
  run(1000, [](LaunchPlan const& /*plan*/) { return 0.06; });
  auto const tiny = [&] { return explain(label, prefer(policy(256), Tuned{}), FakeWork{}); };
  EXPECT_THAT(tiny().outcomes[0].reason, HasSubstr("nothing faster"));
  EXPECT_LE(runtime.events_recorded - events, 16);

  run(10'000, [](LaunchPlan const& plan) { return plan.block_size == 256 ? 1.0 : 0.5; });
  EXPECT_NE(tiny().block_size, 256);
}

TEST_F(Online, IsNeverMoreThanThreePercentSlowerThanNoHint) {
  double worst = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    set_tuning_cache({});
    label = "hostile " + std::to_string(seed);
    machine = Machine(seed);
    machine.noise = machine.uniform(0, 0.05);
    if (seed % 4 == 0)
      size = [&] { return static_cast<std::int64_t>(many * std::exp2(machine.uniform(0, 4))); };
    worst = std::max(worst, run(1000, hostile(machine), seed % 2 == 0 ? 10 : 1));
    size = [] { return many; };
  }
  EXPECT_LT(worst, 1.03);
  std::cout << "at worst " << worst << '\n';
}

TEST_F(Online, GivesEachThreadOneItemAtOnceIfItemsAreLong) {
  auto const taking = [](double usual, double with_one) -> Slowdown {
    return [=](LaunchPlan const& plan) { return plan.items_per_thread == 1 ? with_one : usual; };
  };
  run(5, taking(1, 0.9), 1);
  EXPECT_EQ(last.items_per_thread, 4);

  label = "long";
  run(2, taking(200, 197), 1);
  EXPECT_EQ(last.items_per_thread, 1);
  run(1000, taking(200, 197));
  EXPECT_EQ(current().items_per_thread, 1);

  label = "long, and the default is right";
  EXPECT_LT(run(1000, taking(200, 240)), 1.03);
  EXPECT_EQ(Settings(current().request), Settings());
}

TEST_F(Online, KeepsTheDefaultAmongEqualsWithSpikes) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    set_tuning_cache({});
    machine = Machine(seed);
    machine.noise = 0.01;
    machine.spike_rate = 0.2;
    run(5000, [](LaunchPlan const& /*plan*/) { return 1; });
    EXPECT_EQ(Settings(current().request), Settings()) << seed;
  }
}

TEST_F(Online, LaunchesOfUnequalWorkDoNotPassASlowerSettingOff) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    label = "unequal " + std::to_string(seed);
    machine = Machine(seed);
    double const heavy = seed % 2 == 0 ? 3 : 10;
    double const slower = seed % 4 < 2 ? 2 : 5;
    machine.pace = [&](int launch) {
      bool const is_heavy = seed % 3 == 0 ? machine.random() % 2 == 0
                                          : (launch + static_cast<int>(seed / 4)) % 2 == 0;
      return is_heavy ? heavy : 1;
    };
    EXPECT_LT(run(1000,
                  [=](LaunchPlan const& plan) {
                    return Settings(plan.request) == Settings() ? 1 : slower;
                  }),
              1.03)
        << seed;
    EXPECT_EQ(Settings(current().request), Settings()) << seed;
  }
}

TEST_F(Online, CopesWithSizesThatVary) {
  for (double const growth : {0.0, 1.0, 1.5}) {
    set_tuning_cache({});
    power = growth;
    machine.noise = 0.01;
    size = [&] { return static_cast<std::int64_t>(machine.uniform(0.5, 1.6) * many); };
    run(4000, best_at(50));
    EXPECT_EQ(current().occupancy(), 50) << growth;
    EXPECT_LT(run(1000, best_at(50)), 0.82) << growth;
  }
}

TEST_F(Online, NoticesThatItsChoiceHasGoneStale) {
  run(2000, best_at(50));
  run(1500, best_at(99.9, 0));
  EXPECT_EQ(current().occupancy(), 100);
}

TEST_F(Online, NoticesThatTheDefaultHasOvertakenItsChoice) {
  run(2000, best_at(50));
  run(18'000, [](LaunchPlan const& plan) { return plan.occupancy() == 100 ? 0.8 : 1; });
  EXPECT_EQ(current().occupancy(), 100);
}

TEST_F(Online, TimesFewLaunchesOnceSettled) {
  run(2000, best_at(50));
  int const events = runtime.events_recorded;
  run(10'000, best_at(50));
  EXPECT_LE(runtime.events_recorded - events, 2 * 20);
}

TEST_F(Online, StaysWithTheDefaultWhileNoResultComesBack) {
  int others = 0;
  run(
      5000,
      [&](LaunchPlan const& plan) {
        return others += Settings(plan.request) == Settings() ? 0 : 1, 1;
      },
      1'000'000);
  EXPECT_LE(others, 2);  // The shape is asked twice for one launch.
}

TEST_F(Online, StaysOutOfGraphCapture) {
  run(100, best_at(50));
  Settings const best(current().request);
  int const events = runtime.events_recorded;
  stream = 0;
  for (int i = 0; i < 500; ++i) {
    run(1, best_at(50));
    ASSERT_EQ(Settings(last.request), best);
  }
  EXPECT_EQ(runtime.events_recorded, events);
}

TEST_F(Online, AutoOccupancyTurnsNothingElse) {
  Slowdown const shape = [](LaunchPlan const& plan) {
    Settings settings(plan.request);
    EXPECT_EQ(settings.set(Setting::occupancy, -1), Settings());
    return best_at(50)(plan);
  };
  DesiredOccupancy<> const stored{AUTO};
  static_assert(std::is_same_v<decltype(DesiredOccupancy{AUTO}), DesiredOccupancy<>>);
  run(1000, shape, [&](auto const& range) { return prefer(range, stored); });
  EXPECT_EQ(explain(label, prefer(policy(), stored), FakeWork{}).occupancy(), 50);
  EXPECT_EQ(explain(label, prefer(policy(), stored, MaximizeOccupancy{}), FakeWork{}).occupancy(),
            100);
}

TEST_F(Online, LeavesGivenSettingsAndRequirementsAlone) {
  std::set<int> blocks;
  Slowdown const shape = [&](LaunchPlan const& plan) {
    if (plan.request.learning != detail::Learning::none) {
      EXPECT_EQ(plan.items_per_thread + plan.chunk / 32, 3);
      EXPECT_EQ(plan.request.occupancy_percent, 13);
      blocks.insert(plan.block_size);
    }
    return 1;
  };
  run(1000, shape, [](auto const& range) {
    return require(prefer(range, Tuned{}, ItemsPerThread{3}), DesiredOccupancy{13});
  });
  EXPECT_EQ(blocks, (std::set{64, 128, 256, 512}));  // 1024 cannot give 13%.
}

TEST_F(Online, ALaunchThatThrowsDoesNotEndIt) {
  FakeWork const failing{[](LaunchPlan const& /*plan*/) -> double { throw Error("no"); }};
  for (int i = 0; i < 100; ++i)
    EXPECT_FAILS(parallel_for(label, prefer(policy(), Tuned{}), failing), "no");
  run(1000, best_at(50));
  EXPECT_EQ(current().occupancy(), 50);
}

TEST_F(Online, ASettingWhoseLaunchFailsIsNotTriedAgain) {
  int failures = 0;
  FakeWork const work{[](LaunchPlan const& plan) {
    if (plan.chunk > 0) throw Error("out of memory");
    return 1e-4;
  }};
  for (int i = 0; i < 3000; ++i) {
    try {
      parallel_for(label, prefer(policy(), Tuned{}), work);
    } catch (Error const&) {
      ++failures;
    }
    runtime.done_seconds = runtime.queued_seconds;
  }
  EXPECT_EQ(failures, 1);
  EXPECT_THAT(status(), HasSubstr("nothing faster"));
}

TEST_F(Online, OnTheHostItNeverResizesTheTeamOfThreads) {
  for (auto const& [seconds, schedule] : {std::pair{5e-6, ScheduleKind::unspecified},
                                          {1e-4, ScheduleKind::unspecified},
                                          {5e-6, ScheduleKind::fixed},
                                          {1e-4, ScheduleKind::fixed}}) {
    Learner learner(
        online_axes(plan_host_launch("OpenMP", 16, {.items = many, .schedule = schedule}), 0,
                    Learning::all),
        0);
    auto const identify = [](Settings const& settings) {
      LaunchRequest request{.items = many};
      settings.apply(request);
      return std::optional(signature_of(plan_host_launch("OpenMP", 16, request), settings, 0));
    };
    std::set<std::int64_t> counts;
    for (int i = 1; i <= 1000; ++i) {
      Learner::Decision const decision = learner.next(1, i, identify);
      if (decision.ticket != 0) learner.observe(decision.ticket, {many, seconds});
      if (decision.settings.has(Setting::thread_count))
        counts.insert(decision.settings[Setting::thread_count]);
    }
    EXPECT_TRUE(learner.settled());
    EXPECT_EQ(counts, seconds < 1e-5 ? std::set<std::int64_t>{1} : std::set<std::int64_t>{});
  }
}

TEST_F(Online, AScatterWhoseTargetGrowsLearnsAsOneLaunch) {
  std::vector<int> target(80'000);
  auto const range = prefer(RangePolicy(Serial{}, 0, 1), Tuned{});
  auto const add = [](int i, Scatter<int> const& scatter) { scatter.add(i, 1); };
  auto const launch = [&](std::size_t step) {
    parallel_scatter("growing", range, add, std::span(target).first(70'000 + step));
  };
  for (std::size_t step = 0; step < 1000; ++step) launch(step);
  EXPECT_LT(allocations_during([&] {
              for (std::size_t step = 1000; step < 3000; ++step) launch(step);
            }),
            1000U);
  EXPECT_EQ(target[0], 3000);
  EXPECT_THAT(explain_scatter("growing", range, add, target).outcomes[0].reason,
              HasSubstr("nothing faster"));
}

/// In use on the heap. Under a sanitizer, it does not change.
double heap_bytes() {
  return static_cast<double>(mallinfo2().uordblks);
}

TEST_F(Online, LabelsAndSettingsThatKeepChangingNeitherGrowTheHeapNorEndLearning) {
  int step = 0;
  int ran = 0;
  auto const launch = [&](int steps) {
    for (int const end = step + steps; step < end; ++step) {
      parallel_for(step % 2 == 0 ? std::to_string(step) : "chunks",
                   prefer(RangePolicy(Serial{}, 0, 1), Tuned{}, Schedule{Dynamic{step + 1}}),
                   [&](int /*item*/) { ++ran; });
    }
  };
  launch(22'000);
  double const held = heap_bytes();
  launch(8'000);
  EXPECT_LT(heap_bytes() - held, 200e3);
  EXPECT_EQ(ran, step);

  run(1000, best_at(50));
  EXPECT_EQ(current().occupancy(), 50);
}

TEST_F(Online, ALaunchMayComeAtAnyTimeInItsThreadsLife) {
  struct Launcher {
    std::atomic<int>* ran;

    void launch() const {
      parallel_for("late", prefer(RangePolicy(Serial{}, 0, 1), Tuned{}),
                   [&](int /*item*/) { ++*ran; });
    }
    ~Launcher() { EXPECT_NO_THROW(launch()); }
  };
  std::atomic<int> ran = 0;
  auto const run_threads = [&] {
    std::vector<std::jthread> threads(256);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        thread_local Launcher const launcher{&ran};  // Made before the tuner's, so it ends after.
        launcher.launch();
      });
    }
  };
  run_threads();
  double const held = heap_bytes();
  run_threads();
  EXPECT_LT(heap_bytes() - held, 1e6);
  EXPECT_EQ(ran, 4 * 256);
}

/// The same, with a file that outlives each `restart`.
class OnlineWithAFile : public Online {
 protected:
  void SetUp() override {
    Online::SetUp();
    runtime.on_synchronize = [this] { runtime.done_seconds = runtime.queued_seconds; };
    restart();
  }

  void TearDown() override {
    Online::TearDown();
    for (char const* ending : {"", ".berth-lock"}) std::remove((path + ending).c_str());
  }

  void restart(std::string const& version = "") {
    set_tuning_cache({.path = path, .version = version});
  }

  Tuning tune_now(Slowdown const& shape) {
    return tune(label, policy(),
                FakeWork{[=](LaunchPlan const& plan) { return 1e-4 * shape(plan); }},
                {.progress = false});
  }

  std::string path = ::testing::TempDir() + "berth_learning_" + std::to_string(getpid()) + ".json";
};

TEST_F(OnlineWithAFile, TheNextRunStartsWithWhatWasLearnt) {
  run(2000, best_at(50));
  restart();
  EXPECT_THAT(status(), HasSubstr("tuning cache"));
  EXPECT_LT(run(100, best_at(50)), 0.81);
}

TEST_F(OnlineWithAFile, TunedTakesWhatTuneFindsEvenAfterItHasBegun) {
  run(10, best_at(25));
  EXPECT_EQ(explain(prefer(policy(), tune_now(best_at(25))), FakeWork{}).occupancy(), 25);
  EXPECT_LT(run(1000, best_at(25)), 0.81);
  restart();
  EXPECT_TRUE(tune_now(best_at(25)).report().from_cache);
}

TEST_F(OnlineWithAFile, AnotherDeviceDriverKernelVersionOrSizeGetsNothing) {
  static constexpr FakeKernel rebuilt{{{.registers = 30}, {.registers = 40}}};
  ASSERT_FALSE(tune_now(best_at(25)).report().is_default);
  auto const applied = [&](std::string const& version = "", std::int64_t items = many) {
    restart(version);
    return explain(label, prefer(policy(items), Tuned{}), FakeWork{}).occupancy() == 25;
  };
  EXPECT_TRUE(applied());
  EXPECT_FALSE(applied("2"));
  EXPECT_FALSE(applied("", 2 * many));
  device = 1;
  EXPECT_FALSE(applied());
  device = 0;
  runtime.driver_version = "1.1";
  EXPECT_FALSE(applied());
  runtime.driver_version = "1.0";
  Backend<FakeGpu>::kernel = &rebuilt;
  EXPECT_FALSE(applied());
}

TEST_F(OnlineWithAFile, ATuningMadeUnderContentionIsNoticedAndRedone) {
  ASSERT_FALSE(
      tune_now([](LaunchPlan const& plan) { return 5 * best_at(25)(plan); }).report().is_default);
  restart();
  run(3000, best_at(75));
  restart();
  EXPECT_EQ(current().occupancy(), 75);
}

/// A program that runs several times with BERTH_TUNING_MODE=search.
class FreeSearch : public OnlineWithAFile {
 protected:
  /// One run of the program. Returns what it leaves in the cache.
  CacheEntry search(int launches, Slowdown const& shape) {
    set_tuning_cache({.path = path, .mode = CacheMode::search});
    run(launches, shape, 1);
    restart();
    return detail::read_cache_file(path).entries.back().entry;
  }

  /// Runs it until the search has ended.
  CacheEntry search_to_end(int launches, Slowdown const& shape) {
    CacheEntry entry = search(launches, shape);
    for (runs = 1; !entry.unfinished.empty() && runs < 100; ++runs) entry = search(launches, shape);
    EXPECT_TRUE(entry.unfinished.empty());
    return entry;
  }

  int runs = 0;
};

TEST_F(FreeSearch, GainsInOneRunOfFourDozenLaunches) {
  machine.noise = 0.01;
  CacheEntry const entry = search(48, best_at(50, 1));
  EXPECT_FALSE(entry.unfinished.empty());
  EXPECT_LE(current().occupancy(), 75);
  EXPECT_GT(entry.default_seconds / entry.seconds, 1.3);
}

TEST_F(FreeSearch, GoesOnInEachRunUntilItHasTheBest) {
  machine.noise = 0.01;
  for (int const launches : {12, 36}) {
    label = std::to_string(launches);
    CacheEntry const entry = search_to_end(launches, best_at(50));
    EXPECT_LE(runs * launches, 300);
    EXPECT_NEAR(entry.default_seconds / entry.seconds, 1.25, 0.05);
    EXPECT_EQ(current().occupancy(), 50);
    EXPECT_THAT(status(), HasSubstr("tuning cache"));

    int const events = runtime.events_recorded;
    EXPECT_EQ(search(launches, best_at(25)), entry);
    EXPECT_EQ(runtime.events_recorded, events);
  }
}

TEST_F(FreeSearch, FindsASettingBeyondSlowerOnes) {
  search_to_end(60, [](LaunchPlan const& plan) {
    int const percent = plan.request.occupancy_percent.value_or(100);
    if (percent == 25) return 0.7;
    return percent == 100 ? 1.0 : 2.0;
  });
  EXPECT_EQ(current().occupancy(), 25);
}

TEST_F(FreeSearch, ForgivesASettingItsFirstLaunchInEachRun) {
  bool loaded = false;
  Slowdown const shape = [&](LaunchPlan const& plan) {
    if (plan.request.items_per_thread != 8) return 1.0;
    return std::exchange(loaded, true) ? 0.7 : 30;
  };
  while (!search(100, shape).unfinished.empty()) loaded = false;
  EXPECT_EQ(current().items_per_thread, 8);
}

TEST_F(FreeSearch, KeepsTheDefaultAmongEqualsWhereverItStops) {
  int stops = 0;
  int changed = 0;
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::remove(path.c_str());
    machine = Machine(seed);
    machine.noise = 0.05;
    machine.spike_rate = seed % 2 == 0 ? 0 : 0.1;
    for (bool more = true; more; ++stops) {
      CacheEntry const entry = search(40, [](LaunchPlan const& /*plan*/) { return 1; });
      changed += entry.settings.empty() ? 0 : 1;
      more = !entry.unfinished.empty();
    }
  }
  EXPECT_GT(stops, 20);
  EXPECT_EQ(changed, 0);
}

TEST_F(FreeSearch, KeepsTheTuningOnAPolicyAndSearchesTheRest) {
  Tuning const best = tune_now(best_at(25));
  ScopedHints const hints(label + ": tuned");
  set_tuning_cache({.mode = CacheMode::search});
  Slowdown const shape = [](LaunchPlan const& plan) {
    if (plan.request.learning != Learning::none) {
      EXPECT_EQ(plan.request.occupancy_percent, 25);
    }
    return plan.items_per_thread == 16 ? 0.5 : 1;
  };
  run(200, shape, [&](auto const& range) { return prefer(range, best); }, 1);
  EXPECT_EQ(last.items_per_thread, 16);
}

TEST(FreeLearner, FindsAGainOfAFifthThroughNoiseOfASeventh) {
  auto const plan = [](Settings const& settings) {
    LaunchRequest request{.items = many};
    settings.apply(request);
    return plan_host_launch("OpenMP", 16, request);
  };
  auto const identify = [&](Settings const& settings) {
    return std::optional(signature_of(plan(settings), settings, 0));
  };
  int found = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    Machine machine(seed);
    machine.noise = 0.14;
    Learner learner(online_axes(plan({}), 0, Learning::all), 0);
    learner.search_freely({});
    for (int i = 1; !learner.settled(); ++i) {
      Learner::Decision const decision = learner.next(1, i, identify);
      double const seconds = machine.spend(plan(decision.settings).chunk > 0 ? 0.8 : 1);
      if (decision.ticket != 0) learner.observe(decision.ticket, {many, seconds});
    }
    found += plan(learner.best()).chunk > 0 ? 1 : 0;
  }
  EXPECT_GE(found, 190);
}

TEST_F(FreeSearch, WaitsForTheTimesOfAProgramThatNeverFences) {
  constexpr int launches = 300;
  // The device ends each launch a while after the launching thread has gone on.
  std::counting_semaphore<> queued(0);
  std::atomic<double> queue_end = 0;
  std::jthread const gpu([&] {
    for (int i = 0; i < launches; ++i) {
      queued.acquire();
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      std::atomic_ref(runtime.done_seconds) = queue_end.load();
    }
  });
  FakeWork const work{[](LaunchPlan const& plan) { return 1e-4 * best_at(50)(plan); }};
  set_tuning_cache({.mode = CacheMode::search});
  for (int i = 0; i < launches; ++i) {
    parallel_for(label, prefer(policy(), Tuned{}), work);
    queue_end = runtime.queued_seconds;
    queued.release();
  }
  EXPECT_THAT(status(), HasSubstr("settled"));
  EXPECT_EQ(current().occupancy(), 50);
}

}  // namespace
}  // namespace berth::test
