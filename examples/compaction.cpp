// Keeps the multiples of three with a scan, and finds the largest with a reduction.

#include <algorithm>
#include <iostream>

#include <berth/berth.hpp>

int main() try {
  constexpr int count = 1'000'000;
  berth::DefaultSpace const space;
  berth::Buffer<int> list(space, count);
  int* const kept = list.data();

  int length = 0;
  berth::parallel_scan(
      "keep", berth::RangePolicy(space, 0, count),
      BERTH_LAMBDA(int i, int& place, bool final) {
        if (i % 3 != 0) return;
        if (final) kept[place] = i;
        ++place;
      },
      length);

  int largest = 0;
  berth::parallel_reduce(
      "largest", berth::prefer(berth::RangePolicy(space, 0, length), berth::DesiredOccupancy{50}),
      BERTH_LAMBDA(int i, int& most) { most = std::max(most, kept[i]); }, berth::Max(largest));
  std::cout << length << " are kept, and the largest is " << largest << '\n';
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
