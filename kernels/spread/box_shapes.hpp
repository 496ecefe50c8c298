// The tiles, teams and scratch memory of the kernels that keep a TileBox. Pure arithmetic.
#pragma once

#include <berth/kernels/spread/shapes.hpp>

namespace berth::detail::spread {

// On a GPU, the nodes of a box and the points of a batch are numbered in 16 bits, below these.
inline constexpr int max_box_size = 0xFFFF;
inline constexpr int max_box_batch = 0x8000;

/// For a grid that is cut into tiles.
TileBox box_of(Problem const& problem, GridLayout const& grid);

/// On a GPU: the largest tile whose points make one batch, and whose boxes are small enough.
PerAxis<int> usual_box_tile(Problem const& problem);

/// Sizes the team and its scratch memory. Returns false unless interpolation fits too.
bool fit_box_deposit(Problem const& problem, LaunchRequest const& request, Shape& shape);

Shape box_interpolation_shape(Problem const& problem, Shape const& spreading,
                              LaunchRequest const& request);

}  // namespace berth::detail::spread
