#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include <berth/kernels/spread/calibrate.hpp>

namespace berth::detail::spread {
namespace {

/// A method together with one of its tiles.
struct MethodAndTile {
  using category = MethodAndTile;
  static constexpr std::string_view name = "SpreadMethod";

  SpreadMethod method;
  std::optional<PerAxis<int>> tile{};

  void apply(LaunchRequest& request) const {
    method.apply(request);
    if (tile) TileShape((*tile)[0], (*tile)[1], (*tile)[2]).apply(request);
  }
};

/// The chosen tile, with one side halved or doubled.
void add_neighbours(Shape const& shape, std::vector<MethodAndTile>& methods) {
  if (shape.method == SpreadMethod::Atomic) return;
  for (int d = 0; d < shape.grid.dimensions; ++d) {
    PerAxis<int> tile{shape.grid.axes[0].tile, shape.grid.axes[1].tile, shape.grid.axes[2].tile};
    for (int const cells : {extend::divide_up(tile[d], 2), 2 * tile[d]}) {
      tile[d] = cells;
      methods.push_back({shape.method, tile});
    }
  }
}

std::vector<MethodAndTile> usual_methods(Problem const& problem, Decision const& usual) {
  // The estimates are seldom out by more than this, and the slowest methods take long to time.
  constexpr double hopeless = 4;
  auto const& asked = usual.launch.request.spread;
  bool const method_open = !asked.method || SpreadMethod(*asked.method) == SpreadMethod::Auto;
  bool const tile_open = !asked.tile || *asked.tile == TileShape().value();
  auto const& estimates = usual.choice.estimates;
  double least = HUGE_VAL;
  for (auto const& each : estimates) least = std::min(least, each.value_or(HUGE_VAL));

  std::vector<MethodAndTile> methods;
  for (std::size_t i = 0; i < spread_methods.size(); ++i) {
    SpreadMethod const method = spread_methods.at(i);
    bool const open = method_open && estimates.at(i).value_or(HUGE_VAL) < hopeless * least;
    if (!open && method != usual.choice.shape.method) continue;
    methods.push_back({method});
    if (!tile_open) continue;
    for (Tiling const& each : usual_tilings(problem, method, usual.launch.request)) {
      methods.push_back({method, each.tile});
    }
  }
  if (tile_open) add_neighbours(usual.choice.shape, methods);
  return methods;
}

}  // namespace

std::vector<Candidates> usual_candidates(Problem const& problem, Decision const& usual,
                                         extend::Learning learning) {
  LaunchRequest const& request = usual.launch.request;
  std::vector<Candidates> lists{Candidates{}};
  // The bits of a deterministic result depend on the tile and the subproblem.
  if (learning == extend::Learning::all && !request.deterministic) {
    lists.emplace_back(usual_methods(problem, usual));
    if (request.spread.subproblem_size == 0) {
      std::vector<SubproblemSize> sizes;
      for (double const factor : {0.25, 0.5, 2.0, 4.0}) {
        sizes.emplace_back(std::lround(std::clamp(factor * usual.choice.shape.chunk, 1.0, 1e9)));
      }
      lists.emplace_back(sizes);
    }
  }
  if (problem.gpu && !request.occupancy_percent && !request.maximize_occupancy) {
    lists.emplace_back(DesiredOccupancy<>::candidates());
  }
  return lists;
}

std::string class_of(Problem const& problem) {
  std::string text = "spreading into ";
  for (int d = 0; d < problem.grid.dimensions; ++d) {
    text += (d > 0 ? "x" : "") + std::to_string(problem.grid.axes[d].nodes);
  }
  auto const power = [](double value, double base) {
    return std::to_string(std::lround(std::log(std::max(value, 1.0)) / std::log(base)));
  };
  if (problem.spread.count > 1) text += ", " + std::to_string(problem.spread.count) + " components";
  return text + ", width " + std::to_string(problem.grid.width) + ", " +
         std::to_string(problem.parts) + "x" + std::to_string(problem.real_bytes) + " bytes, 2^" +
         std::to_string(std::bit_width(static_cast<unsigned>(problem.points))) +
         " points, crowding 4^" + power(problem.crowding(), 4);
}

}  // namespace berth::detail::spread
