// A library's launch, as a template over the execution space.
#pragma once

#include <cstdint>
#include <span>

#include <berth/berth.hpp>

namespace squares {

struct Square {
  double* out;

  BERTH_FUNCTION void operator()(std::int64_t i) const { out[i] = static_cast<double>(i * i); }
};

template <berth::ExecutionSpace Space>
void fill(Space const& space, std::span<double> out) {
  berth::RangePolicy<Space> const range(space, 0, out.size());
  berth::parallel_for("square", berth::prefer(range, berth::DesiredOccupancy{75}),
                      Square{out.data()});
}

}  // namespace squares
