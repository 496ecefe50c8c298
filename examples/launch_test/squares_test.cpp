// Plain C++. It fails once the kernel has grown too large for the occupancy that it asks for.

#include "squares.hpp"

#include <vector>

#include <berth/matchers.hpp>

namespace {

using namespace berth::matchers;

TEST(Squares, RunAtThreeQuartersOnAnH100) {
  berth::Recording const posing(berth::known_device("h100"),
                                berth::compiled_kernels(BERTH_KERNELS_FILE));
  std::vector<double> out(100);
  squares::fill(posing, out);

  EXPECT_EQ(out[12], 144);
  EXPECT_THAT(posing.launches(), testing::ElementsAre(testing::AllOf(
                                     HasLabel("square"), HasOccupancy(75), HasLocalMemory(0))));
}

}  // namespace
