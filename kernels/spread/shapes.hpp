// How each method cuts up the work: tiles, teams and scratch memory. Pure arithmetic.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include <berth/kernels/spread/layout.hpp>

namespace berth::detail::spread {

/// Any kernel can launch with a team of this size, whatever its registers.
inline constexpr int max_team = 256;

/// In three dimensions, a thread that owns cells has this many neighbours along y.
inline constexpr int rows_per_thread = 2;

/// The cells along the last axis that a thread of BlockGather owns.
inline constexpr int gather_depth = 8;

/// The cells along the last axis that a thread of OutputDriven can own. Each is a kernel.
constexpr std::array<int, 4> slide_depths(int real_bytes) {
  return real_bytes == 4 ? std::array{4, 6, 8, 16} : std::array{4, 8, 10, 16};
}

/// The rows that a thread of PointInterpolate can read at a time. Each is a kernel.
inline constexpr std::array point_depths{6, 5, 4};

/// The survey looks for a crowded spot in boxes of 2^spot_bits places along each axis.
inline constexpr int spot_bits = 3;

/// The host evaluates the windows of this many points at once.
inline constexpr int host_batch = 32;

/// The host reads and writes rows in vectors of this size.
inline constexpr int host_vector_bytes = 32;

/// The bins of the survey whose points are about equally dense.
struct Region {
  double volume = 0;  ///< As a share of the whole.
  double points = 0;  ///< The same.
};

/// The components that a plan spreads, or those that it interpolates.
struct ComponentsShape {
  int count = 1;
  /// In all their windows together. 0 stands for one window of the grid's width.
  double nodes = 0;
  // As in LowOrderWindows, if the plan has the kernels for those.
  int order = 0;
  int reach = 0;
};

/// All that the choice of a method depends on.
struct Problem {
  GridLayout grid{};  ///< Its tiles are not set.
  int real_bytes = 4;
  int parts = 1;
  int points = 0;
  std::vector<Region> regions{};  ///< Those that have points, the densest last.
  double spot = 0;  ///< The most points within a few cells, if that stands out; else 0.
  bool gpu = false;
  DeviceFacts device{};
  int threads = 1;  ///< On the host.
  int max_scratch = 0;
  ComponentsShape spread{};
  ComponentsShape interpolated{};
  /// For moving points, the spreads and interpolations until they move again. 0 for fixed points.
  int uses = 0;
  double jumps = 1;  ///< The share of the points that are not near the one before them.

  [[nodiscard]] bool moving() const { return uses > 0; }
  /// Whether the method's teams each keep a TileBox.
  [[nodiscard]] bool boxed(SpreadMethod method) const {
    return method == SpreadMethod::Subproblem &&
           (gpu ? spread.order > 0 && interpolated.order > 0 : moving());
  }
  /// Whether the method is right in any order of the points, and so reads them where they are.
  [[nodiscard]] bool in_place(SpreadMethod method) const {
    return moving() && (method == SpreadMethod::Atomic || method == SpreadMethod::SortedAtomic ||
                        boxed(method));
  }
  /// Whether the plan needs to know where each tile's points start.
  [[nodiscard]] bool binned(SpreadMethod method) const {
    return method == SpreadMethod::BlockGather || boxed(method) ||
           (moving() && method == SpreadMethod::SortedAtomic);
  }
  [[nodiscard]] int cell_bytes() const { return real_bytes * parts; }
  /// Whether the method's teams move through a tile plane by plane.
  [[nodiscard]] bool slides(SpreadMethod method, bool coloured = false) const {
    return gpu && (coloured || method == SpreadMethod::OutputDriven) && grid.dimensions > 1;
  }
  /// What BlockGather may take for the sums that its teams store apart from the grid. In colours,
  /// all teams do that, and too few would leave the device idle.
  [[nodiscard]] double partial_bytes(bool coloured) const {
    return std::max(3.0 * points, (coloured ? 8.0 : 2.0) * (1 << 20));
  }
  [[nodiscard]] double window_nodes(ComponentsShape const& components) const {
    return components.nodes > 0 ? components.nodes : std::pow(grid.width, grid.dimensions);
  }
  [[nodiscard]] double density() const { return points / static_cast<double>(grid.nodes()); }

  /// The density around the average point, over that of the whole grid.
  [[nodiscard]] double crowding() const {
    double sum = 0;
    for (Region const& region : regions) sum += region.points * region.points / region.volume;
    return sum;
  }
};

/// A point in a team's scratch memory: its strength, and a row of weights for each axis. The
/// numbers count Reals. The last axis comes first, then the strength.
struct RecordLayout {
  int stride = 0;
  int strength = 0;
  PerAxis<int> rows{};
  PerAxis<int> spans{};
};

/// In the scratch memory of BlockGather: a tile whose points are candidates.
struct SourceEntry {
  std::int64_t end;  ///< The candidates up to its last.
  int last;          ///< The point after its last.
  PerAxis<int> shift;
};

/// The nodes that the points of a tile can reach, as an array in scratch memory. It has room for
/// points that have left the tile by up to `drift` places; those further away are strays.
struct TileBox {
  int drift = 0;
  PerAxis<int> places{1, 1, 1};
  PerAxis<int> nodes{1, 1, 1};
  PerAxis<int> strides{};
  int size = 0;
  // A team goes through the nodes in `columns` along the last axis, with `groups` threads for each.
  int columns = 1;
  int groups = 1;
  int group_planes = 1;
  extend::Divider by_columns{};
  extend::Divider by_row{};

  /// The node of the box where a point's windows start, or -1 for a stray.
  template <int Dimensions>
  [[nodiscard]] BERTH_INLINE_FUNCTION int cell(GridLayout const& grid, PerAxis<int> const& corner,
                                               PerAxis<int> const& point) const {
    unsigned sum = 0;
    bool inside = true;
    BERTH_UNROLL
    for (int d = 0; d < Dimensions; ++d) {
      int const offset = grid.axes[d].offset_from(corner[d] - drift, point[d]);
      inside = inside && static_cast<unsigned>(offset) < static_cast<unsigned>(places[d]);
      sum += static_cast<unsigned>(offset) * static_cast<unsigned>(d == 0 ? 1 : strides[d]);
    }
    return inside ? static_cast<int>(sum) : -1;
  }
};

/// What a kernel needs to know besides the points and the window.
struct Shape {
  SpreadMethod method = SpreadMethod::Atomic;
  GridLayout grid{};
  RecordLayout record{};
  TileBox box{};
  bool boxed = false;
  bool in_place = false;
  bool binned = false;
  bool coloured = false;  ///< Whether BlockGather takes its form for dense points; see colours.hpp.
  bool by_points = false;  ///< Whether an interpolation gives each point to one thread.
  /// A list of the points in one cell of a box is cut at every so many; 0 for never.
  int list_length = 0;
  // For an interpolation that slides: the points whose sums scratch memory holds, and the Values
  // from those of one to the next's.
  int summed_points = 0;
  int sums_stride = 0;
  int team_size = 1;
  int batch = 0;  ///< The records in scratch memory.
  int chunk = 1;  ///< The most points that a team takes.
  int depth = 1;  ///< The cells along the last axis that a thread owns, or the rows that it reads.
  int scratch = 0;  ///< Bytes per team.
  // Where the parts of scratch memory after the records begin, in bytes.
  int tags = 0;   ///< Integers for each record.
  int extra = 0;  ///< Subproblem's tile, BlockGather's sources, or an interpolation's sums.

  /// Whether a team collects the points that reach its tile, and stores that.
  [[nodiscard]] bool gathers() const { return method == SpreadMethod::BlockGather && !coloured; }
  /// Whether a team takes a piece of one tile, and not a chunk or a segment of the points.
  [[nodiscard]] bool by_pieces() const { return boxed || gathers(); }
  /// Whether one launch spreads all components. Else a thread has room for the cells of only one.
  [[nodiscard]] bool all_components(bool gpu) const {
    return method == SpreadMethod::Atomic || method == SpreadMethod::SortedAtomic || boxed ||
           (!gpu && method != SpreadMethod::BlockGather);
  }
};

/// The layout of a grid with these axes, which has one tile. The last two are a WindowTable's.
GridLayout lay_out(Axis const* axes, int dimensions, int width, bool lowered = false);

/// A tile, and for BlockGather the form that works on it.
struct Tiling {
  PerAxis<int> tile;
  bool coloured = false;
};

/// The shape of `method` with this tiling, unless it does not fit. `request` may size its teams.
std::optional<Shape> shape_of(Problem const& problem, SpreadMethod method, Tiling const& tiling,
                              LaunchRequest const& request);

/// The tilings that are worth trying for `method`. Coloured ones come last, and only if `request`
/// rules out OutputDriven, which does the same work in one launch.
std::vector<Tiling> usual_tilings(Problem const& problem, SpreadMethod method,
                                  LaunchRequest const& request);

/// The points of a subproblem if no property says otherwise.
int usual_chunk(Problem const& problem, Shape const& shape);

/// The fewest that a property can ask for.
int least_chunk(Problem const& problem, Shape const& shape);

/// The shape of the interpolation of points that are sorted for `spreading`, with so many results
/// for each point.
Shape interpolation_shape(Problem const& problem, Shape const& spreading,
                          LaunchRequest const& request, int outputs);

}  // namespace berth::detail::spread
