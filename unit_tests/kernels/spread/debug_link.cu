// Must link with -G and -rdc=true, where a kernel's launch bounds also limit the functions it
// calls.

#include <span>

#include <berth/spread.hpp>

// NOLINTNEXTLINE(misc-use-internal-linkage): nothing calls it, and its kernels must be kept
void set_points_in_a_debug_build(std::span<float const> x) {
  berth::SpreadPolicy const policy(berth::Cuda{}, berth::Axis::periodic(64));
  berth::make_spread_plan<float>(policy, berth::BSpline<float>(2)).set_points(x);
}
