#include <iomanip>
#include <locale>
#include <ostream>
#include <sstream>

#include <berth/kernels/spread/choice.hpp>
#include <berth/kernels/spread/colours.hpp>
#include <berth/kernels/spread/report.hpp>

namespace berth {

SpreadReport detail::spread::make_report(Problem const& problem, Choice const& choice,
                                         LaunchPlan const& launch, std::int64_t memory_bytes) {
  GridLayout const& grid = choice.shape.grid;
  SpreadReport report{.method = choice.shape.method,
                      .reason = choice.method.status == Status::honoured
                                    ? choice.method.reason
                                    : "the method that was asked for cannot run",
                      .dimensions = grid.dimensions,
                      .nodes = {grid.axes[0].nodes, grid.axes[1].nodes, grid.axes[2].nodes},
                      .width = grid.width,
                      .tile = {grid.axes[0].tile, grid.axes[1].tile, grid.axes[2].tile},
                      .subproblem_size = choice.shape.chunk,
                      .points = problem.points,
                      .density = problem.density(),
                      .crowding = problem.crowding(),
                      .estimated_seconds = choice.estimates,
                      .memory_bytes = memory_bytes,
                      .launch = launch,
                      .uses = problem.uses};
  for (Region const& region : problem.regions) report.occupied += region.volume;
  if (choice.shape.coloured) report.colours = Colouring::of(choice.shape).colours();
  return report;
}

std::ostream& operator<<(std::ostream& out, SpreadMethod method) {
  return out << to_string(method);
}

std::ostream& operator<<(std::ostream& out, SpreadReport const& report) {
  std::ostringstream text;  // So that the caller's stream keeps its flags.
  text.imbue(std::locale::classic());
  auto const row = [&](std::string_view heading) -> std::ostream& {
    return text << "  " << std::left << std::setw(15) << heading;
  };
  auto const box = [&](std::array<int, 3> const& sizes) {
    std::string joined = std::to_string(sizes[0]);
    for (int d = 1; d < report.dimensions; ++d) {
      joined += " x " + std::to_string(sizes.at(static_cast<std::size_t>(d)));
    }
    return joined;
  };
  text << std::setprecision(3) << "spreading " << report.points << " points into "
       << box(report.nodes) << " nodes, width " << report.width << '\n';
  row("density") << report.density << " points per node, in " << 100 * report.occupied
                 << "% of the grid; crowding " << report.crowding << '\n';
  if (report.uses > 0) {
    row("moving") << report.uses << (report.uses == 1 ? " use" : " uses") << " a step; sorted "
                  << report.sorts << (report.sorts == 1 ? " time; " : " times; ")
                  << 100 * report.strays << "% have left their tile\n";
  }
  row("method") << report.method << ": " << report.reason << '\n';
  for (std::size_t i = 0; i < spread_methods.size(); ++i) {
    row(i == 0 ? "estimates" : "") << std::setw(14) << spread_methods.at(i);
    if (auto const seconds = report.estimated_seconds.at(i)) {
      text << *seconds * 1e3 << " ms\n";
    } else {
      text << "cannot run\n";
    }
  }
  if (report.method != SpreadMethod::Atomic) row("tile") << box(report.tile) << '\n';
  if (report.colours > 0) row("colours") << report.colours << ", which take turns\n";
  row("subproblem") << "at most " << report.subproblem_size << " points\n";
  row("memory") << report.memory_bytes << " B\n";
  return out << text.str() << report.launch;
}

}  // namespace berth
