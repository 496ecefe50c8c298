// Spreading points into a grid, and interpolating them from it: `make_spread_plan` and the windows.
#pragma once

#include <berth/kernels/spread/fourier.hpp>
#include <berth/kernels/spread/plan.hpp>
#include <berth/kernels/spread/windows.hpp>
