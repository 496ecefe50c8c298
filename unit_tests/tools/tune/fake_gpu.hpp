// A GPU whose launches take the time that a test gives for their plans. Nothing may wait for it.
#pragma once

#include <berth/backends/gpu/space.hpp>
#include <berth/backends/launch/phases.hpp>

#include "backends/host/fake_runtime.hpp"
#include "tools/tune/machine.hpp"

namespace berth::test {

struct FakeGpu : GpuSpace<FakeGpu, void*> {
  using GpuSpace::GpuSpace;

  static constexpr std::string_view name() { return "FakeGpu"; }

  static FakeRuntime& runtime() {
    static auto& runtime = *new FakeRuntime;
    return runtime;
  }

  static GpuLauncher& launcher() {
    static auto& launcher = *new GpuLauncher("fake", runtime());
    return launcher;
  }
};

/// Gives the seconds of a launch.
struct FakeWork {
  std::function<double(LaunchPlan const&)> seconds;

  void operator()(std::int64_t /*item*/) const {}
};

}  // namespace berth::test

template <>
struct berth::detail::Backend<berth::test::FakeGpu> {
  static inline test::FakeKernel const* kernel = &test::light;

  template <class Functor, Policy P>
  static Kernel loop_kernel(std::string_view /*label*/) {
    return {.plain = kernel, .launcher = &test::FakeGpu::launcher()};
  }

  static LaunchPlan plan(test::FakeGpu const& space, Kernel const& variants,
                         LaunchRequest const& request) {
    return variants.launcher->plan(space.device(), variants, request);
  }

  template <class Tag, class Domain, std::derived_from<test::FakeWork> Work>
  static void run_loop(test::FakeGpu const& /*space*/, Kernel const& /*variants*/,
                       LaunchPlan const& plan, Domain const& /*domain*/, Work const& work) {
    QueuedKernel const queued;
    test::FakeGpu::runtime().queued_seconds += work.seconds(plan);
  }
};
