// A program for `berth tune`, with no hint in its source. Its GPU is a fake one, so the times of
// its kernels there are the same in every run.

#include <iostream>
#include <string>

#include "tools/tune/fake_gpu.hpp"

/// Its arguments are the number of steps and the first kernel's label. It prints the plan of that
/// kernel's first and last launch, and fails unless each functor ran once for each call.
int main(int argc, char** argv) try {
  using berth::test::FakeGpu;
  int const steps = argc > 1 ? std::stoi(argv[1]) : 40;
  std::string const label = argc > 2 ? argv[2] : "sensitive";

  int step = 0;
  int launches = 0;
  berth::test::FakeWork const best_at_half{[&](berth::LaunchPlan const& plan) {
    if (step == 0 || step == steps - 1) std::cout << "occupancy " << plan.occupancy() << '\n';
    ++launches;
    return 0.02 + 0.0002 * std::abs(plan.occupancy() - 50);
  }};
  berth::test::FakeWork const steady{[](berth::LaunchPlan const& /*plan*/) { return 0.01; }};

  std::uint64_t stream = 1;
  berth::RangePolicy const range(FakeGpu::on_device(0, &stream), 0, 40'000'000);
  int items = 0;
  for (; step < steps; ++step) {
    berth::parallel_for(label, range, best_at_half);
    berth::parallel_for("steady", range, steady);
    berth::parallel_for("host", berth::RangePolicy(berth::Serial{}, 0, 3), [&](int) { ++items; });
    FakeGpu::runtime().done_seconds = FakeGpu::runtime().queued_seconds;
  }
  return launches == steps && items == 3 * steps ? 0 : 1;
} catch (...) {
  return 1;
}
