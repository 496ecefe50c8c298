// The suite `profiler`: what the profiler adds to launches of 100 us, switched off and on.

#include "suites/profiler/profiler_suite.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include <berth/berth.hpp>

#include "common/spaces.hpp"

namespace berth::bench {
namespace {

/// Each step waits for the one before, so an item's time depends on little but `steps`.
struct Churn {
  std::uint32_t* out;
  int steps;

  /// Never inlined, so that all rows run the same instructions at the same addresses.
  [[nodiscard]] __attribute__((noinline)) BERTH_FUNCTION std::uint32_t value(int i) const {
    auto state = static_cast<std::uint32_t>(i) + 1;
    for (int step = 0; step < steps; ++step) state = (state ^ (state >> 15U)) * 2'654'435'761U;
    return state;
  }

  BERTH_FUNCTION void operator()(int i) const { out[i] = value(i); }
  BERTH_FUNCTION void operator()(int i, std::uint32_t& sum) const { sum += out[i] = value(i); }
};

/// Sets the steps so that `launch` takes 100 us.
template <class Space>
void fit_steps(Space const& space, Churn& work, std::function<void()> const& launch) {
  constexpr double wanted_seconds = 100e-6;
  for (int round = 0; round < 5; ++round) {
    double const seconds = measure(space, launch, {.max_samples = 10}).median;
    work.steps = static_cast<int>(std::clamp(work.steps * wanted_seconds / seconds, 1.0, 1e6));
  }
}

template <class Space>
void time_profiler(Harness& harness, Space const& space) {
  constexpr int items_per_thread = 64;
  int const items = Space::is_gpu ? 1 << 14 : items_per_thread * harness.place().threads;
  Buffer<std::uint32_t, Space> out(space, items);
  RangePolicy const range(space, 0, items);
  Churn work{out.data(), 1000};
  std::uint32_t sum = 0;

  auto const verify = [&](std::function<void()> const& run) {
    out.zero();
    run();
    auto const values = out.to_host();
    return values.front() == work.value(0) && values.back() == work.value(items - 1);
  };
  // An operation's own two steps, without the pipeline around them.
  auto const bare = [&](auto const& operation) {
    operation.run(operation.plan(detail::request_of(range, operation)));
  };
  auto const bare_loop = [&] { bare(detail::OperationFor<Pattern::loop>::make({}, range, work)); };
  auto const loop = [&] { parallel_for("churn", range, work); };
  auto const fenced = [&](std::function<void()> const& launch) {
    return [&space, launch] {
      launch();
      space.fence();
    };
  };
  auto const bare_reduce = [&] {
    bare(detail::OperationFor<Pattern::reduce>::make({}, range, work, sum));
  };

  std::vector<ProfilerCase> cases{{"loop/100x100us", bare_loop, loop, verify},
                                  {"reduce/100x100us", bare_reduce,
                                   [&] { parallel_reduce("churn", range, work, sum); }, verify}};
  if (Space::is_gpu) cases.push_back({"fenced/100x100us", fenced(bare_loop), fenced(loop), verify});
  for (ProfilerCase const& each : cases) {
    if (!harness.wants(each.name)) continue;
    fit_steps(space, work, each.bare);
    compare_profiler_modes(harness, each);
  }
}

}  // namespace

void run_profiler_suite(Harness& harness) {
  apps::on_space(harness.options().space,
                 [&](auto const& space) { time_profiler(harness, space); });
}

}  // namespace berth::bench
