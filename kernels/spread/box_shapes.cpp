#include <algorithm>
#include <cmath>

#include <berth/kernels/spread/box_shapes.hpp>

namespace berth::detail::spread {
namespace {

// These leave room for at least two teams on a multiprocessor.

int usual_batch_bytes(Problem const& problem) {
  return std::min((problem.real_bytes == 4 ? 66 : 100) << 10, problem.max_scratch / 9 * 4);
}

int usual_boxes_bytes(Problem const& problem) {
  return std::min((8 + 3 * problem.real_bytes + 4 * problem.interpolated.count) << 10,
                  problem.max_scratch / 9 * 4);
}

/// The points of a cell around the average point.
double local_density(Problem const& problem) {
  return problem.density() * problem.crowding();
}

/// A cut costs atomic additions to the grid, so there is none unless points crowd.
int list_length(Problem const& problem) {
  constexpr double crowded = 48;
  if (local_density(problem) > crowded) return 16;
  if (problem.regions.empty()) return 0;
  Region const& densest = problem.regions.back();
  return problem.spot > 0 || problem.density() * densest.points / densest.volume > crowded ? 64 : 0;
}

int slot_bytes(Problem const& problem) {
  return (problem.grid.dimensions + problem.spread.count) * problem.real_bytes + 8;
}

/// With room for the tiles that by chance have more than the mean.
double batch_for(Problem const& problem, double cells) {
  double const mean = local_density(problem) * cells;
  return mean + 3 * std::sqrt(mean);
}

void size_team(Problem const& problem, LaunchRequest const& request, Shape& shape) {
  int const warp = problem.device.warp_size;
  int const usual = shape.batch >= 4 * max_team ? max_team : max_team / 2;
  shape.team_size = request.block_size > 0 ? std::clamp(request.block_size, warp, max_team) : usual;
  shape.box.groups = std::max(shape.team_size / shape.box.columns, 1);
  shape.box.group_planes =
      extend::divide_up(shape.box.nodes[shape.grid.dimensions - 1], shape.box.groups);
}

int interpolation_bytes(Problem const& problem, TileBox const& box) {
  return problem.interpolated.count * box.size * problem.real_bytes;
}

}  // namespace

TileBox box_of(Problem const& problem, GridLayout const& grid) {
  // The host's box stays in a core's cache, so a wider one costs little.
  int const drift = problem.gpu ? 1 : 2;
  TileBox box{.drift = problem.moving() ? drift : 0};
  int const reach =
      problem.gpu ? std::max({problem.spread.reach, problem.interpolated.reach, 1}) : grid.width;
  box.size = 1;
  for (int d = 0; d < grid.dimensions; ++d) {
    box.places[d] = grid.axes[d].tile + 2 * box.drift;
    box.nodes[d] = box.places[d] + reach - 1;
    box.strides[d] = box.size;
    box.columns = box.size;
    box.size *= box.nodes[d];
  }
  box.by_columns = extend::Divider(box.columns, true);
  box.by_row = extend::Divider(box.nodes[0], true);
  return box;
}

PerAxis<int> usual_box_tile(Problem const& problem) {
  GridLayout grid = problem.grid;
  // Each read of a point that lies in no order takes a line of the L1 cache while it is on its way,
  // and that cache has the room that the teams leave.
  bool const scattered = problem.moving() && problem.jumps > 0.5;
  int const batch_bytes = usual_batch_bytes(problem) / 8 * (scattered ? 3 : 8);
  auto const small_enough = [&] {
    std::int64_t const tiles = grid.nodes() / grid.tile_cells();
    // Each tile has a team, so around a dense beam the empty ones must not be too many.
    bool const too_many = tiles > problem.points / max_team;
    bool const one_batch =
        batch_for(problem, grid.tile_cells()) * slot_bytes(problem) <= batch_bytes;
    return (one_batch || too_many) && tiles >= problem.device.multiprocessors &&
           interpolation_bytes(problem, box_of(problem, grid)) <= usual_boxes_bytes(problem);
  };
  for (int d = 0; d < grid.dimensions; ++d) grid.axes[d].tile = 2;
  // The first axis is favoured, since the grid's rows, and often the points, run along it.
  auto const length = [&](int d) {
    AxisLayout const& axis = grid.axes[d];
    bool const full = d >= grid.dimensions || axis.tile >= std::min(axis.places, max_tile);
    return full ? 4 * max_tile : axis.tile * (d == 0 ? 2 : 3);
  };
  while (true) {
    int const shortest = std::ranges::min({0, 1, 2}, {}, length);
    if (length(shortest) == 4 * max_tile) break;
    int& side = grid.axes[shortest].tile;
    int const before = side;
    side = std::min(side + std::max(side / 8, 1), max_tile);
    if (small_enough()) continue;
    side = before;
    break;
  }
  return {grid.axes[0].tile, grid.axes[1].tile, grid.axes[2].tile};
}

bool fit_box_deposit(Problem const& problem, LaunchRequest const& request, Shape& shape) {
  TileBox const& box = shape.box;
  if (box.size >= max_box_size || interpolation_bytes(problem, box) > problem.max_scratch) {
    return false;
  }
  int const fixed = box.size * problem.real_bytes + 8 * problem.spread.count;
  int const warp = problem.device.warp_size;
  int const most =
      std::min(problem.max_scratch - fixed, 2 * usual_batch_bytes(problem)) / slot_bytes(problem);
  if (most < warp) return false;
  // A small tile's batch still fills a team, in case its points crowd.
  double const wanted =
      std::max(batch_for(problem, shape.grid.tile_cells()) + warp, 1.0 * max_team);
  shape.batch = static_cast<int>(std::min(wanted, 1.0 * most)) / warp * warp;
  size_team(problem, request, shape);
  shape.list_length = list_length(problem);
  shape.extra = ((shape.grid.dimensions + problem.spread.count) * shape.batch + box.size) *
                problem.real_bytes;
  shape.tags = shape.extra + 8 * problem.spread.count;
  shape.scratch = fixed + shape.batch * slot_bytes(problem);
  return true;
}

Shape box_interpolation_shape(Problem const& problem, Shape const& spreading,
                              LaunchRequest const& request) {
  Shape shape = spreading;
  size_team(problem, request, shape);
  shape.scratch = interpolation_bytes(problem, shape.box);
  return shape;
}

}  // namespace berth::detail::spread
