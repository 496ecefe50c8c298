#include <fstream>
#include <sstream>
#include <string>

#include <gtest/gtest.h>

#include <berth/backends/hip/scalar_registers.hpp>
#include <berth/core/device/known_devices.hpp>
#include <berth/core/device/residency.hpp>
#include <berth/core/planner/planner.hpp>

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

DeviceFacts reported_by_hip(std::string_view gfx_name, int warp_size, int lds = 65'536) {
  return detail::with_amd_architecture(
      {.multiprocessors = 1, .warp_size = warp_size, .max_shared_per_block = lds}, gfx_name);
}

TEST(AmdResidency, CountsRegistersBySimdAndKeepsBlocksWhole) {
  DeviceFacts const mi250x = known_device("mi250x");
  EXPECT_EQ(resident_blocks(mi250x, {.registers = 64}, {256}), 8);
  EXPECT_EQ(resident_blocks(mi250x, {.registers = 65}, {256}), 7);
  EXPECT_EQ(resident_blocks(mi250x, {.registers = 65}, {1024}), 1);
  EXPECT_EQ(resident_blocks(mi250x, {.registers = 512}, {256}), 1);
  EXPECT_EQ(resident_blocks(mi250x, {.registers = 512}, {257}), 0);
  EXPECT_EQ(resident_blocks(mi250x, {.scalar_registers = 96}, {64}), 32);
  EXPECT_EQ(resident_blocks(mi250x, {.scalar_registers = 97}, {64}), 28);
  EXPECT_EQ(resident_blocks(known_device("rx7900xtx"), {.scalar_registers = 108}, {32}), 64);
  EXPECT_FAILS(resident_blocks(mi250x, {.registers = 513}, {64}), "registers", "0 to 512");
  EXPECT_FAILS(resident_blocks(mi250x, {.scalar_registers = -1}, {64}), "scalar registers");
}

TEST(AmdResidency, GivesOutLdsInGranulesWhateverTheCarveout) {
  EXPECT_EQ(resident_blocks(known_device("mi300x"), {.static_shared = 2000}, {64, 48, 0}), 32);
  EXPECT_EQ(resident_blocks(known_device("mi300x"), {.static_shared = 2000}, {64, 49, 0}), 25);
  EXPECT_EQ(resident_blocks(known_device("rx7900xtx"), {}, {64, 65'536}), 2);
  EXPECT_EQ(resident_blocks(known_device("rx7900xtx"), {}, {64, 65'537}), 0);
  EXPECT_EQ(resident_blocks(reported_by_hip("gfx950", 64, 163'840), {}, {64, 32'768}), 4);
}

TEST(AmdResidency, HasBarriersForSomeBlocksButASingleWarpNeedsNone) {
  EXPECT_EQ(resident_blocks(reported_by_hip("gfx906", 64), {.registers = 8}, {64}), 40);
  EXPECT_EQ(resident_blocks(reported_by_hip("gfx906", 64), {.registers = 8}, {128}), 16);
  EXPECT_EQ(resident_blocks(reported_by_hip("gfx1010", 32), {.registers = 8}, {64}), 32);
}

TEST(AmdResidency, ReadsTheRuntimesNameAndServesOneItDoesNotKnow) {
  EXPECT_EQ(reported_by_hip("gfx90a:sramecc+:xnack-", 64), reported_by_hip("gfx90a", 64));
  EXPECT_EQ(detail::architecture_name(reported_by_hip("gfx90a:xnack-", 64)), "gfx90a");
  EXPECT_EQ(detail::architecture_name(reported_by_hip("", 64)), "unknown");
  for (char const* name : {"", "gfx", "gfx1250", "gfx9-4-generic", "gfxffffffffff", "sm_90"}) {
    for (int const lanes : {32, 64}) {
      EXPECT_GE(resident_blocks(reported_by_hip(name, lanes, 327'680), {.registers = 512},
                                {4 * lanes, 327'680}),
                1)
          << name;
    }
  }
}

TEST(AmdResidency, InfersScalarRegistersOnlyWhereNothingElseExplainsTheRuntimesCount) {
  auto const inferred = [](char const* device, KernelFacts kernel, int blocks) {
    return detail::with_scalar_registers(known_device(device), kernel, blocks).scalar_registers;
  };
  EXPECT_EQ(inferred("mi250x", {.registers = 24}, 28), 112);
  EXPECT_EQ(inferred("mi250x", {.registers = 24}, 32), 0);
  EXPECT_EQ(inferred("mi250x", {.registers = 72}, 28), 0);
  EXPECT_EQ(inferred("mi250x", {.registers = 24, .static_shared = 8192}, 8), 0);
  EXPECT_EQ(inferred("rx7900xtx", {.registers = 24}, 28), 0);
  for (int const nonsense : {-1, 0, 1, 27, 5000}) EXPECT_EQ(inferred("mi250x", {}, nonsense), 0);
}

TEST(AmdResidency, HipsLimitOfEightWavesIsNotTakenForScalarRegisters) {
  DeviceFacts const gfx908 = detail::amd_device("mi100", "gfx908", 120, 64);
  auto const occupancy = [&](int registers, int blocks_by_hip) {
    KernelFacts const kernel =
        detail::with_scalar_registers(gfx908, {.registers = registers}, blocks_by_hip);
    return plan_launch(gfx908, kernel, {1 << 30, 256, 0, 100}).occupancy();
  };
  EXPECT_EQ(occupancy(8, 32), 100);
  EXPECT_EQ(occupancy(28, 32), 90);
  EXPECT_EQ(occupancy(8, 28), 70);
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
