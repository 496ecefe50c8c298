#include <fstream>
#include <sstream>
#include <string>

#include <gtest/gtest.h>

#include <berth/core/known_devices.hpp>
#include <berth/core/residency.hpp>

#include "core/h200.hpp"
#include "support/errors.hpp"

namespace berth::test {
namespace {

TEST(Residency, MatchesEveryLaunchMeasuredOnAnH200) {
  std::ifstream table(BERTH_TEST_DATA "/residency_h200.csv");
  std::string line;
  std::getline(table, line);
  int rows = 0;
  for (; std::getline(table, line); ++rows) {
    std::istringstream fields(line);
    KernelFacts kernel;
    BlockShape shape{.carveout_percent = 0};
    int by_api = 0;
    int measured = 0;
    char comma = 0;
    ASSERT_TRUE(fields >> kernel.registers >> comma >> kernel.static_shared >> comma >>
                shape.block_size >> comma >> shape.dynamic_shared >> comma >>
                shape.carveout_percent.emplace() >> comma >> by_api >> comma >> measured);
    EXPECT_EQ(resident_blocks(h200, kernel, shape), measured) << line;
  }
  EXPECT_EQ(rows, 3000);
}

TEST(Residency, CountsRegistersByPartition) {
  // Dividing the whole register file would give 7, 6 and 3.
  EXPECT_EQ(resident_blocks(h200, {.registers = 41}, {.block_size = 224}), 5);
  EXPECT_EQ(resident_blocks(h200, {.registers = 43}, {.block_size = 224}), 5);
  EXPECT_EQ(resident_blocks(h200, {.registers = 92}, {.block_size = 224}), 2);
}

TEST(Residency, IsZeroForABlockThatCannotLaunch) {
  EXPECT_EQ(resident_blocks(h200, {}, {.block_size = 1025}), 0);
  EXPECT_EQ(resident_blocks(h200, {}, {.block_size = INT_MAX, .dynamic_shared = INT_MAX}), 0);
  EXPECT_EQ(resident_blocks(h200, {.registers = 255}, {.block_size = 257}), 0);
  EXPECT_EQ(resident_blocks(h200, {}, {.block_size = 32, .dynamic_shared = 232'448}), 1);
  EXPECT_EQ(resident_blocks(h200, {}, {.block_size = 32, .dynamic_shared = 232'449}), 0);
}

TEST(Residency, RefusesValuesOutOfRange) {
  EXPECT_FAILS(resident_blocks(h200, {}, {.block_size = 0}), "block size");
  EXPECT_FAILS(resident_blocks(h200, {.registers = 256}, {.block_size = 32}), "registers",
               "0 to 255");
  EXPECT_FAILS(resident_blocks(h200, {}, {.block_size = 32, .carveout_percent = 101}), "0 to 100");
  EXPECT_FAILS(resident_blocks(DeviceFacts{}, {}, {.block_size = 32}), "incomplete");
}

TEST(KnownDevices, AreFoundByNameInEitherCase) {
  EXPECT_EQ(known_device("L40S").max_warps, 48);
  EXPECT_EQ(known_device("a100").max_shared_per_block, 163 * 1024);
  EXPECT_EQ(known_device("v100").reserved_shared, 0);
  EXPECT_TRUE(h200.measured);
  EXPECT_FALSE(known_device("b200").measured);
  EXPECT_FAILS(known_device("h300"), "'h300'", "v100, a100, l40s, h100, h200, b200");
}

}  // namespace
}  // namespace berth::test
