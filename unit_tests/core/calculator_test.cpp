// The model and the planner against NVIDIA's occupancy calculator, which needs no GPU.

#include <gtest/gtest.h>

#include <berth/core/device/known_devices.hpp>
#include <berth/core/planner/planner.hpp>

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>

namespace berth::test {
namespace {

int calculated_blocks(DeviceFacts const& device, KernelFacts const& kernel,
                      BlockShape const& shape) {
  auto const bytes = [](int count) { return static_cast<std::size_t>(count); };
  cudaOccDeviceProp limits;
  limits.computeMajor = device.architecture / 10;
  limits.computeMinor = device.architecture % 10;
  limits.maxThreadsPerBlock = device.max_block_size;
  limits.maxThreadsPerMultiprocessor = device.max_warps * device.warp_size;
  limits.regsPerBlock = limits.regsPerMultiprocessor = device.registers;
  limits.warpSize = device.warp_size;
  limits.numSms = device.multiprocessors;
  limits.sharedMemPerBlock = bytes(48 * 1024);
  limits.sharedMemPerMultiprocessor = bytes(device.shared_memory);
  limits.sharedMemPerBlockOptin = bytes(device.max_shared_per_block);
  limits.reservedSharedMemPerBlock = bytes(device.reserved_shared);

  cudaOccFuncAttributes needs;
  needs.maxThreadsPerBlock = device.max_block_size;
  needs.numRegs = kernel.registers;
  needs.sharedSizeBytes = bytes(kernel.static_shared);
  needs.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  needs.maxDynamicSharedSizeBytes = bytes(device.max_shared_per_block - kernel.static_shared);
  needs.numBlockBarriers = 1;

  cudaOccDeviceState state;
  state.carveoutConfig = shape.carveout_percent.value_or(default_carveout);
  cudaOccResult result{};
  EXPECT_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &limits, &needs, &state,
                                                    shape.block_size, bytes(shape.dynamic_shared)),
            CUDA_OCC_SUCCESS);
  return result.activeBlocksPerMultiprocessor;
}

TEST(Calculator, AgreesWhereNoCarveoutIsSet) {
  for (auto const& device : known_devices()) {
    if (device.vendor != GpuVendor::nvidia) continue;
    for (int registers = 8; registers <= 255; registers += 13) {
      for (int const block_size : {1, 32, 33, 96, 128, 224, 256, 384, 670, 700, 1024}) {
        for (int const shared : {0, 1, 129, 3000, 7297, 20'000, 49'153, 97'000}) {
          KernelFacts const kernel{.registers = registers, .static_shared = registers % 2 * 200};
          BlockShape const shape{.block_size = block_size, .dynamic_shared = shared};
          ASSERT_EQ(resident_blocks(device, kernel, shape),
                    calculated_blocks(device, kernel, shape))
              << device.name << ", " << registers << " registers, block " << block_size << ", "
              << shared << " bytes";
        }
      }
    }
  }
}

TEST(Calculator, AgreesWithEveryPlanForADeviceThatWasNotMeasured) {
  for (auto const& device : known_devices()) {
    if (device.vendor != GpuVendor::nvidia) continue;
    for (int percent = 0; percent <= 100 && !device.measured; ++percent) {
      for (int const block_size : {0, 32, 128, 700}) {
        for (int const shared : {0, 4096}) {
          auto const plan = plan_launch(device, {}, {1 << 30, block_size, shared, percent});
          if (plan.capped_grid) continue;
          ASSERT_EQ(calculated_blocks(
                        device, {}, {plan.block_size, plan.dynamic_shared, plan.carveout_percent}),
                    plan.resident_blocks)
              << plan;
        }
      }
    }
  }
}

}  // namespace
}  // namespace berth::test

#else

TEST(Calculator, Agrees) {
  GTEST_SKIP() << "the CUDA toolkit's cuda_occupancy.h is not installed";
}

#endif
