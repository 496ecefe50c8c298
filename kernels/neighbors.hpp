// Neighbour search for simulations: `build_index`, and the searches of `SearchIndex` and
// `BoxIndex`.
#pragma once

#include <berth/kernels/bvh.hpp>
#include <berth/kernels/neighbors/box_index.hpp>
#include <berth/kernels/neighbors/clusters.hpp>
#include <berth/kernels/neighbors/neighbor_list.hpp>
#include <berth/kernels/neighbors/search_index.hpp>
