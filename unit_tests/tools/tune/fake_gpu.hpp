// A GPU whose launches take the time that a test gives for their plans. Nothing may wait for it.
#pragma once

#include <berth/backends/gpu/space.hpp>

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

  template <Purpose purpose, class Functor, Policy P>
  static LaunchPlan plan(std::string_view label, P const& policy) {
    return plan_policy<purpose>(label, policy, {}, [&](LaunchRequest const& request) {
      return test::FakeGpu::launcher().plan(policy.space().device(), {kernel}, request);
    });
  }

  template <Policy P>
  static void run(std::string_view label, P const& policy, test::FakeWork const& work) {
    test::FakeGpu::runtime().queued_seconds +=
        work.seconds(plan<Purpose::run, void>(label, policy));
  }
};
