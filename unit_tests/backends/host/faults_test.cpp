// Which fence reports an index fault, over a fake runtime table.

#include <gtest/gtest.h>

#include <berth/backends/gpu/fault_table.hpp>
#include <berth/backends/gpu/launcher.hpp>

#include "backends/host/fake_runtime.hpp"
#include "support/errors.hpp"

namespace berth::test {
namespace {

class Faults : public ::testing::Test {
 protected:
  Faults() {
    runtime.on_synchronize = [] {};
  }

  /// Each launcher stands for a copy of Berth.
  IndexAlarm alarm(std::uint64_t stream) { return library.alarm({0, &stream}, "fill", "index"); }
  void fence(std::uint64_t stream, int device = 0) { program.fence({device, &stream}); }

  FakeRuntime runtime;
  std::array<FaultTable, 1> shared{};
  GpuLauncher library{"fake", runtime, shared};
  GpuLauncher program{"fake", runtime, shared};
};

TEST_F(Faults, AreReportedOnceByTheirOwnStream) {
  alarm(1).raise(11, 4);
  alarm(2).raise(12, 4);
  EXPECT_NO_THROW(fence(3));
  EXPECT_NO_THROW(fence(1, 1));
  EXPECT_FAILS(fence(2), "launch 'fill': index 12 is out of range");
  EXPECT_FAILS(fence(1), "index 11");
  EXPECT_NO_THROW(fence(1));
}

TEST_F(Faults, OfAGraphAreReportedByAnyStream) {
  alarm(0).raise(11, 4);
  EXPECT_FAILS(fence(3), "index 11");
}

TEST_F(Faults, OutlastThousandsOfOtherStreamsInTheSameMemory) {
  alarm(1).raise(11, 4);
  IndexAlarm const late = alarm(2);
  std::size_t const held = runtime.bytes_held();
  for (std::uint64_t stream = 3; stream < 3000; ++stream) {
    alarm(stream).raise(0, 0);
    ASSERT_THROW(fence(stream), Error);
  }
  late.raise(12, 4);
  EXPECT_EQ(runtime.bytes_held(), held);
  EXPECT_FAILS(fence(1), "index 11");
  EXPECT_FAILS(fence(2), "index 12");
}

}  // namespace
}  // namespace berth::test
