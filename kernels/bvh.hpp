// Neighbour search in three dimensions: `build_bvh`, and the searches of `Bvh`.
#pragma once

#include <berth/kernels/bvh/build.hpp>
#include <berth/kernels/bvh/tree.hpp>
