#include <berth/kernels/spread/costs.hpp>
namespace berth::detail::spread {
double estimate(Problem const& problem, Shape const& shape) {
  double area = shape.grid.axes[0].tile * shape.grid.axes[1].tile;
  if (shape.method == Method::output_driven) return (problem.grid.dimensions == 3 ? 1 + 4 / area : 1) * shape.team_size / 1000.0;
  return 2 + shape.team_size;
}
}
