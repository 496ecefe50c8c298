#include <iostream>

#include "sum.hpp"

int main() try {
  bool right = sum_on(berth::DefaultHostSpace{}) == 4950;
#ifdef WITH_CUDA
  right = right && sum_in_cuda_file() == 4950;
#endif
  return right ? 0 : 1;
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
