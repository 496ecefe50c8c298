#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <berth/berth.hpp>
#include <berth/matchers.hpp>

namespace berth::test {
namespace {

using namespace matchers;
using namespace ::testing;

TEST(Recording, KeepsThePlanOfEachLaunchAndRunsIt) {
  Recording const posing(known_device("l40s"));
  int sum = 0;
  auto const add = [&](int i) { sum += i; };
  RangePolicy const range(posing, 0, 10);
  parallel_for(std::string("a temporary label, too long to lie inside its string"),
               prefer(range, DesiredOccupancy{25}), add);
  parallel_for("plain", range, add);
  EXPECT_EQ(explain("plain", range, add), posing.launches().back());

  EXPECT_EQ(sum, 90);
  EXPECT_THAT(posing.launches(),
              ElementsAre(AllOf(HasLabel(StartsWith("a temporary")), HasOccupancy(25)),
                          AllOf(HasLabel("plain"), HasOccupancy(100))));
  posing.clear();
  EXPECT_THAT(posing.launches(), IsEmpty());
}

TEST(Recording, RunsTeamsOfTheSizeThatTheGpuWouldGet) {
  Recording const posing(known_device("h200"), {.registers = 255});
  int members = 0;
  parallel_for(prefer(TeamPolicy(posing, 1, AUTO), BlockSize{1024}),
               [&](TeamMember const&) { ++members; });
  EXPECT_EQ(members, 256);
  EXPECT_EQ(posing.launches().at(0).team_size, 256);
}

TEST(Recording, PosesAsAnAmdGpu) {
  Recording const posing(known_device("mi300x"), {.scalar_registers = 102});
  int members = 0;
  auto const count = [&](TeamMember const&) { ++members; };
  parallel_for(prefer(TeamPolicy(posing, 1, AUTO, 64), DesiredOccupancy{25}), count);
  EXPECT_EQ(members, 4);
  EXPECT_THAT(posing.launches(), ElementsAre(AllOf(HasBlockSize(256), HasOccupancy(25))));
  EXPECT_THAT(explain("many", TeamPolicy(posing, 100'000, AUTO), count),
              AllOf(HasOccupancy(87.5), IsLimitedBy(Limit::scalar_registers)));
  EXPECT_EQ(posing.max_scratch(), 64 * 1024);
}

TEST(Recording, TakesLaunchesFromSeveralThreads) {
  Recording const posing(known_device("h200"));
  auto const launch = [&](int percent) {
    for (int i = 0; i < 500; ++i) {
      parallel_for(prefer(RangePolicy(posing, 0, 1), DesiredOccupancy{percent}), [](int) {});
    }
  };
  std::thread other(launch, 25);
  launch(50);
  other.join();
  EXPECT_EQ(std::ranges::count(posing.launches(), 25, &LaunchPlan::occupancy), 500);
  EXPECT_EQ(std::ranges::count(posing.launches(), 50, &LaunchPlan::occupancy), 500);
}

TEST(Matchers, FailOnAnotherPlanAndSayWhatItHas) {
  auto const plan = plan_launch(known_device("h200"), {.registers = 64},
                                {.items = 1 << 30, .occupancy_percent = 75});
  for (auto const& matcher :
       {HasOccupancy(75), HasLabel("other"), HasResidentBlocks(0), HasBlockSize(1), HasGridSize(1),
        IsLimitedBy(Limit::warps), HonoursEveryProperty(),
        HasOutcome("DesiredOccupancy", Status::honoured), HasOutcome("BlockSize", _)}) {
    EXPECT_THAT(plan, Not(matcher));
  }
  StringMatchResultListener why;
  ExplainMatchResult(HonoursEveryProperty(), plan, &why);
  EXPECT_THAT(why.str(), HasSubstr("clamped"));
}

}  // namespace
}  // namespace berth::test
