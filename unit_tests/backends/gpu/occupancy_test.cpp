// The occupancy that launches really get.

#include <berth/matchers.hpp>

#include "backends/gpu/census.hpp"
#include "common/gpu_api.hpp"
#include "support/hints.hpp"
#include "support/occupancy_rule.hpp"

namespace berth::test {
namespace {

using Occupancy = OnGpu;

/// Both the library's probe and a count from inside the real launch must find the planned blocks.
template <class P, class Functor>
::testing::AssertionResult is_delivered(P const& policy, Functor const& functor, Census& census) {
  auto const probed = measure_occupancy(policy, functor);
  if (census.take() != 0) return ::testing::AssertionFailure() << "the probe ran the functor";
  parallel_for(policy, functor);
  int const counted = census.take();
  if (probed.resident_blocks != probed.plan.resident_blocks ||
      counted != probed.plan.resident_blocks) {
    return ::testing::AssertionFailure() << "probed " << probed.resident_blocks << " and counted "
                                         << counted << " blocks in " << probed.plan;
  }
  return follows_the_rule(policy.space().facts(), probed.plan);
}

template <int Values, int Shared>
void expect_every_percent() {
  Gpu const space;
  Census census(space);
  CountBlocks<Values, Shared> const functor{census.counts()};
  int const league = 2 * space.facts().multiprocessors * space.facts().max_blocks;
  for (int percent = 1; percent <= 100; ++percent) {
    auto const expect = [&](auto const& policy) {
      EXPECT_TRUE(is_delivered(prefer(policy, DesiredOccupancy{percent}), functor, census));
    };
    expect(RangePolicy(space, 0, filling(space)));
    expect(MDRangePolicy(space, {0, 0}, {filling(space) / 512, 512}));
    expect(MDRangePolicy(space, {0, 0}, {filling(space) / 512, 512}, {4, 32}));
    expect(TeamPolicy(space, league, AUTO));
    expect(TeamPolicy(space, league, 128));
    expect(TeamPolicy(space, league, 256).set_scratch_size(0, PerTeam(4096)));
    expect(TeamPolicy(space, league, AUTO).set_scratch_size(0, PerTeam(20'000), PerThread(40)));
    ASSERT_FALSE(::testing::Test::HasFailure());
  }
}

TEST_F(Occupancy, IsDeliveredFromARule) {
  Gpu const space;
  Census census(space);
  ScopedHints const hints("work: occupancy=25");
  RangePolicy const range(space, 0, filling(space));
  CountBlocks<> const functor{census.counts()};
  parallel_for("work", range, functor);
  int const warps = explain("work", range, functor).block_size / space.facts().warp_size;
  EXPECT_EQ(4 * census.take() * warps, space.facts().max_warps);
}

/// nvcc takes no such lambda in the body of a test.
inline std::array<std::string_view, 2> names_of_lambdas(Gpu const& space) {
  RangePolicy const range(space, 0, 1);
  return {explain(range, BERTH_LAMBDA(int /*i*/){}).name(),
          explain(range, BERTH_LAMBDA(int /*i*/){}).name()};
}

TEST_F(OnGpu, LambdasHaveReadableNamesOfTheirOwn) {
  auto const [first, second] = names_of_lambdas(Gpu{});
  EXPECT_THAT(first, ::testing::StartsWith("berth::test::names_of_lambdas::lambda"));
  EXPECT_NE(first, second);
}

TEST_F(Occupancy, OfALightKernelAtEveryPercent) {
  expect_every_percent<0, 0>();
}

TEST_F(Occupancy, OfALightKernelWithSharedMemoryAtEveryPercent) {
  expect_every_percent<0, 3000>();
}

TEST_F(Occupancy, OfAHeavyKernelAtEveryPercent) {
  expect_every_percent<70, 0>();
}

TEST_F(Occupancy, OfAHeavyKernelWithSharedMemoryAtEveryPercent) {
  expect_every_percent<36, 9000>();
}

TEST_F(Occupancy, IsOneBlockWhereTheRequestIsWorthLess) {
  Gpu const space;
  Census census(space);
  RangePolicy const range(space, 0, filling(space) / 4);
  for (int const block_size : {32, 670, 700, 1024}) {
    for (int const percent : {0, 1, block_size > 32 ? 33 : 2}) {
      parallel_for(prefer(range, BlockSize{block_size}, DesiredOccupancy{percent}),
                   CountBlocks<>{census.counts()});
      EXPECT_EQ(census.take(), 1) << block_size << " threads at " << percent;
    }
  }
}

TEST_F(Occupancy, IsFullAgainWithoutTheHint) {
  Gpu const space;
  Census census(space);
  CountBlocks<> const functor{census.counts()};
  RangePolicy const range(space, 0, filling(space));
  EXPECT_TRUE(is_delivered(prefer(range, DesiredOccupancy{25}), functor, census));
  EXPECT_TRUE(is_delivered(range, functor, census));
  EXPECT_EQ(measure_occupancy(range, functor).percent, 100);
}

TEST_F(Occupancy, HoldsUnderADynamicScheduleAndLaunchBounds) {
  Gpu const space;
  Census census(space);
  auto const half = prefer(RangePolicy(space, 0, filling(space)), DesiredOccupancy{50});
  EXPECT_TRUE(
      is_delivered(prefer(half, Schedule{Dynamic{}}), CountBlocks<>{census.counts()}, census));

  CountBlocks<70> const heavy{census.counts()};
  if (space.facts().vendor == GpuVendor::nvidia) {
    // Without the bounds, this kernel has too many registers for half occupancy.
    EXPECT_THAT(explain(half, heavy), matchers::HasOutcome("DesiredOccupancy", Status::clamped));
  }
  auto const bounded = prefer(half, LaunchBounds<256, 4>{});
  EXPECT_THAT(explain(bounded, heavy), matchers::HonoursEveryProperty());
  EXPECT_TRUE(is_delivered(bounded, heavy, census));
}

TEST_F(Occupancy, AFunctorThatWantsEveryRegisterGetsABlockThatLaunches) {
  Gpu const space;
  Census census(space);
  CountBlocks<260> const functor{census.counts()};
  RangePolicy const range(space, 0, filling(space));
  EXPECT_TRUE(is_delivered(range, functor, census));
  EXPECT_TRUE(is_delivered(prefer(range, BlockSize{1024}), functor, census));
  if (space.facts().vendor == GpuVendor::amd) {
    // Its compiler leaves room for the largest block, unless there are launch bounds.
    EXPECT_TRUE(is_delivered(require(range, BlockSize{1024}), functor, census));
  } else {
    EXPECT_EQ(explain(range, functor).kernel.registers, 255);
    EXPECT_FAILS(parallel_for(require(range, BlockSize{1024}), functor), "registers");
  }
}

#if defined(__CUDACC__)  // amd/remarks_test.cpp has the counterpart.

template <int Registers>
__global__ void __maxnreg__(Registers) with_registers(CountBlocks<100> const functor) {
  functor();
}

template <int Registers>
void expect_model_agrees() {
  Gpu const space;
  Census census(space);
  GPU_API(FuncAttributes) compiled{};
  ASSERT_EQ(GPU_API(FuncGetAttributes)(&compiled,
                                       reinterpret_cast<void const*>(with_registers<Registers>)),
            GPU_API(Success));
  EXPECT_EQ((compiled.numRegs + 7) / 8, (Registers + 7) / 8);
  with_registers<Registers>
      <<<static_cast<unsigned>(filling(space) / 224), 224>>>({census.counts()});
  ASSERT_EQ(GPU_API(GetLastError)(), GPU_API(Success));
  EXPECT_EQ(census.take(), resident_blocks(space.facts(), {Registers}, {224}));
}

TEST_F(Occupancy, TheModelAgreesAtAwkwardRegisterCounts) {
  expect_model_agrees<41>();
  expect_model_agrees<43>();
  expect_model_agrees<92>();
}

#endif

TEST_F(Occupancy, ThePresentDeviceHasTheFactsOfItsKnownArchitecture) {
  DeviceFacts present = Gpu{}.facts();
  auto const known =
      std::ranges::find(known_devices(), present.architecture, &DeviceFacts::architecture);
  if (known == known_devices().end()) GTEST_SKIP() << "no known device has this architecture";
  present.name = known->name;
  present.multiprocessors = known->multiprocessors;
  EXPECT_TRUE(present == *known);
}

}  // namespace
}  // namespace berth::test
