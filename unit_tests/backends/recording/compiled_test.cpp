// Recording with the facts of real kernels. It is built for each vendor, as plain C++.

#include <gtest/gtest-spi.h>

#include <berth/matchers.hpp>

#include "backends/recording/launches.hpp"
#include "common/gpu.hpp"
#include "support/errors.hpp"

namespace berth::test {
namespace {

using namespace matchers;
using namespace library;
using ::testing::AllOf;
using ::testing::Gt;

constexpr bool for_amd = BERTH_APPS_HIP != 0;

std::vector<CompiledKernel> const& kernels() {
  static auto const read = compiled_kernels(BERTH_KERNELS_FILE);
  return read;
}

Recording posing() {
  return {known_device(for_amd ? "mi250x" : "h100"), kernels()};
}

/// What a library's author would write.
template <class Work>
void expect_half_and_no_spills() {
  EXPECT_THAT(plan_at_half<Work>(posing()),
              AllOf(HasOccupancy(50), for_amd ? HasSpilledRegisters(0) : HasLocalMemory(0)));
}

TEST(CompiledKernels, ALightFunctorPasses) {
  expect_half_and_no_spills<Light>();
}

TEST(CompiledKernels, AHeavyFunctorFails) {
  EXPECT_NONFATAL_FAILURE(expect_half_and_no_spills<Heavy>(),
                          for_amd ? "; spilled registers: " : "registers allow no more");
  LaunchPlan const plan = plan_at_half<Heavy>(posing());
  if (for_amd) {
    EXPECT_THAT(plan, AllOf(HasOccupancy(50), HasRegisters(128), HasSpilledRegisters(Gt(20)),
                            HasLocalMemory(Gt(80))));
  } else {
    EXPECT_THAT(plan, AllOf(HasOccupancy(18.75), HasRegisters(Gt(150))));
  }
}

TEST(CompiledKernels, TellTagsPatternsAndIndexTypesApart) {
  auto const plans = plan_patterns(posing());
  ASSERT_EQ(plans.size(), marks.size());
  for (std::size_t i = 0; i < plans.size(); ++i) {
    // A reduction or a scan has a few bytes of its own.
    EXPECT_EQ(plans[i].kernel.static_shared / 256 * 256, marks.at(i)) << plans[i];
  }
}

TEST(CompiledKernels, TellVariantsApart) {
  auto const plans = plan_variants(posing());
  EXPECT_EQ(plans[0].variant, "one_item");
  EXPECT_EQ(plans[1].variant, "");
  EXPECT_EQ(plans[2].variant, "bounded");
  EXPECT_EQ(plans[2].kernel.max_block_size, 256);
  EXPECT_THAT(plans[2], AllOf(HasRegisters(Gt(128)), HasLocalMemory(0)));
}

TEST(CompiledKernels, ALaunchWithoutOneIsAnErrorThatListsTheCandidates) {
  EXPECT_FAILS(plan_at_half<Hog<5>>(posing()), "launch 'work': no compiled kernel",
               "library::Hog<5>", "\n  library::Hog<4>");
  EXPECT_FAILS(explain(RangePolicy<Recording>(posing(), 0, 9), Light{}), "index type",
               "\n  library::Hog<4>");
  EXPECT_FAILS(explain(prefer(ints(posing()), LaunchBounds<128>{}), Heavy{}), "bounds");
}

TEST(CompiledKernels, AFunctionsOnlyLambdaIsFound) {
  EXPECT_EQ(plan_lone_lambda(posing()).kernel.static_shared, 256);
}

TEST(CompiledKernels, OneOfSeveralLambdasNeedsAGlob) {
  Recording const space = posing();
  EXPECT_FAILS(plan_two_lambdas(space), "launch 'first': more than one", "#1", "#2", "name_kernel");
  space.name_kernel("first", "*two_lambdas*#1");
  space.name_kernel("second", "*two_lambdas*");
  EXPECT_FAILS(plan_two_lambdas(space), "launch 'second': more than one");
  space.name_kernel("second", "*two_lambdas*#2");
  auto const plans = plan_two_lambdas(space);
  EXPECT_EQ(plans[0].kernel.static_shared, 512);
  EXPECT_EQ(plans[1].kernel.static_shared, 768);
  EXPECT_FAILS(space.name_kernel("first", "*nothing*"), "no compiled kernel", "'*nothing*'");
}

TEST(CompiledKernels, AGlobalFunctionIsFoundByItsLabelAndParameters) {
  Recording const space = posing();
  GridPolicy const grid(space, 10, 64);
  auto const unary = +[](float* /*never*/) {};
  auto const binary = +[](float* /*never*/, int /*more*/) {};
  EXPECT_EQ(explain_kernel("smooth", grid, unary, nullptr).kernel.static_shared, 256);
  EXPECT_EQ(explain_kernel("smooth", grid, binary, nullptr, 1).kernel.static_shared, 512);
  EXPECT_FAILS(explain_kernel("sharpen", grid, unary, nullptr), "more than one", "sharpen<768>");
  EXPECT_FAILS(explain_kernel("other", grid, unary, nullptr), "no compiled kernel", "smooth");

  space.name_kernel("other", "*sharpen<1024>");
  launch_kernel("other", grid, unary, nullptr);
  EXPECT_EQ(space.launches().at(0).kernel.static_shared, 1024);
  EXPECT_EQ(space.launches().at(0).kernel_name(), "library::sharpen<1024>");
}

TEST(CompiledKernels, BerthsOwnAreFoundToo) {
  Recording const space = posing();
  build_tree(space);
  EXPECT_THAT(space.launches(), ::testing::Contains(HasRegisters(::testing::Ne(32))));
}

TEST(CompiledKernels, AnotherArchitectureIsRefused) {
  EXPECT_FAILS(Recording(known_device(for_amd ? "h100" : "mi250x"), kernels()),
               for_amd ? "gfx90a" : "sm_90");
}

TEST(CompiledKernels, GiveThePlansOfTheRealGpu) {
  auto const real = plan_all_on_gpu();
  if (real.empty()) GTEST_SKIP() << "no GPU is present";
  Recording const space(apps::Gpu{}.facts(), kernels());
  space.name_kernel("first", "*two_lambdas*#1");
  space.name_kernel("second", "*two_lambdas*#2");
  auto const posed = plan_all(space);
  ASSERT_EQ(posed.size(), real.size());
  for (std::size_t i = 0; i < real.size(); ++i) {
    LaunchPlan expected = real[i];
    // A runtime gives the largest block that can launch, and a file only the launch bounds.
    expected.kernel.max_block_size = posed[i].kernel.max_block_size;
    if (for_amd) expected.kernel = posed[i].kernel;
    EXPECT_EQ(posed[i], expected);
  }
}

}  // namespace
}  // namespace berth::test
