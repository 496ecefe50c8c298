// The profiler on a fake GPU, which throws if anything waits for it.

#include <cstdint>
#include <vector>

#include <gtest/gtest.h>

#include <berth/backends/launch/phases.hpp>
#include <berth/backends/launch/pipeline.hpp>
#include <berth/tools/profile/recorder.hpp>
#include <berth/tools/profile/session.hpp>

#include "backends/host/fake_runtime.hpp"

namespace berth::detail::profile {
namespace {

class ProfileOnGpu : public ::testing::Test {
 protected:
  ~ProfileOnGpu() override { exchange_recorder(nullptr); }

  void switch_on(RecorderOptions const& options = {}) {
    recorder = std::make_unique<Recorder>(options);
    exchange_recorder(recorder.get());
  }

  [[nodiscard]] Place on_stream(std::uint64_t& stream) {
    return {"Fake", 0, &launcher.facts(0), &launcher, {0, &stream}};
  }

  /// Stream 0 is being captured. Other work, of a second, comes before the kernel.
  void launch(double seconds, std::uint64_t stream = 1, bool one_kernel = true) {
    run_on(on_stream(stream), "kernel", one_kernel, [&] {
      runtime.queued_seconds += 1;
      QueuedKernel const queued;
      runtime.queued_seconds += seconds;
    });
  }

  static void run_on(Place const& place, std::string_view label, bool one_kernel,
                     FunctionRef<void()> work) {
    run_planned({{label, &KernelTypeOf<ProfileOnGpu>::value}, place, {.one_kernel = one_kernel}},
                {}, [&](LaunchPlan const& /*plan*/) { work(); });
  }

  void catch_up() { runtime.done_seconds = runtime.queued_seconds; }

  Profile const& finish() {
    Profile const* result = nullptr;
    recorder->gpu_times.finish(0);
    recorder->finish([&](Profile& profile) { result = &profile; });
    return *result;
  }

  test::FakeRuntime runtime;
  GpuLauncher launcher{"fake", runtime};
  std::unique_ptr<Recorder> recorder;
};

TEST_F(ProfileOnGpu, RecordsNoEventWhileOff) {
  exchange_recorder(nullptr);
  launch(0.5);
  EXPECT_EQ(runtime.events_recorded, 0);
}

TEST_F(ProfileOnGpu, TimesTheKernelAloneOrAllParts) {
  switch_on();
  launch(0.25);
  launch(0.25, 1, false);
  catch_up();
  Row const& row = finish().rows().at(0);
  EXPECT_EQ(row.times.least(), 250 * millisecond);
  EXPECT_EQ(row.total(), 1500 * millisecond);
  EXPECT_FALSE(row.estimated());
}

TEST_F(ProfileOnGpu, LeavesACaptureAlone) {
  switch_on();
  launch(0.5, 0);
  Row const& row = finish().rows().at(0);
  EXPECT_EQ(runtime.events_created(), 0U);
  EXPECT_EQ(row.captured, 1);
  EXPECT_EQ(row.total(), 0);
}

TEST_F(ProfileOnGpu, ReusesEventsAcrossManyStreams) {
  switch_on({.trace = true});
  for (std::uint64_t stream = 1; stream <= 2000; ++stream) {
    launch(0.5, stream);
    catch_up();
  }
  EXPECT_EQ(finish().rows().at(0).times.samples(), 2000);
  EXPECT_LT(runtime.events_created(), 400U);
}

TEST_F(ProfileOnGpu, StopsTakingEventsWhileTheDeviceIsStuck) {
  switch_on();
  for (int i = 0; i < 10'000; ++i) launch(0.5);
  EXPECT_EQ(runtime.events_created(), 16'384U);
  catch_up();
  launch(0.5);
  catch_up();
  Row const& row = finish().rows().at(0);
  EXPECT_EQ(row.calls, 10'001);
  EXPECT_EQ(row.times.samples(), 8193);
  EXPECT_TRUE(row.estimated());
}

TEST_F(ProfileOnGpu, EstimatesTheTotalOfManyShortLaunches) {
  for (bool const every : {false, true}) {
    switch_on({.every = every});
    for (int i = 0; i < 10'000; ++i) {
      launch(i % 2 == 0 ? 50e-6 : 150e-6);
      catch_up();
    }
    Row const& row = finish().rows().at(0);
    EXPECT_EQ(row.times.samples() < 2500, !every);
    EXPECT_NEAR(ratio(row.total(), 1000 * millisecond), 1, every ? 1e-6 : 0.03);
  }
}

TEST_F(ProfileOnGpu, TouchesNoEventAfterAReset) {
  switch_on();
  launch(0.5);
  catch_up();
  ++runtime.default_stream;
  EXPECT_EQ(finish().rows().at(0).times.samples(), 0);
}

TEST_F(ProfileOnGpu, PutsAStreamsKernelsOneAfterAnother) {
  switch_on({.trace = true});
  for (int i = 0; i < 3; ++i) launch(0.5, 7);
  catch_up();
  std::vector<Span> kernels;
  for (Span const& span : finish().spans) {
    if (span.kind == SpanKind::kernel && span.owner == 7) kernels.push_back(span);
  }
  ASSERT_EQ(kernels.size(), 3U);
  EXPECT_GE(kernels[2].start, kernels[1].start + 500 * millisecond);
}

TEST_F(ProfileOnGpu, GivesALaunchFromAHostFunctorItsOwnRow) {
  switch_on();
  run_on(Place{}, "host", false, [&] { launch(0.5); });
  catch_up();
  Profile const& profile = finish();
  EXPECT_EQ(profile.rows().at(1).total(), 500 * millisecond);
  EXPECT_EQ(profile.rows().at(1).outermost, 0);
}

}  // namespace
}  // namespace berth::detail::profile
