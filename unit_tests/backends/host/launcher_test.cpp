// The GPU launcher, over a runtime table that poses as two devices.

#include <map>
#include <set>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <berth/backends/gpu/launcher.hpp>
#include <berth/backends/gpu/ticket_pool.hpp>
#include <berth/core/planner/planner.hpp>

#include "backends/host/fake_runtime.hpp"
#include "support/allocations.hpp"
#include "support/errors.hpp"

namespace berth::test {
namespace {

constexpr LaunchRequest dynamic{.items = 1000, .schedule = ScheduleKind::dynamic};

constexpr LaunchRequest at(int percent) {
  return {.items = 1 << 30, .occupancy_percent = percent};
}

class Launcher : public ::testing::Test {
 protected:
  void launch(Queue queue, LaunchRequest const& request) {
    Kernel const kernel{.plain = &light};
    LaunchPlan plan = launcher.plan(queue.device, kernel, request);
    auto const device = static_cast<std::size_t>(queue.device);
    ASSERT_EQ(plan, plan_launch(runtime.posed.at(device), light.at(device), request));
    plan.label = "fake";
    launcher.launch(queue, kernel, plan, nullptr, nullptr);
  }

  std::uint64_t* counter_of(int device, std::uint64_t stream) {
    launch({device, &stream}, dynamic);
    return runtime.launches.back().tickets;
  }

  FakeRuntime runtime;
  GpuLauncher launcher{"fake", runtime};
};

TEST_F(Launcher, GivesEachDeviceAndThreadItsOwnPlan) {
  auto const launch_many = [&](int device, int percent) {
    for (int i = 0; i < 200; ++i) {
      launch({device}, at(percent));
      launch({1 - device}, at(percent));
    }
  };
  std::thread other(launch_many, 1, 50);
  launch_many(0, 25);
  other.join();

  std::map<std::pair<int, double>, int> counts;
  for (auto const& each : runtime.launches) {
    auto const device = static_cast<std::size_t>(each.device);
    for (int const percent : {25, 50}) {
      LaunchPlan const plan = plan_launch(fake_devices.at(device), light.at(device), at(percent));
      LaunchConfig const& config = each.config;
      if (config.grid.x == plan.grid_size && std::cmp_equal(config.block.x, plan.block_size) &&
          std::cmp_equal(config.dynamic_shared, plan.dynamic_shared) &&
          config.carveout_percent == plan.carveout_percent) {
        ++counts[{each.device, plan.occupancy()}];
      }
    }
  }
  EXPECT_EQ(counts,
            (decltype(counts){{{0, 25}, 200}, {{0, 50}, 200}, {{1, 25}, 200}, {{1, 50}, 200}}));
}

TEST_F(Launcher, LeavesTheCurrentDeviceAsItWas) {
  launch({1}, at(25));
  EXPECT_EQ(runtime.launches.back().device, 1);
  EXPECT_EQ(FakeRuntime::current, 0);
  runtime.fail_launches = true;
  EXPECT_FAILS(launch({1}, at(25)), "launch 'fake': the fake failed");
  EXPECT_EQ(FakeRuntime::current, 0);
}

TEST_F(Launcher, RepeatsALaunchWithoutAQueryOrAnAllocation) {
  runtime.launches.reserve(5000);
  std::uint64_t stream = 1;
  launch({0, &stream}, dynamic);
  int const queries = runtime.queries;
  EXPECT_EQ(allocations_during([&] {
              for (int i = 0; i < 2000; ++i) {
                launch({0, &stream},
                       {.items = i + 1, .dynamic_shared = i % 7, .occupancy_percent = i % 101});
                launch({0, &stream}, dynamic);
              }
            }),
            0U);
  EXPECT_EQ(runtime.queries, queries);
}

TEST_F(Launcher, KeepsThePlansOfTenThousandKernels) {
  std::vector<FakeKernel> kernels(10'000, light);
  auto const registers_in_all = [&] {
    std::int64_t registers = 0;
    for (FakeKernel const& each : kernels) {
      registers += launcher.plan(0, {.plain = &each}, at(25)).kernel.registers;
    }
    return registers;
  };
  std::thread([&] {
    EXPECT_EQ(registers_in_all(), 32 * std::ssize(kernels));
    // Only a plan that is searched for again would ask about the device's new limit.
    const_cast<DeviceFacts&>(launcher.facts(0)).max_warps = -1;
    EXPECT_EQ(registers_in_all(), 32 * std::ssize(kernels));
    EXPECT_FAILS(launcher.plan(0, {.plain = &light}, at(25)), "facts are incomplete");
  }).join();
}

TEST_F(Launcher, SharesNoTicketCounterBetweenLaunchesThatCanOverlap) {
  EXPECT_EQ(counter_of(0, 1), counter_of(0, 1));
  std::set<std::uint64_t*> counters{counter_of(0, 1), counter_of(0, 2), counter_of(1, 1)};
  for (int i = 0; i < 600; ++i) counters.insert(counter_of(0, 0));
  EXPECT_EQ(counters.size(), 603U);

  auto* const last = runtime.launches.back().tickets;
  runtime.graphs.back()();
  EXPECT_EQ(counter_of(0, 0), last);
}

TEST_F(Launcher, ReusesTheTicketCountersOfStreamsThatAreDone) {
  std::set<std::uint64_t*> counters;
  std::uint64_t stream = 1;
  for (; stream < 5000; ++stream) counters.insert(counter_of(0, stream));
  EXPECT_EQ(counters.size(), TicketPool::permanent_streams + 1);
  EXPECT_EQ(runtime.events_created(), 1U);

  runtime.queued_seconds = 1;  // From here on, no launch ends.
  auto* const busy = counter_of(0, stream);
  EXPECT_NE(counter_of(0, stream + 1), busy);
  EXPECT_EQ(counter_of(0, stream), busy);
}

TEST_F(Launcher, DropsBoundsThatAreNarrowerThanADeterministicWarp) {
  runtime.posed[1] = known_device("mi250x");
  FakeKernel const narrow{{{.max_block_size = 32}, {.max_block_size = 32}}};
  Kernel const kernel{.plain = &light, .bounded = &narrow, .bound = 32};
  LaunchRequest const request{.items = 1000,
                              .max_block_size = 32,
                              .pattern = Pattern::reduce,
                              .value_bytes = 4,
                              .deterministic = true};
  auto const status = [&](int device) {
    auto const outcomes = launcher.plan(device, kernel, request).outcomes;
    return std::ranges::find(outcomes, Setting::max_block_size, &Outcome::setting)->status;
  };
  EXPECT_EQ(status(0), Status::honoured);
  EXPECT_EQ(status(1), Status::ignored);
}

TEST_F(Launcher, NamesADeviceThatIsNotThere) {
  EXPECT_EQ(launcher.queue_of(nullptr).device, 1);
  EXPECT_FAILS(launcher.queue_on(2, nullptr), "from 0 to 1");
  runtime.devices = 0;
  EXPECT_FAILS(GpuLauncher("fake", runtime).default_queue(), "no fake device", "the fake has none");
}

}  // namespace
}  // namespace berth::test
