// What run-time hints do to launches.

#include <atomic>
#include <random>
#include <sstream>
#include <thread>

#include <berth/spread.hpp>

#include "support/allocations.hpp"
#include "support/hints.hpp"
#include "tools/tune/machine.hpp"

namespace berth::test {
namespace {

struct Smooth {
  void operator()(std::int64_t /*i*/) const {}
  void operator()(std::int64_t /*i*/, std::int64_t /*j*/) const {}
};

struct Sharpen : Smooth {};

using ::testing::HasSubstr;

class Rules : public WithoutTunings {
 protected:
  /// The plan that the launch ran with.
  template <class P, class Functor = Smooth>
  LaunchPlan launched(std::string_view label, P const& policy, Functor const& functor = {}) {
    parallel_for(label, policy, functor);
    EXPECT_EQ(space.launches().back(), explain(label, policy, functor));
    return space.launches().back();
  }

  Recording space{known_device("h100")};
  RangePolicy<Recording> items{space, 0, 1000};
};

TEST_F(Rules, ReachALaunchByItsLabelOrItsKernel) {
  ScopedHints const hints(
      "*traverse*: occupancy=25, block_size=128; berth::test::Smooth: block_size=32;"
      "shared [berth::test::Sharpen]: block_size=96");
  LaunchPlan const plan = launched("bvh::traverse::near", items);
  EXPECT_EQ(plan.occupancy(), 25);
  EXPECT_EQ(plan.block_size, 128);
  EXPECT_EQ(launched("", items).block_size, 32);
  EXPECT_EQ(launched("shared", items, Sharpen{}).block_size, 96);
  EXPECT_TRUE(launched("shared", items).outcomes.empty());

  std::ostringstream text;
  text << plan;
  EXPECT_THAT(text.str(), HasSubstr("run-time hint  occupancy=25 (from the rule '*traverse*: "
                                    "occupancy=25, block_size=128') honoured"));
}

TEST_F(Rules, ALaterOneWinsAndAllCanBeWithdrawn) {
  {
    ScopedHints const hints("work: block_size=64, items_per_thread=3; block_size=96");
    LaunchPlan const plan = launched("work", items);
    EXPECT_EQ(plan.block_size, 96);
    EXPECT_EQ(plan.items_per_thread, 3);
    set_hints("work: block_size=32");
    EXPECT_EQ(launched("work", items).block_size, 32);
  }
  EXPECT_TRUE(launched("work", items).outcomes.empty());
}

TEST_F(Rules, ReplaceAPreferenceButNoRequirement) {
  ScopedHints const hints("block_size=1024");
  LaunchPlan plan = launched("work", prefer(items, BlockSize{96}));
  EXPECT_EQ(plan.block_size, 1024);
  EXPECT_EQ(plan.outcomes[0].reason, "a rule replaces it");

  plan = launched("work", require(items, BlockSize{96}));
  EXPECT_EQ(plan.block_size, 96);
  EXPECT_EQ(status_of(plan, "block_size=1024"), Status::ignored);

  plan = launched("work", require(items, DesiredOccupancy{10}));
  EXPECT_EQ(status_of(plan, "DesiredOccupancy"), Status::honoured);
  EXPECT_THAT(plan.outcomes[1].reason, HasSubstr("would keep a required property"));
}

TEST_F(Rules, ThatHaveNoUseAreReportedAsIgnored) {
  ScopedHints const hints("thread_count=2, spread_method=Atomic, tile_x=4, kokkos");
  LaunchPlan const plan = launched("work", items);
  EXPECT_EQ(plan.outcomes.size(), 4U);
  for (Outcome const& each : plan.outcomes) EXPECT_EQ(each.status, Status::ignored) << each;
}

TEST_F(Rules, TileABoxUnlessItIsDeterministic) {
  ScopedHints const hints("tile_x=16, tile_y=4");
  MDRangePolicy const box(space, {0, 0}, {30, 50});
  std::vector<int> visits(std::size_t{30} * 50);
  auto const visit = [&](std::int64_t i, std::int64_t j) {
    ++visits.at(static_cast<std::size_t>(50 * i + j));
  };
  EXPECT_EQ(launched("box", box, visit).request.items, 32 * 64);
  EXPECT_EQ(space.launches().back().outcomes[0].status, Status::honoured);
  EXPECT_EQ(launched("box", prefer(box, Deterministic{}), visit).request.items, 30 * 50);
  EXPECT_EQ(space.launches().back().outcomes[1].status, Status::ignored);
  EXPECT_THAT(visits, ::testing::Each(2));
}

TEST_F(Rules, NeverHaveAScattersFunctorCalledTwice) {
  ScopedHints const hints("spread_method=OutputDriven, block_size=64");
  auto const add = [](std::int64_t i, Scatter<int> const& scatter) { scatter.add(i, 1); };
  std::vector<int> target(1'000'000);
  parallel_scatter("large", items, add, target);
  EXPECT_EQ(space.launches().back().scatter.passes, 1);
  EXPECT_EQ(space.launches().back().block_size, 64);
  EXPECT_THAT(space.launches().back().outcomes[0].reason, HasSubstr("called more often"));

  parallel_scatter("small", items, add, std::span(target).first(1000));
  EXPECT_EQ(space.launches().back().scatter.method, SpreadMethod::OutputDriven);
}

TEST_F(Rules, SteerSpreadingButStartNoSearch) {
  ScopedHints const hints(
      "berth::spread: spread_method=Subproblem, tuned; berth::interpolate: occupancy=25");
  auto plan = make_spread_plan<float>(SpreadPolicy(space, Axis::periodic(64), Axis::periodic(64)),
                                      ExpSemicircle<float>(1e-3));
  std::vector<float> const x(10, 0.5F);
  plan.set_points(x, x);
  EXPECT_EQ(explain(plan).method, SpreadMethod::Subproblem);
  EXPECT_EQ(status_of(explain(plan).launch, "tuned"), Status::ignored);

  std::vector<float> const grid(std::size_t{64} * 64);
  std::vector<float> values(10);
  plan.interpolate(grid, values);
  EXPECT_EQ(space.launches().back().request.occupancy_percent, 25);
}

TEST_F(Rules, DoNotDisturbTheOfflineTunerButOverrideItsResult) {
  ScopedHints const hints("block_size=32");
  Machine machine;
  auto const work = [&](std::int64_t i) {
    if (i == 0) machine.spend(space.launches().back().block_size == 64 ? 1e-3 : 2e-3);
  };
  Tuning const best =
      tune("work", items, work,
           {.candidates = {BlockSize{64}}, .measure = machine.options(), .progress = false});
  EXPECT_EQ(best.report().settings, "BlockSize 64");
  EXPECT_EQ(launched("work", prefer(items, best)).block_size, 32);
}

TEST_F(Rules, AreMatchedOnceForEachName) {
  ScopedHints const hints("*7: thread_count=1");
  std::vector<std::string> labels;
  labels.reserve(10'000);
  for (int i = 0; i < 10'000; ++i)
    labels.push_back("a kernel with the number " + std::to_string(i));
  auto const launch_all = [&] {
    for (auto const& label : labels) parallel_for(label, RangePolicy(Serial{}, 0, 1), Smooth{});
  };
  std::thread([&] {
    EXPECT_GT(allocations_during(launch_all), 0U);
    EXPECT_EQ(allocations_during(launch_all), 0U);
  }).join();
}

TEST_F(Rules, MayChangeWhileAnotherThreadLaunches) {
  std::atomic<bool> done = false;
  std::thread other([&] {
    while (!done) {
      int const size = explain("work", items, Smooth{}).block_size;
      ASSERT_TRUE(size == 256 || size == 64 || size == 96) << size;
    }
  });
  for (int i = 0; i < 300; ++i) {
    set_hints(i % 2 == 0 ? "block_size=64" : "block_size=96");
    static_cast<void>(explain("work", items, Smooth{}));
  }
  done = true;
  other.join();
  set_hints("");
}

}  // namespace
}  // namespace berth::test
