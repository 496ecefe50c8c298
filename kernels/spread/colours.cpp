#include <algorithm>

#include <berth/kernels/spread/colours.hpp>

namespace berth::detail::spread {
namespace {

/// The threads of a team own `span` nodes from its tile's corner on.
AxisColours colours_along(AxisLayout const& axis, int span) {
  int const apart = extend::divide_up(span, axis.tile);
  if (!axis.periodic()) {
    int const groups = extend::divide_up(axis.tiles, apart);
    return {axis.tiles, groups, std::min(apart, axis.tiles), groups * apart};
  }
  // The last group is among the longest, which makes up for a last tile that is cut short.
  int const groups = std::max(axis.places / axis.tile / apart, 1);
  return {axis.tiles, groups, extend::divide_up(axis.tiles, groups), axis.tiles};
}

}  // namespace

bool Colouring::is_possible(Shape const& shape) {
  GridLayout const& grid = shape.grid;
  for (int d = 0; d < grid.dimensions - 1; ++d) {
    if (grid.axes[d].periodic() && grid.axes[d].nodes < shape.record.spans[d]) return false;
  }
  // There are fewer than four slots for each tile.
  return of(shape).colours() <= most_colours && grid.tiles() <= 1 << 28;
}

Colouring Colouring::of(Shape const& shape) {
  GridLayout const& grid = shape.grid;
  PerAxis<int> const& spans = shape.record.spans;
  int const last = grid.dimensions - 1;
  return {.x = colours_along(grid.axes[0], spans[0]),
          .y = last == 2 ? colours_along(grid.axes[1], spans[1]) : AxisColours{},
          .layers = grid.axes[last].tiles};
}

int carry_cells(Shape const& shape) {
  PerAxis<int> const& spans = shape.record.spans;
  return spans[0] * (shape.grid.dimensions == 3 ? spans[1] : 1) * shape.grid.width;
}

int most_carries(Problem const& problem, Shape const& shape) {
  return static_cast<int>(problem.partial_bytes(true) / carry_cells(shape) / problem.cell_bytes());
}

int usual_segments(Problem const& problem, Shape const& shape) {
  // Most of what a large GPU holds of this kernel.
  int const threads = (problem.real_bytes == 4 ? 96 : 64) << 10;
  int const owners =
      carry_cells(shape) / shape.grid.width / (shape.grid.dimensions == 3 ? rows_per_thread : 1);
  // Rounding gives the tiles some more, which should still fit one round.
  return std::min(threads / extend::round_up(owners, 32), most_carries(problem, shape) / 4 * 3);
}

std::vector<Round> cut_into_rounds(std::span<int const> starts, int most) {
  std::vector<Round> rounds;
  for (std::size_t colour = 0; colour + 1 < starts.size(); ++colour) {
    int first = starts[colour];
    int const end = starts[colour + 1];
    for (int left = extend::divide_up(end - first, most); left > 0; --left) {
      first += rounds.emplace_back(Round{first, (end - first) / left}).size;
    }
  }
  return rounds;
}

}  // namespace berth::detail::spread
