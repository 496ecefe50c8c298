// Auto's estimates, in seconds.
#pragma once

#include <berth/kernels/spread/shapes.hpp>

namespace berth::detail::spread {

/// What Auto compares. For fixed points it is the time of one spread. For moving ones it is that of
/// a step: its share of the sorts, and the uses, of which half are taken to be interpolations.
double estimate(Problem const& problem, Shape const& shape);

/// Of spreading one component with a window of the grid's width, by a method that keeps no TileBox.
double estimate_one_window(Problem const& problem, Shape const& shape);

/// Of sorting the points, and of copying them if the method needs that.
double sort_seconds(Problem const& problem, Shape const& shape);

/// What one use would lose if all points were strays.
double stray_seconds(Problem const& problem, Shape const& shape);

}  // namespace berth::detail::spread
