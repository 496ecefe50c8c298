#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include <berth/kernels/spread/calibrate.hpp>

namespace berth::detail::spread {
namespace {

/// A method together with one of its tiles.
struct Way {
  using category = Way;
  static constexpr std::string_view name = "SpreadMethod";

  SpreadMethod method;
  std::optional<PerAxis<int>> tile{};

  void apply(LaunchRequest& request) const {
    method.apply(request);
    if (tile) TileShape((*tile)[0], (*tile)[1], (*tile)[2]).apply(request);
  }
};

/// The chosen tile, with one side halved or doubled.
void add_neighbours(Shape const& shape, std::vector<Way>& ways) {
  if (shape.method == SpreadMethod::Atomic) return;
  for (int d = 0; d < shape.grid.dimensions; ++d) {
    PerAxis<int> tile{shape.grid.axes[0].tile, shape.grid.axes[1].tile, shape.grid.axes[2].tile};
    for (int const cells : {divide_up(tile[d], 2), 2 * tile[d]}) {
      tile[d] = cells;
      ways.push_back({shape.method, tile});
    }
  }
}

std::vector<Way> usual_ways(Problem const& problem, Decision const& usual) {
  // The estimates are seldom out by more than this, and the slowest methods take long to time.
  constexpr double hopeless = 4;
  Settings const fixed(usual.launch.request);
  auto const& estimates = usual.choice.estimates;
  double least = HUGE_VAL;
  for (auto const& each : estimates) least = std::min(least, each.value_or(HUGE_VAL));

  std::vector<Way> ways;
  for (std::size_t i = 0; i < spread_methods.size(); ++i) {
    SpreadMethod const method = spread_methods.at(i);
    bool const open =
        !fixed.has(Knob::spread_method) && estimates.at(i).value_or(HUGE_VAL) < hopeless * least;
    if (!open && method != usual.choice.shape.method) continue;
    ways.push_back({method});
    if (fixed.has(Knob::tile_x)) continue;
    for (PerAxis<int> const& tile : usual_tiles(problem, method)) ways.push_back({method, tile});
  }
  if (!fixed.has(Knob::tile_x)) add_neighbours(usual.choice.shape, ways);
  return ways;
}

std::vector<Candidates> usual_candidates(Problem const& problem, Decision const& usual,
                                         Learning learning) {
  LaunchRequest const& request = usual.launch.request;
  std::vector<Candidates> lists{Candidates{}};
  // The bits of a deterministic result depend on the tile and the subproblem.
  if (learning == Learning::all && !request.deterministic) {
    lists.emplace_back(usual_ways(problem, usual));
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

}  // namespace

std::string class_of(Problem const& problem) {
  std::string text = "spreading into ";
  for (int d = 0; d < problem.grid.dimensions; ++d) {
    text += (d > 0 ? "x" : "") + as_text(problem.grid.axes[d].nodes);
  }
  auto const power = [](double value, double base) {
    return as_text(std::lround(std::log(std::max(value, 1.0)) / std::log(base)));
  };
  return text + ", width " + as_text(problem.grid.width) + ", " + as_text(problem.parts) + "x" +
         as_text(problem.real_bytes) + " bytes, 2^" +
         as_text(std::bit_width(static_cast<unsigned>(problem.points))) + " points, crowding 4^" +
         power(problem.crowding(), 4);
}

Tuning calibrate(std::string_view label, Problem const& problem, Bench const& bench,
                 Learning learning, TuneOptions options) {
  if (!options.parameters.empty()) fail("a spreading plan has no parameters of the user's to tune");
  Decision const usual = bench.decide({});
  if (options.candidates.empty()) options.candidates = usual_candidates(problem, usual, learning);

  std::optional<Settings> arranged;
  Variant variant{.plan =
                      [&](Settings const& knobs) {
                        auto [choice, plan] = bench.decide(knobs);
                        auto const& axes = choice.shape.grid.axes;
                        plan.request.spread =
                            SpreadRequest{choice.shape.method.value(),
                                          std::array{axes[0].tile, axes[1].tile, axes[2].tile},
                                          choice.shape.chunk};
                        return plan;
                      },
                  .run = [&](Settings const& /*knobs*/) { bench.spread(); },
                  .select =
                      [&](Settings const& knobs) {
                        if (arranged == knobs) return;
                        arranged.reset();
                        bench.arrange(knobs);
                        arranged = knobs;
                      },
                  .spreads = true};
  return tune_workload(
      label,
      {.place = bench.place,
       .make = [&](Parameters const& /*none*/) { return variant; },
       .code = bench.code,
       .items = problem.points,
       .description = class_of(problem) + (learning == Learning::all ? "" : ", occupancy alone")},
      options);
}

}  // namespace berth::detail::spread
