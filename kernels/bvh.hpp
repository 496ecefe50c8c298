// A tree over points that is built once: `build_bvh`, and the searches of `Bvh`.
// <berth/neighbors.hpp> has the index for simulations.
#pragma once

#include <berth/kernels/neighbors/bvh/tree.hpp>
