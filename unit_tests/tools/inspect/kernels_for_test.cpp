#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include <berth/core/device/known_devices.hpp>
#include <berth/tools/inspect/compiled_kernels.hpp>

namespace berth::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

CompiledKernel built_for(int architecture, std::string symbol, int registers = 32) {
  return {.symbol = std::move(symbol),
          .vendor = architecture > 0x900 ? GpuVendor::amd : GpuVendor::nvidia,
          .architecture = architecture,
          .facts = {.registers = registers}};
}

TEST(KernelsFor, TakeEachKernelsHighestMinorVersionThatTheDeviceRuns) {
  std::vector const kernels{built_for(80, "a"), built_for(86, "a"), built_for(90, "a"),
                            built_for(75, "b"), built_for(80, "b"), built_for(75, "c")};
  EXPECT_THAT(detail::kernels_for(known_device("l40s"), kernels),
              ElementsAre(kernels[1], kernels[4]));
  EXPECT_THAT(detail::kernels_for(known_device("a100"), kernels),
              ElementsAre(kernels[0], kernels[4]));
}

TEST(KernelsFor, TakeOnlyAnAmdDevicesOwnArchitecture) {
  std::vector const kernels{built_for(0x908, "a"), built_for(0x90a, "b"), built_for(90, "c")};
  EXPECT_THAT(detail::kernels_for(known_device("mi250x"), kernels), ElementsAre(kernels[1]));
}

TEST(KernelsFor, CountEqualCopiesOnceAndKeepThoseThatDiffer) {
  std::vector kernels{built_for(90, "a"), built_for(90, "a"), built_for(90, "a", 40)};
  kernels[1].file = "other.o";
  EXPECT_THAT(detail::kernels_for(known_device("h100"), kernels),
              ElementsAre(kernels[0], kernels[2]));
}

TEST(KernelsFor, NameTheArchitecturesThatThereAre) {
  std::vector const kernels{built_for(0x90a, "a"), built_for(80, "a"), built_for(80, "b")};
  EXPECT_THAT([&] { detail::kernels_for(known_device("h100"), kernels); },
              ThrowsMessage<Error>(HasSubstr("h100 (sm_90), only for sm_80, gfx90a; PTX has no")));
}

// This program holds the magic numbers that the reader looks for, but no GPU code.
TEST(CompiledKernels, FindNoneInAProgramForTheHost) {
  EXPECT_THAT([] { compiled_kernels("/proc/self/exe"); },
              ThrowsMessage<Error>(HasSubstr("/proc/self/exe: has no GPU kernels")));
}

}  // namespace
}  // namespace berth::test
