#include <algorithm>
#include <bit>
#include <cmath>

#include <berth/kernels/spread/box_shapes.hpp>
#include <berth/kernels/spread/colours.hpp>
#include <berth/kernels/spread/shapes.hpp>

namespace berth::detail::spread {
namespace {

constexpr int vector_bytes = 16;

/// Cuts the grid into tiles. Returns false if they are too many to number.
bool cut(Shape& shape, PerAxis<int> const& tile, bool by_planes) {
  GridLayout& grid = shape.grid;
  for (int d = 0; d < grid.dimensions; ++d) {
    grid.axes[d].tile = tile[d];
    grid.axes[d].tiles = extend::divide_up(grid.axes[d].places, tile[d]);
    grid.axes[d].by_tile = extend::Divider(tile[d], true);
    grid.axes[d].by_tiles = extend::Divider(grid.axes[d].tiles, true);
  }
  grid.planes = by_planes ? tile[grid.dimensions - 1] : 1;
  grid.by_planes = extend::Divider(grid.planes, true);
  if (shape.binned) {
    // Its tables have an entry for each tile, and must not outgrow the grid.
    if (grid.tiles() > std::max<std::int64_t>(grid.nodes() / 8, 1 << 22)) return false;
  }
  return grid.keys() <= 2'000'000'000;
}

RecordLayout lay_out_record(Problem const& problem, PerAxis<int> const& spans) {
  int const dimensions = problem.grid.dimensions;
  RecordLayout record{.strength = dimensions == 1 ? 2 : extend::round_up(spans[dimensions - 1], 2),
                      .spans = spans};
  int size = record.strength + 2;
  for (int d = std::max(dimensions - 2, 0); d >= 0; --d) {
    record.rows[d] = size;
    size += spans[d];
  }
  // An odd number of vectors puts the same weight of neighbouring records into different banks.
  int const vector = vector_bytes / problem.real_bytes;
  record.stride = (extend::divide_up(size, vector) | 1) * vector;
  return record;
}

/// What scratch memory holds besides the records.
struct ScratchNeeds {
  int extra = 0;
  int extra_per_record = 0;
  int tag_bytes = 0;
  int least_batch = 8;
  int most_batch = max_team;
};

/// Lays out scratch memory with as many records as are worth their room.
bool fit_scratch(Problem const& problem, ScratchNeeds const& needs, Shape& shape) {
  constexpr int bytes_per_thread = 384;
  int const record = shape.record.stride * problem.real_bytes;
  int const warp = problem.device.warp_size;
  int const worth = shape.team_size * bytes_per_thread / (record + needs.extra_per_record);
  shape.batch = std::min({std::max(worth / warp * warp, warp), shape.team_size, needs.most_batch});
  shape.batch = std::max(shape.batch, needs.least_batch);
  for (; shape.batch >= needs.least_batch; shape.batch /= 2) {
    shape.tags = shape.batch * record;
    shape.extra = extend::round_up(shape.tags + (shape.batch + 1) * needs.tag_bytes, vector_bytes);
    shape.scratch = shape.extra + needs.extra + shape.batch * needs.extra_per_record;
    if (shape.scratch <= problem.max_scratch) return true;
  }
  return false;
}

/// The cells of a tile and `halo` more along each axis.
std::int64_t cells_with(GridLayout const& grid, int halo) {
  std::int64_t cells = 1;
  for (int d = 0; d < grid.dimensions; ++d) cells *= grid.axes[d].tile + halo;
  return cells;
}

/// Sizes the team and the records of a kernel that walks rows, and returns what those need.
ScratchNeeds size_rows(Problem const& problem, LaunchRequest const& request, Shape& shape) {
  int const width = problem.grid.width;
  int const warp = problem.device.warp_size;
  int const usual = shape.method == SpreadMethod::Subproblem ? max_team : max_team / 2;
  shape.team_size = request.block_size > 0 ? std::clamp(request.block_size, warp, max_team) : usual;
  shape.record = lay_out_record(problem, {width, width, width});
  return {.tag_bytes = sizeof(PerAxis<int>)};
}

bool fit_owners(Problem const& problem, Shape& shape) {
  GridLayout const& grid = shape.grid;
  bool const slides = !shape.gathers();
  int const last = grid.dimensions - 1;
  PerAxis<int> spans{};
  for (int d = 0; d <= last; ++d) spans[d] = grid.axes[d].tile + (slides ? grid.width - 1 : 0);
  int threads = spans[0];
  if (last == 2) {
    spans[1] = extend::round_up(spans[1], rows_per_thread);
    threads *= spans[1] / rows_per_thread;
  }
  if (last > 0) {
    auto const depths = slide_depths(problem.real_bytes);
    shape.depth = slides ? *std::ranges::lower_bound(depths, grid.width) : gather_depth;
    spans[last] = slides ? shape.depth : extend::round_up(spans[last], shape.depth);
    threads *= spans[last] / shape.depth;
  }
  shape.team_size = extend::round_up(threads, problem.device.warp_size);
  if (shape.team_size > max_team) return false;
  shape.record = lay_out_record(problem, spans);
  if (shape.coloured && !Colouring::is_possible(shape)) return false;
  if (slides) return fit_scratch(problem, {.tag_bytes = 4}, shape);
  int const table = shape.team_size * static_cast<int>(sizeof(SourceEntry));
  return fit_scratch(problem, {.extra = table, .tag_bytes = 4, .least_batch = shape.team_size},
                     shape);
}

bool fit_gpu(Problem const& problem, LaunchRequest const& request, Shape& shape) {
  if (shape.boxed) return fit_box_deposit(problem, request, shape);
  if (shape.method == SpreadMethod::OutputDriven || shape.method == SpreadMethod::BlockGather) {
    return fit_owners(problem, shape);
  }
  std::int64_t const tile =
      shape.method == SpreadMethod::Subproblem
          ? cells_with(shape.grid, shape.grid.width - 1) * problem.cell_bytes()
          : 0;
  if (tile > problem.max_scratch) return false;
  ScratchNeeds needs = size_rows(problem, request, shape);
  needs.extra = static_cast<int>(tile);
  return fit_scratch(problem, needs, shape);
}

bool fit_host(Problem const& problem, Shape& shape) {
  if (shape.method == SpreadMethod::Atomic || shape.method == SpreadMethod::SortedAtomic)
    return true;
  GridLayout const& grid = shape.grid;
  int const halo =
      (shape.method == SpreadMethod::BlockGather ? 2 : 1) * (grid.width - 1) + 2 * shape.box.drift;
  int const row = grid.axes[0].tile + halo;
  std::int64_t const bytes = cells_with(grid, halo) / row *
                             (row * problem.cell_bytes() + host_vector_bytes) *
                             (shape.all_components(false) ? problem.spread.count : 1);
  if (bytes > problem.max_scratch) return false;
  shape.scratch = static_cast<int>(bytes);
  return true;
}

/// For each number of warps, the largest cross-section that they can own.
std::vector<PerAxis<int>> sliding_tiles(Problem const& problem) {
  int const halo = problem.grid.width - 1;
  int const warp = problem.device.warp_size;
  if (problem.grid.dimensions < 3)
    return {{warp - halo, max_tile, 1}, {2 * warp - halo, max_tile, 1}};
  std::vector<PerAxis<int>> tiles;
  for (int threads = warp; threads <= max_team; threads += warp) {
    PerAxis<int> best{};
    for (int x = halo + 1; x <= 32; ++x) {
      PerAxis<int> const tile{x - halo, threads / x * rows_per_thread - halo, max_tile};
      if (tile[1] > 0 && tile[0] * tile[1] >= best[0] * best[1]) best = tile;
    }
    if (best[0] > 0) tiles.push_back(best);
  }
  return tiles;
}

std::vector<PerAxis<int>> usual_tiles(Problem const& problem, SpreadMethod method) {
  using Tiles = std::vector<PerAxis<int>>;
  auto const by_dimensions = [&](Tiles const& line, Tiles const& plane, Tiles const& box) {
    return std::array{line, plane, box}.at(static_cast<std::size_t>(problem.grid.dimensions - 1));
  };
  if (method == SpreadMethod::Atomic) return {{max_tile, max_tile, max_tile}};
  if (problem.gpu && problem.boxed(method)) return {usual_box_tile(problem)};
  if (!problem.gpu)
    return by_dimensions({{max_tile, 1, 1}}, {{64, 32, 1}, {256, 64, 1}},
                         {{32, 8, 8}, {64, 16, 16}});
  if (method == SpreadMethod::OutputDriven) return sliding_tiles(problem);
  if (method == SpreadMethod::BlockGather) {
    return by_dimensions({{32, 1, 1}}, {{32, 8, 1}, {32, 16, 1}}, {{8, 8, 8}, {16, 8, 8}});
  }
  return by_dimensions({{max_tile, 1, 1}}, {{32, 32, 1}}, {{8, 8, 8}});
}

/// The spreading team, with room for the sums of some points. None if that does not fit, or if too
/// few points share the nodes that it holds, or their windows are too small to pay for its threads.
std::optional<Shape> sliding_interpolation(Problem const& problem, Shape shape) {
  int const width = shape.grid.width;
  double const plane_points = problem.density() * problem.crowding() * width * width;
  if (shape.grid.dimensions < 3 || plane_points < 12 || width * problem.cell_bytes() < 48)
    return std::nullopt;
  // Only the thread that adds up a point's sums reads the weights along x, so they need no padding.
  PerAxis<int> const spans = shape.record.spans;
  shape.record = lay_out_record(problem, {width, spans[1], spans[2]});
  shape.record.spans = spans;
  if (!fit_scratch(problem, {.tag_bytes = 4, .most_batch = shape.batch}, shape))
    return std::nullopt;
  // An odd stride puts the sums of neighbouring points into different banks.
  shape.sums_stride = width * (width / rows_per_thread + 1) | 1;
  int const bytes = shape.sums_stride * problem.cell_bytes();
  constexpr int bytes_per_thread = 256;
  shape.summed_points = static_cast<int>(std::bit_floor(static_cast<unsigned>(
      std::clamp(shape.team_size * bytes_per_thread / bytes, 1, shape.batch))));
  shape.scratch = shape.extra + shape.summed_points * bytes;
  if (shape.scratch > problem.max_scratch) return std::nullopt;
  return shape;
}

/// None if the windows of neighbouring points seldom overlap, or one wraps twice around an axis.
std::optional<Shape> interpolation_by_points(Problem const& problem, GridLayout const& grid) {
  int const width = grid.width;
  double const density = problem.density() * problem.crowding();
  // In a volume, fewer of the largest cells stay in the cache for a warp's other points.
  double const least = grid.dimensions == 3 && problem.cell_bytes() == 16 ? 0.4 : 0.05;
  if (density < least || density * std::pow(width, grid.dimensions) < 3) return std::nullopt;
  for (int d = 0; d < grid.dimensions; ++d) {
    if (grid.axes[d].places < width) return std::nullopt;
  }
  constexpr int team = max_team / 2;
  // An odd stride puts the same weight of neighbouring records into different banks.
  RecordLayout const record{.stride = width * grid.dimensions | 1, .rows = {0, width, 2 * width}};
  int const scratch = team * record.stride * problem.real_bytes;
  if (scratch > problem.max_scratch) return std::nullopt;
  auto const rows_read = [&](int depth) { return extend::round_up(width, depth); };
  return Shape{.grid = grid,
               .record = record,
               .by_points = true,
               .team_size = team,
               .chunk = team,
               .depth = std::ranges::min(point_depths, {}, rows_read),
               .scratch = scratch};
}

/// The teams or threads that keep the execution space busy.
int wave(Problem const& problem, Shape const& shape) {
  if (!problem.gpu) return problem.threads;
  constexpr int resident_threads = 1024;
  return problem.device.multiprocessors * (resident_threads / shape.team_size);
}

/// For the methods that add atomically: few enough points to share out, and enough to pay for a
/// team.
int balanced_chunk(Problem const& problem, Shape const& shape) {
  if (shape.boxed && problem.gpu) return shape.batch;
  int const share = problem.points / wave(problem, shape);
  // Each piece of a tile clears and adds a whole box.
  if (shape.boxed) return std::clamp(share / 4, 1 << 10, 1 << 16);
  if (!problem.gpu) return std::clamp(share / 16, 256, 1 << 14);

  // A team ends by adding all its cells to the grid, so it needs enough points to pay for that.
  // With too many, those cells leave the cache before the neighbouring teams add to them.
  GridLayout const& grid = shape.grid;
  double const density = problem.density() * problem.crowding();
  double least = 1.0 * shape.team_size / grid.width;
  double most = 8.0 * shape.batch;
  if (shape.method == SpreadMethod::Subproblem) {
    least = std::min(density * grid.tile_cells(), 1.0 * shape.batch);
    most = std::min(most, 4 * density * grid.tile_cells());
  } else if (shape.method == SpreadMethod::OutputDriven) {
    double const plane_points = density * grid.tile_cells() / grid.planes;
    // Where points crowd, the teams' atomic additions to the same cells are serialised.
    double const fair = std::max(2 * grid.width * plane_points, std::sqrt(problem.spot / 2));
    least = std::min({fair, most, 1.0 * std::max(share, shape.batch)});
    if (grid.dimensions == 3) most = std::clamp(48 * plane_points, 1.0 * shape.batch, most);
  }
  double const wanted = share < shape.batch ? share : std::max(share / 4, shape.batch);
  int const chunk = std::max(static_cast<int>(std::max(std::min(wanted, most), least)), 1);
  return chunk < shape.batch ? chunk : chunk - chunk % shape.batch;
}

/// Around a periodic axis that is shorter than a window, several cells of an OutputDriven team are
/// the same node. At a crowded spot, all teams' additions to it then queue. This many points take a
/// team about as long as that queue. 0 if the cells hardly fold.
int uncontended_chunk(Problem const& problem, Shape const& shape) {
  if (!problem.gpu || shape.method != SpreadMethod::OutputDriven) return 0;
  GridLayout const& grid = shape.grid;
  double folds = 1;
  for (int d = 0; d < grid.dimensions; ++d) {
    int const span = d > 0 && d == grid.dimensions - 1 ? grid.width : shape.record.spans[d];
    if (grid.axes[d].periodic()) folds *= std::max(1.0 * span / grid.axes[d].nodes, 1.0);
  }
  if (folds <= 3) return 0;
  return static_cast<int>(std::sqrt(problem.spot * folds / 8)) / shape.batch * shape.batch;
}

}  // namespace

GridLayout lay_out(Axis const* axes, int dimensions, int width, bool lowered) {
  GridLayout grid{.dimensions = dimensions, .width = width};
  for (int d = 0; d < dimensions; ++d) {
    Axis const& axis = axes[d];
    double const length = axis.upper() - axis.lower();
    int const margin = axis.is_periodic() ? 0 : width;
    grid.axes[d] =
        AxisLayout{.origin = axis.lower() + axis.spacing() * (width + (lowered ? 1 : 0)) / 2,
                   .scale = (axis.nodes() - (axis.is_periodic() ? 0 : 1)) / length,
                   .period = axis.is_periodic() ? length : 0,
                   .reach = 1.0 * axis.nodes() + margin,
                   .nodes = axis.nodes(),
                   .places = axis.nodes() + margin,
                   .margin = margin};
    AxisLayout& laid = grid.axes[d];
    laid.remote_from = 2 * (std::abs(laid.origin) + laid.reach * axis.spacing());
  }
  return grid;
}

std::optional<Shape> shape_of(Problem const& problem, SpreadMethod method, Tiling const& tiling,
                              LaunchRequest const& request) {
  Shape shape{.method = method,
              .grid = problem.grid,
              .boxed = problem.boxed(method),
              .in_place = problem.in_place(method),
              .binned = problem.binned(method),
              .coloured = tiling.coloured};
  if (!cut(shape, tiling.tile, problem.slides(method, tiling.coloured))) return std::nullopt;
  if (shape.boxed || (shape.in_place && shape.binned)) shape.box = box_of(problem, shape.grid);
  if (!(problem.gpu ? fit_gpu(problem, request, shape) : fit_host(problem, shape))) {
    return std::nullopt;
  }
  shape.chunk = usual_chunk(problem, shape);
  return shape;
}

std::vector<Tiling> usual_tilings(Problem const& problem, SpreadMethod method,
                                  LaunchRequest const& request) {
  std::vector<Tiling> tilings;
  for (PerAxis<int> const& tile : usual_tiles(problem, method)) tilings.push_back({tile});
  bool const asked = request.deterministic || request.spread.method == method;
  if (asked && method == SpreadMethod::BlockGather && problem.slides(method, true)) {
    for (PerAxis<int> const& tile : sliding_tiles(problem)) tilings.push_back({tile, true});
  }
  return tilings;
}

int least_chunk(Problem const& problem, Shape const& shape) {
  if (shape.method != SpreadMethod::BlockGather) return 1;
  if (shape.coloured) {
    // Shorter segments would have so many carries that they need more rounds than this.
    constexpr int most_rounds = 256;
    return problem.points / most_carries(problem, shape) / most_rounds + 1;
  }
  GridLayout const& grid = shape.grid;
  double candidates = problem.points;
  for (int d = 0; d < grid.dimensions; ++d) {
    candidates *= extend::divide_up(grid.width - 1, grid.axes[d].tile) + 1;
  }
  double const extras = problem.partial_bytes(false) / grid.tile_cells() / problem.cell_bytes();
  return static_cast<int>(std::min(candidates / std::min(extras, 1e7), 1e9)) + 1;
}

int usual_chunk(Problem const& problem, Shape const& shape) {
  // BlockGather's are the same on every device, since they set the order of the additions.
  if (shape.coloured)
    return std::max(problem.points / usual_segments(problem, shape), short_segment);
  if (shape.gathers()) {
    return std::max(least_chunk(problem, shape), problem.gpu ? 256 : 1 << 12);
  }
  return std::max(balanced_chunk(problem, shape), uncontended_chunk(problem, shape));
}

Shape interpolation_shape(Problem const& problem, Shape const& spreading,
                          LaunchRequest const& request, int outputs) {
  if (spreading.boxed && problem.gpu) return box_interpolation_shape(problem, spreading, request);
  if (problem.slides(spreading.method) && outputs == 1 && request.block_size == 0) {
    Shape same = spreading;
    // It adds nothing to the grid, so its teams do not queue.
    if (same.chunk == usual_chunk(problem, same)) same.chunk = balanced_chunk(problem, same);
    if (auto const sliding = sliding_interpolation(problem, same)) return *sliding;
    if (auto const by_points = interpolation_by_points(problem, spreading.grid)) return *by_points;
  }
  Shape shape{.grid = spreading.grid, .in_place = spreading.in_place};
  if (!problem.gpu) {
    shape.chunk = usual_chunk(problem, shape);
    return shape;
  }
  ScratchNeeds needs = size_rows(problem, request, shape);
  needs.extra_per_record = shape.grid.width * problem.cell_bytes();
  // Interpolation depends on the L1 cache, which shrinks as records take shared memory.
  int const dimensions = shape.grid.dimensions;
  bool const large_cells = dimensions == 2 && problem.cell_bytes() == 16;
  needs.most_batch = shape.team_size / shape.grid.width * (dimensions == 3 ? 2 : 4);
  if (large_cells) needs.most_batch = std::min(needs.most_batch, problem.device.warp_size);
  if (!fit_scratch(problem, needs, shape)) {
    extend::fail("no team that interpolates fits the shared memory of ", problem.device.name);
  }
  // With few points for a team, the resident teams are close together, and share the cache.
  shape.chunk = dimensions == 1 ? usual_chunk(problem, shape) : shape.batch * (large_cells ? 2 : 1);
  return shape;
}

}  // namespace berth::detail::spread
