#include <iostream>

#include "sum.hpp"

int main() try {
  bool right = sum_on(berth::DefaultHostSpace{}) == 4950;
#ifdef WITH_CUDA
  right = right && sum_in_cuda_file() == 4950;
#endif
  auto const nothing = [](int) {};
  berth::RangePolicy const range(berth::Serial{}, 0, 100);
  right = right && !berth::tune("nothing", range, nothing).report().from_cache;
  return right ? 0 : 1;
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
