// A method's time is estimated from counts of what it does: instructions, atomic additions, bytes,
// and the work of its longest team. Within a region, the points are taken to fall by chance.

#include <algorithm>
#include <cmath>

#include <berth/kernels/spread/colours.hpp>
#include <berth/kernels/spread/costs.hpp>
#include <berth/kernels/spread/prices.hpp>

namespace berth::detail::spread {
namespace {

using namespace prices;

constexpr double sector_bytes = 32;

/// The share of places that get at least one item, for Poisson counts with this mean.
double taken(double expected) {
  return -std::expm1(-expected);
}

/// The points of one region, as a method sees them.
class RegionCounts {
 public:
  double points;
  double cells;
  double density;
  double spot;  ///< The problem's crowded spot in the densest region, and 0 in the others.

  RegionCounts(Problem const& problem, Shape const& shape, Region const& region)
      : points(problem.points * region.points),
        cells(static_cast<double>(shape.grid.nodes()) * region.volume),
        density(points / cells),
        spot(&region == &problem.regions.back() ? problem.spot : 0),
        problem_(problem),
        shape_(shape) {}

  /// The product over the axes of `factor(cells of a tile)`.
  template <class Factor>
  [[nodiscard]] double product(Factor const& factor) const {
    double result = 1;
    for (int d = 0; d < shape_.grid.dimensions; ++d) result *= factor(shape_.grid.axes[d].tile);
    return result;
  }

  [[nodiscard]] double width() const { return shape_.grid.width; }
  [[nodiscard]] double window() const { return std::pow(width(), shape_.grid.dimensions); }
  [[nodiscard]] double tiles() const { return cells / shape_.grid.tile_cells(); }
  [[nodiscard]] double teams() const { return points / shape_.chunk; }
  /// The runs of points that share a tile and a team.
  [[nodiscard]] double runs() const {
    return std::min(points, tiles() * taken(points / tiles()) + teams());
  }
  [[nodiscard]] double with_halo() const {
    return product([&](int tile) { return tile + width() - 1; });
  }
  /// For each point: the tiles that look at it, and those that it reaches.
  [[nodiscard]] double looks() const {
    return product([&](int tile) { return std::ceil((width() - 1) / tile) + 1; });
  }
  [[nodiscard]] double reaches() const { return with_halo() / shape_.grid.tile_cells(); }
  /// Of the longest piece of BlockGather.
  [[nodiscard]] double most_candidates() const {
    return std::max(looks() * points / tiles(), spot);
  }

  /// The sectors that atomic additions touch in a box of cells whose rows have this length.
  [[nodiscard]] double sectors(double box, double row) const {
    double const each = problem_.cell_bytes() / sector_bytes;
    return box / row * (1 + (row - 1) * each) * (problem_.cell_bytes() == 16 ? 2 : 1);
  }

 private:
  Problem const& problem_;
  Shape const& shape_;
};

/// What a region asks of a GPU.
struct Load {
  double instructions = 0;
  double sectors = 0;
  double lone_ns = 0;  ///< The longest team, with the device to itself.
};

/// Only the chips for data centres have a double's arithmetic at half a float's speed.
bool fast_doubles(DeviceFacts const& device) {
  if (device.vendor == GpuVendor::amd) return device.warp_size == 64;
  return device.architecture % 10 == 0 && device.architecture <= 100;
}

class GpuModel {
 public:
  GpuModel(Problem const& problem, Shape const& shape)
      : problem_(problem),
        shape_(shape),
        lanes_(problem.device.warp_size),
        warps_(shape.team_size / lanes_) {
    double const words = problem.real_bytes == 4 ? 1 : 2 * (fast_doubles(problem.device) ? 1 : 16);
    int const dimensions = shape.grid.dimensions;
    products_ =
        per_product * words * problem.parts * shape.depth * (dimensions == 3 ? rows_per_thread : 1);
    record_ = per_record + per_record_byte * shape.record.stride * problem.real_bytes +
              per_coefficient * words * dimensions * shape.grid.width * shape.grid.width;
  }

  [[nodiscard]] double nanoseconds() const {
    double const multiprocessors = problem_.device.multiprocessors;
    double const grid_bytes = static_cast<double>(shape_.grid.nodes()) * problem_.cell_bytes();
    bool const gathers = shape_.gathers();
    double busy =
        gathers ? warps_ * per_gathered_tile * static_cast<double>(shape_.grid.tiles()) : 0;
    double memory = gathers ? grid_bytes * stored_byte_ns : 0;
    double serial = 0;
    double launches = launch_ns;
    if (shape_.method != SpreadMethod::Atomic) {
      memory += problem_.points * missed_strength_ns *
                missed(1.0 * problem_.points * problem_.cell_bytes());
    }
    for (Region const& region : problem_.regions) {
      RegionCounts const counts(problem_, shape_, region);
      Load const load = load_of(counts);
      busy += load.instructions;
      serial = std::max({serial, queue_ns(counts, load), load.lone_ns});
      if (gathers) {
        if (counts.most_candidates() > shape_.chunk) launches = launch_ns + extras_launch_ns;
        continue;
      }
      // The cells that the resident teams are at work on.
      double active = counts.cells;
      if (shape_.method != SpreadMethod::Atomic) {
        double const teams = multiprocessors * 1024 / shape_.team_size;
        active = std::min(active, teams * shape_.chunk / counts.density);
      }
      double const touched = problem_.cell_bytes() * taken(counts.density * counts.window());
      memory += load.sectors * (sector_ns + missed_sector_ns * missed(active * touched)) +
                counts.cells * touched * reloaded_byte_ns * missed(grid_bytes);
    }
    if (!gathers) launches += clear_launch_ns + grid_bytes * cleared_byte_ns / multiprocessors;
    // These three times overlap, but not wholly.
    return launches +
           std::hypot(busy * instruction_ns / multiprocessors, memory / multiprocessors, serial);
  }

 private:
  [[nodiscard]] double missed(double bytes) const {
    return missed_share(bytes, cache_bytes * problem_.device.multiprocessors);
  }

  /// Atomic additions to one line of the cache come one at a time.
  [[nodiscard]] double queue_ns(RegionCounts const& counts, Load const& load) const {
    int const dimensions = shape_.grid.dimensions;
    auto const through = [&](double points, double cells) {
      double const side = std::pow(cells, 1.0 / dimensions) + counts.width();
      double const lines =
          std::pow(side, dimensions - 1) * (1 + side * problem_.cell_bytes() / 128);
      return load.sectors * points / counts.points * queued_sector_ns /
             std::pow(lines, queue_exponent);
    };
    double const box = std::pow(spot_share * (1 << spot_bits), dimensions);
    return std::max(through(counts.points, counts.cells), through(counts.spot, box));
  }

  [[nodiscard]] Load load_of(RegionCounts const& counts) const {
    if (shape_.gathers()) return gather(counts);
    Load load = shape_.method == SpreadMethod::OutputDriven ? slide(counts) : scatter(counts);
    double const teams = std::max(counts.teams(), 1.0);
    load.instructions += counts.teams() * warps_ * per_team;
    load.lone_ns +=
        (load.instructions / warps_ * lone_instruction_ns + load.sectors * lone_sector_ns) / teams +
        extend::divide_up(shape_.chunk, shape_.batch) * lone_batch_ns;
    load.instructions += std::max(counts.points, lanes_ * counts.teams()) * record_;
    return load;
  }

  [[nodiscard]] Load scatter(RegionCounts const& counts) const {
    double const steps = counts.points * counts.window() / lanes_;
    if (shape_.method != SpreadMethod::Subproblem) {
      bool const sorted = shape_.method == SpreadMethod::SortedAtomic;
      return {steps * (sorted ? per_sorted_row : per_row),
              counts.points * counts.sectors(counts.window(), counts.width()),
              steps / warps_ / std::max(counts.teams(), 1.0) * lone_row_ns};
    }
    double const runs = counts.runs();
    double const filled = taken(counts.points / runs * counts.window() / counts.with_halo());
    return {
        .instructions = steps * problem_.parts * per_shared_atomic +
                        runs * (warps_ * per_subproblem + counts.with_halo() * per_subproblem_cell),
        .sectors = runs * filled * counts.sectors(counts.with_halo(), 2 * counts.width()),
        .lone_ns = runs / std::max(counts.teams(), 1.0) * lone_batch_ns};
  }

  [[nodiscard]] Load slide(RegionCounts const& counts) const {
    GridLayout const& grid = shape_.grid;
    double const depth = grid.dimensions == 1 ? 1 : counts.width();
    double const section = 1.0 * grid.tile_cells() / grid.planes;
    double const per_line = counts.density * section;
    double const lines = counts.cells / section;
    // The planes beyond a tile's end matter only if it is short, as in a thin grid.
    double const stretch = 1 + (depth - 1) * std::max(1.0 / grid.planes - 1.0 / 16, 0.0);
    double const covered = taken(per_line * depth / stretch);
    double const planes = lines * stretch * covered + counts.teams() * depth * covered;
    double const entered = lines * taken(per_line) * (grid.dimensions == 1 ? 1 : 1 - covered);

    double const row = shape_.record.spans[0];
    double const all =
        counts.sectors(row * (grid.dimensions == 3 ? shape_.record.spans[1] : 1), row);
    double const one = counts.sectors(counts.window() / depth, counts.width());
    double const share = std::min(one / all, 0.999);
    double const filled = 1 - std::pow(1 - share, counts.points * depth / planes);
    return {.instructions = warps_ * (counts.points * (per_visit + products_) + planes * per_plane +
                                      entered * per_tile_entered),
            .sectors = planes * all * filled,
            .lone_ns = planes / std::max(counts.teams(), 1.0) * lone_plane_ns};
  }

  [[nodiscard]] Load gather(RegionCounts const& counts) const {
    double const visit = per_gathered_visit + products_;
    double const batch = per_gathered_batch + lanes_ * record_;
    double const candidates = counts.looks() * counts.points;
    double const batches =
        candidates / shape_.team_size + counts.tiles() * taken(candidates / counts.tiles()) / 2;
    double const most = counts.most_candidates();
    double const longest = std::min(most + 3 * std::sqrt(most), 1.0 * shape_.chunk);
    double const hits = longest * (most > counts.spot ? counts.reaches() / counts.looks() : 1);
    double const rounds = longest / shape_.team_size + 0.5;
    return {.instructions = warps_ * (counts.points * counts.reaches() * visit + batches * batch +
                                      candidates / shape_.chunk * per_split_tile),
            .lone_ns = (hits * visit + rounds * batch) * lone_gather_ns + rounds * lone_batch_ns +
                       most / shape_.chunk * lone_extra_ns};
  }

  Problem const& problem_;
  Shape const& shape_;
  double lanes_;
  double warps_;
  double products_;  ///< Instructions that add one point to a thread's cells.
  double record_;    ///< Instructions that stage one point.
};

/// BlockGather in colours does the work of OutputDriven, in rounds that each wait for their
/// segments.
double coloured_nanoseconds(Problem const& problem, Shape const& shape) {
  Shape sliding = shape;
  sliding.method = SpreadMethod::OutputDriven;
  sliding.coloured = false;
  sliding.chunk = usual_chunk(problem, sliding);
  double const work = GpuModel(problem, sliding).nanoseconds();
  if (problem.regions.empty()) return work + round_ns;

  // The colours that have points, and those among which most points are shared.
  GridLayout const& grid = shape.grid;
  Colouring const colouring = Colouring::of(shape);
  double occupied = 0;
  double tiles = 0;
  for (Region const& region : problem.regions) {
    RegionCounts const counts(problem, shape, region);
    occupied += region.volume;
    tiles += counts.tiles() * taken(counts.points / counts.tiles());
  }
  double used = 1;
  double shared = 1;
  for (int d = 0; d + 1 < grid.dimensions; ++d) {
    double const reached = grid.axes[d].tiles * std::pow(occupied, 1.0 / grid.dimensions) + 1;
    used *= std::min<double>(d == 0 ? colouring.x.colours : colouring.y.colours, reached);
    shared *= extend::divide_up(shape.record.spans[d], grid.axes[d].tile);
  }
  double const share = problem.points / std::min(shared, used) / usual_segments(problem, shape);
  double const longest = std::min(std::max(share, 1.0 * short_segment), 1.0 * shape.chunk);
  double const segments = std::max(problem.points / longest, tiles);
  double const rounds = std::max(used, segments / most_carries(problem, shape));

  double const points = problem.points / segments;
  double const plane_points =
      problem.density() * problem.crowding() * grid.tile_cells() / grid.planes;
  double const planes = std::min({points / plane_points, points * grid.width, 1.0 * grid.planes});
  double const cells = shape.depth * (grid.dimensions == 3 ? rows_per_thread : 1);
  double const segment_ns =
      points * (segment_point_ns + cells * problem.cell_bytes() * segment_byte_ns) +
      planes * segment_plane_ns;
  double const queued = std::min(segments / rounds, grid.width * plane_points / points);
  return rounds * (round_ns + queued * queued_carry_ns) +
         segments * carry_cells(shape) * problem.cell_bytes() * carry_byte_ns +
         std::hypot(work, rounds * segment_ns);
}

double host_nanoseconds(Problem const& problem, Shape const& shape) {
  GridLayout const& grid = shape.grid;
  double const bytes = problem.cell_bytes();
  double const grid_bytes = static_cast<double>(grid.nodes()) * bytes;
  bool const gathers = shape.method == SpreadMethod::BlockGather;
  double const tile_ns = host_tile_ns + shape.scratch * host_tile_byte_ns;
  double const point_ns =
      host_point_ns * grid.dimensions + host_vector_ns * std::pow(grid.width, grid.dimensions - 1) *
                                            std::ceil(grid.width * bytes / host_vector_bytes);
  double total =
      gathers ? static_cast<double>(grid.tiles()) * tile_ns + grid_bytes * host_stored_byte_ns
              : grid_bytes * host_cleared_byte_ns;
  double longest = 0;
  for (Region const& region : problem.regions) {
    RegionCounts const counts(problem, shape, region);
    double work = counts.points * point_ns;
    if (gathers) {
      work = work * counts.reaches() + counts.points * counts.looks() * host_candidate_ns;
      double const piece = std::min(counts.most_candidates(), 1.0 * shape.chunk);
      longest = std::max(
          longest, piece * (counts.spot > 0 ? point_ns : work / counts.points / counts.looks()));
    } else if (shape.method == SpreadMethod::Atomic || shape.method == SpreadMethod::SortedAtomic) {
      work += counts.points * counts.window() * problem.parts * host_atomic_ns;
    } else {
      double const each = counts.points / counts.runs();
      double const box =
          counts.product([&](int tile) { return tile * (each - 1) / (each + 1) + grid.width; });
      work += counts.runs() * (host_tile_ns + box * bytes * host_added_byte_ns);
    }
    if (!gathers) longest = std::max(longest, work / std::max(counts.teams(), 1.0));
    total += work;
  }
  return host_launch_ns * (gathers ? 1 : 2) + std::hypot(total / problem.threads, longest);
}

}  // namespace

double estimate_one_window(Problem const& problem, Shape const& shape) {
  if (shape.coloured) return 1e-9 * coloured_nanoseconds(problem, shape);
  return 1e-9 *
         (problem.gpu ? GpuModel(problem, shape).nanoseconds() : host_nanoseconds(problem, shape));
}

}  // namespace berth::detail::spread
