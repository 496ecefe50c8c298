// From the threads' clocks to advice, with times that are made up, and so the same on every run.

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <berth/core/device/known_devices.hpp>
#include <berth/core/planner/planner.hpp>
#include <berth/tools/profile/advice.hpp>
#include <berth/tools/profile/forks.hpp>

namespace berth::detail::profile {
namespace {

/// In microseconds. A thread with a negative time has no work.
struct MadeUpCall {
  std::vector<int> busy;
  int overhead = 2;
  int merge = 0;
  int items = 1000;
  Method method = Method::automatic;
};

class ProfileAdvice : public ::testing::Test {
 protected:
  ProfileAdvice() { profile.processors = 4; }

  void add(int calls, MadeUpCall const& call) {
    auto const threads = static_cast<int>(call.busy.size());
    Forks forks;
    Lane* lane = forks.fork(threads, threads, 0);
    Nanoseconds time = 0;
    for (int const busy : call.busy) {
      *lane++ = Lane{.share = busy < 0 ? WorkShare::nothing : WorkShare::fixed,
                     .start = 0,
                     .end = busy * microsecond};
      time = std::max(time, (busy + call.overhead) * microsecond);
    }
    forks.join(time);
    forks.begin_merge(time);
    time += call.merge * microsecond;
    forks.end_merge(time);

    LaunchPlan plan = plan_host_launch("OpenMP", threads, {.items = call.items});
    plan.scatter.method = call.method;
    row.add_plan(plan);
    for (int i = 0; i < calls; ++i) forks.add_to(row.use, time, plan);
    row.calls += calls;
    row.host += calls * time;
  }

  [[nodiscard]] std::string advice() const {
    std::string all;
    for (Finding const& finding : advise(profile)) all.append(finding.kind).append(";");
    return all;
  }

  [[nodiscard]] bool says(char const* words) const {
    return advise(profile).at(0).text.find(words) != std::string::npos;
  }

  Profile profile;
  Row& row = profile.row_for(nullptr, "work", "Work", "OpenMP", -1);
};

TEST_F(ProfileAdvice, IsNoneForEvenWork) {
  add(100, {.busy = {100, 104, 97, 110}, .merge = 5});
  EXPECT_EQ(advice(), "");
  EXPECT_EQ(row.use.threads.at(2).busy, 9700 * microsecond);
  EXPECT_EQ(row.use.threads.at(2).waiting, 1500 * microsecond);
}

TEST_F(ProfileAdvice, NamesTheThreadWithTooMuchWork) {
  add(100, {.busy = {100, 100, 500, 100}});
  EXPECT_EQ(advice(), "imbalance;");
  EXPECT_TRUE(says("Thread 2 works 2.5 times as long"));
  EXPECT_TRUE(says("costs 60%"));
}

TEST_F(ProfileAdvice, OffersOwnersCopiesAndNoSchedule) {
  add(100, {.busy = {100, 100, 500, 100}, .method = Method::output_driven});
  EXPECT_TRUE(says("Try SpreadMethod::Subproblem."));
}

TEST_F(ProfileAdvice, TakesOneUnevenCallOnTooFewProcessorsForChance) {
  profile.processors = 2;
  add(1, {.busy = {1000, 1000, 9000, 1000}});
  EXPECT_EQ(advice(), "oversubscription;");
}

TEST_F(ProfileAdvice, LeavesOutBerthsOwnSteps) {
  add(100, {.busy = {100, 500}});
  row.label = "berth::bvh::split";
  EXPECT_EQ(advice(), "");
}

TEST_F(ProfileAdvice, SeesImbalanceThatMovesBetweenThreads) {
  add(50, {.busy = {100, 500}});
  add(50, {.busy = {500, 100}});
  EXPECT_EQ(advice(), "imbalance;");
  EXPECT_TRUE(says("The busiest thread"));
}

TEST_F(ProfileAdvice, IgnoresAThreadThatOnceLostItsCore) {
  add(99, {.busy = {100, 100}});
  add(1, {.busy = {100, 50'000}, .merge = 50'000});
  EXPECT_EQ(advice(), "");
}

TEST_F(ProfileAdvice, DoesNotTakeTurnsOnACoreForImbalance) {
  add(50, {.busy = {900, 100, 100, 100, 100}});
  add(50, {.busy = {100, 100, 900, 100, 100}});
  EXPECT_EQ(advice(), "oversubscription;");
  EXPECT_TRUE(says("5 threads ran at once on 4 processors"));
}

TEST_F(ProfileAdvice, SaysWhenOneThreadWouldBeFaster) {
  add(100, {.busy = {1, 1, 1, 1}, .overhead = 5});
  EXPECT_EQ(advice(), "small_work;");
  EXPECT_TRUE(says("4 us of work in all, and spends 5 us"));
  EXPECT_TRUE(says("ThreadCount{1}"));
}

TEST_F(ProfileAdvice, LetsLargeCallsOutweighManySmallOnes) {
  add(100, {.busy = {1, 1, 1, 1}, .overhead = 5});
  add(5, {.busy = {1000, 1000, 1000, 1000}});
  EXPECT_EQ(advice(), "");
}

TEST_F(ProfileAdvice, SaysWhenTheMergeDominates) {
  add(100, {.busy = {98, 98}, .merge = 300});
  EXPECT_EQ(advice(), "merge;");
  EXPECT_TRUE(says("75%"));
}

TEST_F(ProfileAdvice, TellsTooFewItemsFromImbalance) {
  add(100, {.busy = {500, 500, -1, -1}, .items = 2});
  EXPECT_EQ(advice(), "few_items;");
}

TEST_F(ProfileAdvice, NamesLocalMemoryThatIsMoreThanUsual) {
  add(100, {.busy = {100, 100}});
  auto const advice_for = [&](char const* device, int bytes) {
    row.plan = plan_launch(known_device(device), {.registers = 128, .local_memory = bytes},
                           {.items = 1'000'000});
    return advice();
  };
  EXPECT_EQ(advice_for("h100", 40), "");
  EXPECT_EQ(advice_for("h100", 400), "local_memory;");
  EXPECT_TRUE(says("400 bytes of local memory, beside 128 registers"));
  EXPECT_EQ(advice_for("mi250x", 400), "local_memory;");
  EXPECT_TRUE(says("launch bounds of 256 threads"));
}

}  // namespace
}  // namespace berth::detail::profile
