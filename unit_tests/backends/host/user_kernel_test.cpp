// How a user's own kernel is planned, and how it passes the pipeline. No kernel runs here.

#include <bit>
#include <random>
#include <sstream>

#include <berth/matchers.hpp>

#include "support/errors.hpp"
#include "support/hints.hpp"
#include "tools/tune/fake_gpu.hpp"

namespace berth::test {
namespace {

using namespace matchers;
using ::testing::AllOf;
using ::testing::HasSubstr;

void stand_in(float* /*data*/, int /*n*/) {
  FAIL() << "Recording ran a GPU's kernel";
}

template <class P>
LaunchPlan plan_of_grid(P const& policy) {
  return explain_kernel("own", policy, stand_in, nullptr, 1);
}

Recording posing_as(std::string_view device, KernelFacts const& kernel = {}) {
  return Recording(known_device(device), kernel);
}

/// Blocks of whole rows of 32, with 100 bytes for each thread, over 2^24 cells.
KernelShape in_rows(int threads) {
  return {{4096 / 32, detail::divide_up(4096, threads / 32)}, {32, threads / 32}, 100 * threads};
}

TEST(UserKernel, KeepsItsShapeAndGetsPaddingAfterItsSharedMemory) {
  Recording const space = posing_as("h100");
  GridPolicy const grid(space, {100, 50, 2}, {32, 32}, 60'000);
  launch_kernel("own", prefer(grid, DesiredOccupancy{50}, BlockSize{128}, ItemsPerThread{4}),
                stand_in, nullptr, 1);
  LaunchPlan const plan = space.launches().at(0);
  EXPECT_EQ(plan.grid, Dim3(100, 50, 2));
  EXPECT_EQ(plan.block, Dim3(32, 32));
  EXPECT_EQ(plan.dynamic_shared - plan.padding, 60'000);
  EXPECT_FALSE(plan.overlap);
  EXPECT_THAT(plan, AllOf(HasGridSize(10'000), HasBlockSize(1024), HasOccupancy(50),
                          HasOutcome("BlockSize", Status::ignored),
                          HasOutcome("ItemsPerThread", Status::ignored)));
  EXPECT_THAT((std::ostringstream() << plan).str(),
              AllOf(HasSubstr("10000 blocks (100 x 50 x 2)"), HasSubstr("1024 threads (32 x 32)")));
}

TEST(UserKernel, WithoutAHintIsThePlainLaunch) {
  LaunchPlan const plan =
      plan_of_grid(GridPolicy(posing_as("h100"), 7, 48, 100).with_grid_stride());
  EXPECT_EQ(plan.grid, Dim3(7));
  EXPECT_EQ(plan.block, Dim3(48));
  EXPECT_EQ(plan.dynamic_shared, 100);
  EXPECT_EQ(plan.carveout_percent, default_carveout);
  EXPECT_EQ(plan.limit, Limit::too_few_items);
}

TEST(UserKernel, NoHintChangesAFixedShapeOrFailsOnAnyDevice) {
  std::mt19937 random(18);  // NOLINT(bugprone-random-generator-seed)
  auto const up_to = [&](int most) { return std::uniform_int_distribution(0, most)(random); };
  for (DeviceFacts const& device : known_devices()) {
    for (int trial = 0; trial < 300; ++trial) {
      KernelFacts const kernel{.registers = 8 + up_to(56), .static_shared = up_to(1) * up_to(9000)};
      Dim3 const block(1 + up_to(31), 1 + up_to(7), 1 + up_to(3));
      int const bytes = up_to(1) * up_to(detail::shared_room(device, kernel));
      GridPolicy const grid(Recording(device, kernel), {100'000, 1 + up_to(2)}, block, bytes);
      LaunchPlan const plan = plan_of_grid(
          prefer(grid, DesiredOccupancy{up_to(100)}, BlockSize{1 + up_to(2000)}, Overlap{},
                 ItemsPerThread{1 + up_to(9)}, Schedule{Dynamic{}}, LaunchBounds<64>{}));
      ASSERT_EQ(KernelShape(plan.grid, plan.block, plan.dynamic_shared - plan.padding),
                grid.shape());
      ASSERT_FALSE(plan.capped_grid);
      ASSERT_EQ(resident_blocks(device, kernel,
                                {plan.block_size, plan.dynamic_shared, plan.carveout_percent}),
                plan.resident_blocks)
          << plan;
    }
  }
}

TEST(UserKernel, OnlyAKernelThatStridesGetsACappedGrid) {
  // A block can have half of this GPU's LDS, so no padding keeps a second one out.
  GridPolicy const grid(posing_as("rx7900xtx"), {100'000, 2}, 512);
  LaunchPlan const fixed = plan_of_grid(prefer(grid, DesiredOccupancy{25}));
  EXPECT_THAT(fixed, AllOf(HasResidentBlocks(2), HasGridSize(200'000),
                           HasOutcome("DesiredOccupancy", Status::clamped)));
  EXPECT_THAT(std::string(fixed.outcomes[0].reason), HasSubstr("capped grid"));
  EXPECT_FAILS(plan_of_grid(require(grid, DesiredOccupancy{25})), "launch 'own'", "capped grid");

  LaunchPlan const capped = plan_of_grid(require(grid.with_grid_stride(), DesiredOccupancy{25}));
  EXPECT_THAT(capped, HasResidentBlocks(1));
  EXPECT_EQ(capped.grid, Dim3(24, 2));

  GridPolicy const tall(grid.space(), {100, 100}, 512);
  EXPECT_THAT(plan_of_grid(prefer(tall.with_grid_stride(), DesiredOccupancy{25})),
              AllOf(HasGridSize(10'000), HasOutcome("DesiredOccupancy", Status::clamped)));
}

TEST(UserKernel, ItemsPerThreadShortensAGridThatIsStrided) {
  auto const grid = GridPolicy(posing_as("h100"), {1001, 3}, 128).with_grid_stride();
  EXPECT_EQ(plan_of_grid(require(grid, ItemsPerThread{4})).grid, Dim3(251, 3));
  EXPECT_EQ(plan_of_grid(prefer(grid, ItemsPerThread{4}, Deterministic{})).grid, Dim3(1001, 3));
}

TEST(UserKernel, AShapeFunctionLetsHintsChooseTheBlock) {
  GridPolicy const grid(posing_as("h100"), in_rows, 256);
  auto const shape_with = [&](auto const&... hints) {
    LaunchPlan const plan = plan_of_grid(prefer(grid, hints...));
    return KernelShape(plan.grid, plan.block, plan.dynamic_shared - plan.padding);
  };
  EXPECT_EQ(shape_with(Overlap{false}), in_rows(256));
  EXPECT_EQ(shape_with(BlockSize{96}), in_rows(96));
  EXPECT_EQ(shape_with(BlockSize{100}), in_rows(96));
  EXPECT_EQ(shape_with(BlockSize{1}), in_rows(32));
  EXPECT_EQ(shape_with(BlockSize{5000}), in_rows(1024));
  EXPECT_EQ(shape_with(BlockSize{64}, Deterministic{}), in_rows(256));
  EXPECT_EQ(shape_with(DesiredOccupancy{25}), in_rows(256));
  for (int percent = 1; percent <= 100; ++percent) {
    EXPECT_NEAR(plan_of_grid(prefer(grid, DesiredOccupancy{percent})).occupancy(), percent, 3.125);
  }
}

TEST(UserKernel, AShapeThatCannotLaunchGivesWayToASmallerOne) {
  Recording const heavy = posing_as("h100", {.registers = 128});
  EXPECT_THAT(plan_of_grid(GridPolicy(heavy, in_rows, 1024)), HasBlockSize(512));
  auto const awkward = [](int threads) {
    if (threads == 128) return KernelShape(0, 128);
    return KernelShape(1000, std::bit_floor(static_cast<unsigned>(threads)), 300 - threads);
  };
  EXPECT_THAT(plan_of_grid(prefer(GridPolicy(heavy, awkward, 64), BlockSize{512})),
              AllOf(HasBlockSize(256), HasOutcome("BlockSize", Status::clamped)));
  EXPECT_THAT(plan_of_grid(prefer(GridPolicy(heavy, awkward, 32), BlockSize{128})),
              HasBlockSize(64));
}

TEST(UserKernel, AShapeThatCannotLaunchNamesTheLimit) {
  Recording const space = posing_as("h100");
  auto const on = [](Recording const& where, Dim3 grid, Dim3 block, int bytes = 0) {
    return plan_of_grid(GridPolicy(where, grid, block, bytes));
  };
  EXPECT_FAILS(on(space, 1, {64, 32}), "launch 'own'", "is 2048", "device allows at most 1024");
  EXPECT_FAILS(on(space, 1, {1U << 31, 1U << 31, 1U << 31}), "device allows at most 1024");
  EXPECT_FAILS(on(space, 1, {1, 1, 65}), "block's z is 65", "at most 64");
  EXPECT_FAILS(on(space, 1, {32, 0}), "needs a thread", "32 x 0 x 1");
  EXPECT_FAILS(on(space, {1, 65'536}, 32), "grid's y is 65536", "at most 65535");
  EXPECT_FAILS(on(space, 1U << 31, 32), "grid's x", "at most 2147483647");
  EXPECT_FAILS(on(space, -1, 32), "x of a grid or a block", "is -1");
  EXPECT_FAILS(on(space, 1, 32, -4), "dynamic shared memory", "is -4");
  EXPECT_FAILS(on(space, 1, 32, 232'449), "dynamic shared memory", "at most 232448");
  EXPECT_FAILS(on(posing_as("h100", {.registers = 128}), 1, 1024), "registers allow at most 512");
  EXPECT_FAILS(on(posing_as("h100", {.max_block_size = 96}), 1, 128), "bounds allow at most 96");
  EXPECT_FAILS(on(posing_as("mi250x"), 1 << 24, 256), "grid's x", "at most 16777215");
  EXPECT_THAT(on(posing_as("mi250x"), {1, 70'000}, {1, 1, 128}), HasGridSize(70'000));
  EXPECT_THAT(on(space, {5, 0}, 32), HasGridSize(0));
}

TEST(UserKernel, TakesRunTimeHints) {
  ScopedHints const rules("own: occupancy=25, block_size=128");
  EXPECT_THAT(plan_of_grid(GridPolicy(posing_as("h100"), in_rows, 256)),
              AllOf(HasOccupancy(25), HasBlockSize(128), HonoursEveryProperty()));
}

TEST(UserKernel, IsTunedOnlyWhereItsPolicyAllows) {
  Recording const space = posing_as("h100");
  double now = 0;
  TuneOptions options{.retune = true};
  options.measure.clock = [&] {
    for (LaunchPlan const& plan : space.launches()) {
      now += 1e-3 * (plan.block_size == 128 ? 1 : 2) * (plan.items_per_thread == 4 ? 1 : 2);
    }
    space.clear();
    return now;
  };
  auto const tuned = [&](auto const& policy) {
    return plan_of_grid(prefer(policy, tune_kernel.with(options)(policy, stand_in, nullptr, 1)));
  };
  GridPolicy const fixed(space, 4000, 256);
  EXPECT_THAT(tuned(fixed), AllOf(HasBlockSize(256), HasGridSize(4000)));
  EXPECT_THAT(tuned(fixed.with_grid_stride()), AllOf(HasBlockSize(256), HasGridSize(1000)));
  EXPECT_THAT(tuned(GridPolicy(space, in_rows, 256)), HasBlockSize(128));
}

TEST(UserKernel, AGlobalFunctionIsLookedUpOnceAndAHandleEachTime) {
  FakeRuntime runtime;
  GpuLauncher const launcher("fake", runtime);
  FakeKernel code = light;
  runtime.symbol = "_Z7scatterIfEvPT_";
  UserKernelInfo const function = launcher.look_up(0, {&code, false});
  EXPECT_EQ(function.type->name(), "scatter<float>");
  int const queries = runtime.queries;
  EXPECT_EQ(launcher.look_up(0, {&code, false}).type, function.type);
  EXPECT_EQ(runtime.queries, queries);
  EXPECT_EQ(launcher.look_up(1, {&code, false}).facts.registers, 40);

  FakeKernel handle = light;
  runtime.symbol = "loaded";
  UserKernelInfo const first = launcher.look_up(0, {&handle, true});
  handle[0].registers = 99;
  UserKernelInfo const second = launcher.look_up(0, {&handle, true});
  EXPECT_EQ(second.facts.registers, 99);
  EXPECT_NE(second.type->name(), first.type->name());
  EXPECT_FAILS(launcher.look_up(0, {nullptr, true}), "null pointer");
}

TEST(UserKernel, ReachesTheRuntimeAsPlanned) {
  FakeGpu const space;
  auto const kernel = reinterpret_cast<void (*)(int)>(const_cast<FakeKernel*>(&light));
  auto& launches = FakeGpu::runtime().launches;
  launches.clear();
  launch_kernel(GridPolicy(space, 0, 32), kernel, 1);
  auto const policy = prefer(GridPolicy(space, {9, 8, 7}, {8, 4, 2}, 64), DesiredOccupancy{25});
  launch_kernel(policy, kernel, 1);
  LaunchPlan const plan = explain_kernel(policy, kernel, 1);
  ASSERT_EQ(launches.size(), 1U);
  LaunchConfig const config = launches[0].config;
  EXPECT_EQ(KernelShape(config.grid, config.block, config.dynamic_shared),
            KernelShape({9, 8, 7}, {8, 4, 2}, 64 + plan.padding));
  EXPECT_EQ(config.carveout_percent, plan.carveout_percent);
  EXPECT_FALSE(config.overlap);
  EXPECT_THAT(plan, HasResidentBlocks(8));
}

template <class... Arguments>
constexpr bool can_launch =
    std::is_invocable_v<decltype(launch_kernel), GridPolicy<Recording>, Arguments...>;

static_assert(can_launch<void (*)(float const*, long), float*, int>);
static_assert(!can_launch<void (*)(float*, int), double*, int>);
static_assert(!can_launch<void (*)(float*, int), float*>);
static_assert(!can_launch<void (*)(float*), float*, int>);
static_assert(can_launch<CUfunc_st*, float*, int>);
static_assert(!can_launch<CUfunc_st*, std::string>);
static_assert(!can_launch<CUfunc_st*, void* (&)[2]>);

}  // namespace
}  // namespace berth::test
