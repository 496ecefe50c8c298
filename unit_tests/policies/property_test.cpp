#include <gtest/gtest.h>

#include <berth/berth.hpp>
#include <berth/matchers.hpp>

#include "support/errors.hpp"

namespace berth::test {
namespace {

using namespace matchers;
using ::testing::AllOf;

struct Nothing {
  void operator()(auto const&... /*arguments*/) const {}
};

struct Tag {};

auto gpu_range(KernelFacts const& kernel = {}) {
  return RangePolicy(Recording(known_device("h200"), kernel), 0, 100'000'000);
}

template <class Function, class... Arguments>
constexpr bool compiles = std::is_invocable_v<Function, Arguments...>;

using HostRange = RangePolicy<Serial>;

static_assert(sizeof(HostRange) == 2 * sizeof(std::int64_t));
static_assert(sizeof(prefer(HostRange(0, 1), DesiredOccupancy<25>{}, LaunchBounds<128>{})) ==
              sizeof(HostRange));
static_assert(std::is_same_v<decltype(DesiredOccupancy{25}), DesiredOccupancy<>>);
static_assert(query(prefer(HostRange(0, 1), BlockSize{64}), BlockSize{})->value() == 64);

static_assert(compiles<decltype(prefer), HostRange, DesiredOccupancy<>>);
static_assert(!compiles<decltype(prefer), HostRange, int>);
static_assert(!compiles<decltype(require), HostRange, DesiredOccupancy<>>);
static_assert(!compiles<decltype(require), HostRange, ThreadCount, BlockSize>);
static_assert(!compiles<decltype(require), RangePolicy<Recording>, ThreadCount>);
static_assert(!std::is_convertible_v<decltype(prefer(HostRange(0, 1), BlockSize{64})), HostRange>);

TEST(Properties, AreReadBackByQuery) {
  auto const policy =
      prefer(gpu_range(), DesiredOccupancy<25>{}, Schedule{Dynamic{64}}, LaunchBounds<128, 2>{});
  EXPECT_EQ(query(policy, DesiredOccupancy{}).value_or(DesiredOccupancy{}).value(), 25);
  EXPECT_EQ(query(policy, Schedule{}).value_or(Schedule{}).chunk(), 64);
  EXPECT_TRUE(query(policy, LaunchBounds<128, 2>{}));
  EXPECT_FALSE(query(policy, LaunchBounds<256>{}));
  EXPECT_FALSE(query(policy, BlockSize{}));
  EXPECT_FALSE(query(policy, MaximizeOccupancy{}));
}

TEST(Properties, TheLastOfACategoryWins) {
  auto const quarter = prefer(gpu_range(), DesiredOccupancy{25});
  EXPECT_THAT(explain(prefer(quarter, DesiredOccupancy<50>{}), Nothing{}), HasOccupancy(50));
  auto const undone = prefer(quarter, MaximizeOccupancy{});
  EXPECT_FALSE(query(undone, DesiredOccupancy{}));
  EXPECT_THAT(explain(undone, Nothing{}),
              AllOf(HasOccupancy(100), HasOutcome("MaximizeOccupancy", Status::honoured)));
  EXPECT_THAT(explain(quarter, Nothing{}), HasOccupancy(25));
}

TEST(Properties, APreferenceNeverOverridesARequirement) {
  auto const fixed = require(gpu_range(), DesiredOccupancy{25});
  EXPECT_THAT(explain(prefer(fixed, DesiredOccupancy{75}), Nothing{}), HasOccupancy(25));
  EXPECT_THAT(explain(prefer(fixed, MaximizeOccupancy{}), Nothing{}), HasOccupancy(25));
  EXPECT_THAT(explain(require(fixed, DesiredOccupancy{75}), Nothing{}), HasOccupancy(75));
}

TEST(Properties, APreferenceGivesWayToARequirement) {
  // Blocks of one warp reach only half occupancy.
  auto const full =
      require(prefer(gpu_range(), BlockSize{32}, ItemsPerThread{3}), DesiredOccupancy{100});
  EXPECT_THAT(explain(full, Nothing{}),
              AllOf(HasOccupancy(100), HasOutcome("BlockSize", Status::ignored),
                    HasOutcome("ItemsPerThread", Status::honoured)));
  auto const large = prefer(require(gpu_range(), BlockSize{512}), LaunchBounds<128>{});
  EXPECT_THAT(explain(large, Nothing{}),
              AllOf(HasBlockSize(512), HasOutcome("LaunchBounds", Status::ignored)));
}

TEST(Properties, RequireAcceptsRoundingAndRefusesAClamp) {
  EXPECT_THAT(explain(require(gpu_range(), DesiredOccupancy{33}, BlockSize{700}), Nothing{}),
              HonoursEveryProperty());

  auto const heavy = require(gpu_range({.registers = 128}), DesiredOccupancy{50});
  bool ran = false;
  EXPECT_FAILS(parallel_for("heavy", heavy, [&](int) { ran = true; }), "'heavy'",
               "require(DesiredOccupancy)", "registers");
  EXPECT_FALSE(ran);
  EXPECT_TRUE(heavy.space().launches().empty());
  EXPECT_FAILS(explain(require(HostRange(0, 1), ThreadCount{2}), Nothing{}),
               "require(ThreadCount)");
  EXPECT_FAILS(explain(with_space(heavy, Serial{}), Nothing{}), "require(DesiredOccupancy)",
               "GPUs only");
}

TEST(Properties, SurviveCopiesAndConversionsInAnyOrder) {
  auto const one_way =
      prefer(gpu_range(), DesiredOccupancy<25>{}, BlockSize{64}, ItemsPerThread{3});
  auto other_way = prefer(gpu_range(), ItemsPerThread{1}, BlockSize{1}, DesiredOccupancy{1});
  other_way = one_way;
  auto const expected =
      AllOf(HasOccupancy(25), HasBlockSize(64), ::testing::Field(&LaunchPlan::items_per_thread, 3));
  EXPECT_THAT(explain(RangePolicy(one_way), Nothing{}), expected);
  EXPECT_THAT(explain(other_way, Nothing{}), expected);
  EXPECT_THAT(explain(with_tag<Tag>(one_way), Nothing{}), expected);
  EXPECT_THAT(explain(with_space(with_space(one_way, Serial{}), one_way.space()), Nothing{}),
              expected);

  auto teams = prefer(TeamPolicy(one_way.space(), 100'000, AUTO), DesiredOccupancy{25});
  auto const plan =
      explain(prefer(teams.set_scratch_size(0, PerTeam(5000)), BlockSize{64}), Nothing{});
  EXPECT_THAT(plan, AllOf(HasOccupancy(25), HasBlockSize(64)));
  EXPECT_EQ(plan.dynamic_shared - plan.padding, 5000);
}

TEST(Properties, RefuseValuesOutOfRange) {
  EXPECT_FAILS(DesiredOccupancy{-1}, "from 0 to 100", "-1");
  EXPECT_FAILS(DesiredOccupancy{101}, "from 0 to 100", "101");
  EXPECT_FAILS(DesiredOccupancy{(std::int64_t{1} << 32) + 25}, "from 0 to 100");
  EXPECT_FAILS(BlockSize{0}, "BlockSize must be from 1");
  EXPECT_FAILS(ItemsPerThread{-2}, "ItemsPerThread must be from 1");
  EXPECT_FAILS(ThreadCount{0}, "ThreadCount must be from 1");
  EXPECT_FAILS(Dynamic{0}, "chunk");
}

TEST(Properties, ThatDoNotApplyAreReportedAsIgnored) {
  auto const host =
      explain(prefer(HostRange(0, 10), DesiredOccupancy{25}, BlockSize{64}), Nothing{});
  EXPECT_THAT(host, AllOf(HasOutcome("DesiredOccupancy", Status::ignored),
                          HasOutcome("BlockSize", Status::ignored)));
  EXPECT_THAT(host.outcomes[0].reason, ::testing::HasSubstr("ThreadCount"));
  EXPECT_THAT(explain(prefer(gpu_range(), ThreadCount{4}), Nothing{}),
              HasOutcome("ThreadCount", Status::ignored));

  TeamPolicy const teams(gpu_range().space(), 1000, 256);
  EXPECT_THAT(explain(prefer(teams, BlockSize{64}, LaunchBounds<128>{}), Nothing{}),
              AllOf(HasBlockSize(256), HasOutcome("BlockSize", Status::ignored),
                    HasOutcome("LaunchBounds", Status::ignored)));
}

/// A user's property, which the library knows nothing of.
struct WarpsPerBlock {
  using category = WarpsPerBlock;
  static constexpr std::string_view name = "WarpsPerBlock";
  template <class Target>
  static constexpr bool applies_to = Target::execution_space::is_gpu;

  int warps = 1;

  void apply(LaunchRequest& request) const { request.block_size = 32 * warps; }
};

TEST(OwnProperty, IsCarriedPlannedAndReported) {
  auto const policy = prefer(gpu_range(), WarpsPerBlock{3}, DesiredOccupancy{33});
  EXPECT_EQ(query(policy, WarpsPerBlock{}).value_or(WarpsPerBlock{}).warps, 3);
  EXPECT_THAT(explain(policy, Nothing{}), AllOf(HasBlockSize(96), HasResidentBlocks(7),
                                                HasOutcome("WarpsPerBlock", Status::honoured)));
  EXPECT_THAT(explain(prefer(policy, WarpsPerBlock{33}), Nothing{}),
              HasOutcome("WarpsPerBlock", Status::clamped));
  EXPECT_THAT(explain(with_space(policy, Serial{}), Nothing{}),
              HasOutcome("WarpsPerBlock", Status::ignored));
  EXPECT_FAILS(explain(require(policy, WarpsPerBlock{33}), Nothing{}), "require(WarpsPerBlock)");
}

TEST(OwnProperty, SharesASettingWithABuiltInOne) {
  EXPECT_THAT(explain(prefer(gpu_range(), WarpsPerBlock{3}, BlockSize{64}), Nothing{}),
              AllOf(HasBlockSize(64), HasOutcome("WarpsPerBlock", Status::ignored)));
  EXPECT_THAT(explain(prefer(require(gpu_range(), WarpsPerBlock{3}), BlockSize{64}), Nothing{}),
              AllOf(HasBlockSize(96), HasOutcome("BlockSize", Status::ignored)));
}

}  // namespace
}  // namespace berth::test
