// Asks for a quarter of the GPU's occupancy, prints the plan, and runs the loop.

#include <cstdint>
#include <iostream>
#include <vector>

#include <berth/berth.hpp>

int main() try {
  berth::DefaultSpace const space;
  std::int64_t const n = 1'000'000;
  berth::Buffer<double> squares(space, n);

  double* const out = squares.data();
  auto const square = BERTH_LAMBDA(std::int64_t i) {
    out[i] = static_cast<double>(i * i);
  };
  auto const policy = berth::prefer(berth::RangePolicy(space, 0, n), berth::DesiredOccupancy{25});

  std::cout << berth::explain("square", policy, square);
  berth::parallel_for("square", policy, square);
  std::cout << "12 squared is " << squares.to_host()[12] << '\n';
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
