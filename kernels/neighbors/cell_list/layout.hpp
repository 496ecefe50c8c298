// Lays out a cell list's grid on the host, from a sample of the points.
#pragma once

#include <berth/kernels/neighbors/cell_list/grid.hpp>
#include <berth/kernels/neighbors/sample.hpp>

namespace berth::detail::neighbors {

/// The most slots that a table for so many points has, however large their box is.
int max_slots(int points);

/// Estimates from the sample.
struct SlotCrowding {
  // The other points that the average point has in its slot.
  double own_cell = 0;
  double other_cells = 0;
  double same_place = 0;   ///< Of those in its own cell. It is estimated only with `has_heap`.
  bool has_heap = false;   ///< Whether some slot holds many times the root of the number of points.
  bool presorted = false;  ///< Whether the points come in about the order of their slots.
};

template <class Real>
struct CellLayout {
  CellGrid<Real> grid{};
  bool aliases = false;  ///< Whether distant cells may share a slot.
  SlotCrowding crowding{};
};

/// For at least one point, and a side above 0.
template <class Real>
CellLayout<Real> lay_out_cells(Sample<Real> const& sample, double side);

/// The side of a cube that holds about `count` points, if the bulk of them were spread evenly.
template <class Real>
double side_holding(Sample<Real> const& sample, int count);

}  // namespace berth::detail::neighbors
