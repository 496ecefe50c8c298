#include <algorithm>
#include <cmath>
#include <tuple>

#include <berth/kernels/spread/choice.hpp>
#include <berth/kernels/spread/costs.hpp>

namespace berth::detail::spread {
namespace {

using extend::fail;
using extend::Setting;
using extend::SettingOutcome;
using Cells = std::array<int, 3>;

/// One method, as near to the request as it can come.
struct Candidate {
  Shape shape;
  SettingOutcome tile;
  SettingOutcome size;
  double seconds;
  Tiling usual{};  ///< What the shape was made from, before the request had its say.

  [[nodiscard]] auto rank() const { return std::tuple(tile.status, size.status, seconds); }

  /// Colours can have far shorter subproblems, but that is no reason to take the slower form.
  [[nodiscard]] bool beats(Candidate const& other) const {
    if (shape.coloured == other.shape.coloured) return rank() < other.rank();
    return std::tuple(tile.status, seconds) < std::tuple(other.tile.status, other.seconds);
  }
};

/// The shape with `tiling`, or with the first smaller tile that fits.
std::optional<Shape> shrink_to_fit(Problem const& problem, SpreadMethod method, Tiling tiling,
                                   LaunchRequest const& request) {
  PerAxis<int>& tile = tiling.tile;
  int const dimensions = problem.grid.dimensions;
  for (int d = 0; d < dimensions; ++d) {
    tile[d] = std::min({tile[d], max_tile, problem.grid.axes[d].places});
  }
  // A sliding tile's length takes no room.
  int const shrinking = dimensions - (problem.slides(method, tiling.coloured) ? 1 : 0);
  while (true) {
    if (auto const shape = shape_of(problem, method, tiling, request)) return shape;
    int& longest = *std::max_element(tile.items, tile.items + shrinking);
    if (longest == 1) return std::nullopt;
    longest -= (longest + 3) / 4;
  }
}

SettingOutcome tile_outcome(Shape const& shape, Cells const& asked) {
  if (asked == Cells{}) return {Status::honoured, "the tile is Berth's choice"};
  if (shape.method == SpreadMethod::Atomic)
    return {Status::ignored, "Atomic does not sort into tiles"};
  for (int d = 0; d < 3; ++d) {
    AxisLayout const& axis = shape.grid.axes[d];
    int const cells = std::min(asked.at(static_cast<std::size_t>(d)), axis.places);
    if (cells == 0 || cells == axis.tile) continue;
    if (cells > max_tile) return {Status::clamped, "a tile has at most 256 cells along an axis"};
    if (cells < axis.tile) return {Status::clamped, "the grid would have too many tiles"};
    return {Status::clamped, "a larger tile would not fit a team's threads or scratch memory"};
  }
  return {Status::honoured, "tiles have that shape, as far as the grid reaches"};
}

Candidate judge(Problem const& problem, Shape shape, LaunchRequest const& whole) {
  auto const& request = whole.spread;
  SettingOutcome size{Status::honoured, "no team takes more points"};
  if (request.subproblem_size > 0) {
    shape.chunk = std::max(request.subproblem_size, least_chunk(problem, shape));
    if (shape.chunk > request.subproblem_size) {
      size = {Status::clamped,
              "the partial tiles of smaller subproblems could take too much memory"};
    }
  }
  return {shape, tile_outcome(shape, request.tile.value_or(Cells{})), size,
          estimate(problem, shape)};
}

std::optional<Candidate> best_among(Problem const& problem, SpreadMethod method,
                                    std::vector<Tiling> const& tilings,
                                    LaunchRequest const& request) {
  std::optional<Candidate> best;
  // A tile that was asked for can be too small to number in a large grid.
  for (auto const& asked : {request.spread.tile.value_or(Cells{}), Cells{}}) {
    for (Tiling const& usual : tilings) {
      Tiling tiling = usual;
      for (int d = 0; d < 3 && method != SpreadMethod::Atomic; ++d) {
        if (int const cells = asked.at(static_cast<std::size_t>(d)); cells > 0)
          tiling.tile[d] = cells;
      }
      auto const shape = shrink_to_fit(problem, method, tiling, request);
      if (!shape) continue;
      Candidate candidate = judge(problem, *shape, request);
      candidate.usual = usual;
      if (!best || candidate.beats(*best)) best = candidate;
    }
    if (best) break;
  }
  return best;
}

/// The tiling sets the result's bits, so it must not depend on the machine, as the estimates do.
/// For every GPU it is the one that suits the GPU that those were fitted on.
Tiling deterministic_tiling(Problem problem, SpreadMethod method, LaunchRequest const& request) {
  if (problem.gpu) {
    problem.device = known_device("h200");
    problem.max_scratch = problem.device.max_shared_per_block;
  }
  std::vector<Tiling> tilings = usual_tilings(problem, method, request);
  // Of those that are not coloured, only the first is tried.
  tilings.erase(tilings.begin() + 1, std::ranges::find_if(tilings, &Tiling::coloured));
  auto const best = best_among(problem, method, tilings, request);
  return best ? best->usual : tilings.front();
}

std::optional<Candidate> best_shape(Problem const& problem, SpreadMethod method,
                                    LaunchRequest const& request) {
  return best_among(problem, method,
                    request.deterministic
                        ? std::vector{deterministic_tiling(problem, method, request)}
                        : usual_tilings(problem, method, request),
                    request);
}

SettingOutcome method_outcome(Problem const& problem, LaunchRequest const& request,
                              SpreadMethod chosen, bool fastest) {
  SpreadMethod const asked(request.spread.method.value_or(SpreadMethod::Auto.value()));
  if (asked == chosen) return {Status::honoured, "that method was asked for"};
  if (asked != SpreadMethod::Auto) {
    if (request.deterministic) {
      return {Status::ignored, "its atomic additions come in any order, against Deterministic"};
    }
    return {Status::ignored, asked == SpreadMethod::Subproblem && problem.gpu
                                 ? "even its smallest tile does not fit in shared memory"
                                 : "no tile of it suits this grid, window and execution space"};
  }
  if (request.deterministic) return {Status::honoured, "Deterministic allows no other method"};
  return {Status::honoured, fastest ? "Auto expects it to be the fastest for these points"
                                    : "Auto expects it to be the fastest that meets the hints"};
}

}  // namespace

Choice choose(Problem problem, LaunchRequest const& request) {
  if (problem.moving() && request.thread_count > 0) {
    problem.threads = std::min(problem.threads, request.thread_count);
  }
  Choice choice;
  std::optional<Candidate> best;
  std::optional<Candidate> asked;
  double least = HUGE_VAL;
  for (std::size_t i = 0; i < spread_methods.size(); ++i) {
    SpreadMethod const method = spread_methods.at(i);
    if (request.deterministic && method != SpreadMethod::BlockGather) continue;
    auto const candidate = best_shape(problem, method, request);
    if (!candidate) continue;
    choice.estimates.at(i) = candidate->seconds;
    least = std::min(least, candidate->seconds);
    if (request.spread.method == method) asked = candidate;
    if (!best || candidate->rank() < best->rank()) best = candidate;
  }
  if (asked) best = asked;
  if (!best) fail("no spreading method has a tile that suits this grid and execution space");
  choice.shape = best->shape;
  choice.method = method_outcome(problem, request, best->shape.method, best->seconds == least);
  choice.tile = best->tile;
  choice.size = best->size;
  return choice;
}

void report_choice(Choice const& choice, LaunchPlan& plan) {
  extend::report(plan, Setting::spread_method, choice.method);
  extend::report(plan, Setting::tile_x, choice.tile);
  extend::report(plan, Setting::subproblem_size, choice.size);
  extend::report(plan, Setting::max_block_size,
                 {Status::ignored, "the spreading kernels take no launch bounds"});
}

}  // namespace berth::detail::spread
