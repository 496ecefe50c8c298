#pragma once

#include <berth/kernels/spread/shapes.hpp>

namespace berth::detail::spread {

/// The seconds that spreading one vector is expected to take. Auto compares these.
double estimate(Problem const& problem, Shape const& shape);

}  // namespace berth::detail::spread
