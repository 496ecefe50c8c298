// A light kernel and a heavy one, for `berth inspect` to read from this program's file:
//
//     berth inspect example_inspect --device h100 --min-occupancy 50

#include <cstdint>
#include <iostream>

#include <berth/berth.hpp>

namespace {

struct Fill {};
struct Sum {};

struct Ramp {
  double* values;

  BERTH_FUNCTION void operator()(Fill /*tag*/, std::int64_t i) const {
    values[i] = static_cast<double>(i);
  }
  BERTH_FUNCTION void operator()(Sum /*tag*/, std::int64_t i, double& sum) const {
    sum += values[i];
  }
};

/// Keeps many values alive at once, so it needs many registers, or spills them.
struct Smooth {
  double* values;
  int sweeps;

  BERTH_FUNCTION void operator()(std::int64_t i) const {
    constexpr int points = 72;
    double line[points];  // NOLINT(modernize-avoid-c-arrays)
    for (int k = 0; k < points; ++k) line[k] = values[i] + k;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (int k = 1; k < points - 1; ++k) line[k] = (line[k - 1] + line[k + 1]) / 2;
    }
    values[i] = line[points / 2];
  }
};

}  // namespace

int main() try {
  using Space = berth::DefaultSpace;
  constexpr std::int64_t n = 100;
  Space const space;
  berth::Buffer<double, Space> values(space, n);
  double sum = 0;
  berth::parallel_for(berth::RangePolicy<Space, Fill>(space, 0, n), Ramp{values.data()});
  berth::parallel_for(berth::RangePolicy<Space>(space, 0, n), Smooth{values.data(), 10});
  berth::parallel_reduce(berth::RangePolicy<Space, Sum>(space, 0, n), Ramp{values.data()}, sum);
  std::cout << "The sum is " << sum << ".\n";
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
