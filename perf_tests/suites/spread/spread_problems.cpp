#include "suites/spread/spread_problems.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

namespace berth::bench {
namespace {

using Purpose = SpreadProblem::Purpose;

constexpr std::int64_t usual_points = 1 << 24;
constexpr double sixteenth = 1.0 / 16;

std::string as_count(std::int64_t count) {
  auto const bits = static_cast<std::uint64_t>(count);
  return count > 1 << 16 && std::has_single_bit(bits) ? fmt::format("2^{}", std::countr_zero(bits))
                                                      : std::to_string(count);
}

std::string name_of(SpreadProblem const& problem) {
  std::string name = fmt::format("{}d/{}/{}", problem.dimensions, as_count(problem.nodes),
                                 as_count(problem.points));
  if (problem.cluster_share == 1) name += problem.cluster_side > 1e-6 ? "/clustered" : "/one-cell";
  if (problem.cluster_share > 0 && problem.cluster_share < 1) name += "/mixed";
  return problem.single ? name : name + "/double";
}

std::vector<SpreadProblem> headline_problems() {
  std::vector<SpreadProblem> const ten{{{}, 3, 256, 1'677'722},
                                       {{}, 3, 256, usual_points},
                                       {{}, 3, 128, 20'971'520},
                                       {{}, 3, 512, 2'000'000},
                                       {{}, 3, 256, usual_points, sixteenth, 1},
                                       {{}, 2, 4096, 1'677'722},
                                       {{}, 2, 4096, usual_points},
                                       {{}, 2, 1024, 10'485'760},
                                       {{}, 2, 4096, usual_points, sixteenth, 1},
                                       {{}, 1, 1 << 24, usual_points}};
  std::vector<SpreadProblem> problems = ten;
  for (SpreadProblem problem : ten) {
    problem.single = false;
    problems.push_back(problem);
  }
  for (SpreadProblem problem : ten) {
    problem.points *= 10;
    problem.purpose = Purpose::scale;
    problems.push_back(problem);
  }
  problems.push_back({{}, 3, 256, usual_points, 1e-7, 1, true, Purpose::scale});
  return problems;
}

/// Adds a problem for each density and each way to cluster.
void add_series(std::vector<SpreadProblem>& problems, SpreadProblem problem,
                std::vector<double> const& densities,
                std::vector<std::array<double, 2>> const& clusters) {
  std::int64_t const fewest = problem.purpose == Purpose::map ? 1 : 300;
  for (auto const [side, share] : clusters) {
    for (double const density : densities) {
      problem.points = std::llround(density * static_cast<double>(problem.cells()));
      problem.cluster_side = side;
      problem.cluster_share = share;
      if (problem.points >= fewest && problem.points < 50'000'000) problems.push_back(problem);
    }
  }
}

void add_map(std::vector<SpreadProblem>& problems, int dimensions, std::vector<int> const& sides) {
  for (int const nodes : sides) {
    add_series(problems, {{}, dimensions, nodes, 0, 1, 0, true, Purpose::map},
               {1.0 / 1024, 1.0 / 128, sixteenth, 0.5, 4}, {{1, 0}});
  }
}

}  // namespace

std::int64_t SpreadProblem::cells() const {
  return std::llround(std::pow(nodes, dimensions));
}

std::vector<SpreadProblem> spread_problems(std::int64_t points) {
  std::vector<SpreadProblem> problems = headline_problems();
  for (auto const [dimensions, nodes] : {std::array{1, 1 << 22}, {2, 2048}, {3, 160}}) {
    add_series(problems,
               {.name = {}, .dimensions = dimensions, .nodes = nodes, .purpose = Purpose::density},
               {0.01, 0.1, 1, 10}, {{1, 0}, {sixteenth, 1}});
  }
  // None of these is among those that Auto's prices were fitted to.
  for (auto const [dimensions, nodes] : {std::array{1, 100'000},
                                         {1, 10'000'000},
                                         {2, 300},
                                         {2, 1500},
                                         {2, 6000},
                                         {3, 48},
                                         {3, 144},
                                         {3, 400}}) {
    for (bool const single : {true, false}) {
      add_series(problems, {{}, dimensions, nodes, 0, 1, 0, single, Purpose::choice},
                 single ? std::vector{0.01, 0.05, 0.3, 2.0, 10.0} : std::vector{0.02, 1.0},
                 {{1, 0}, {0.1, 1}, {0.02, 0.3}});
    }
  }

  add_map(problems, 1, {1 << 14, 1 << 17, 1 << 20, 1 << 23, 1 << 26});
  add_map(problems, 2, {128, 512, 1024, 2048, 8192});
  add_map(problems, 3, {32, 64, 128, 256, 512});

  std::vector<SpreadProblem> scaled;
  double const factor = points > 0 ? static_cast<double>(points) / usual_points : 1;
  for (SpreadProblem& problem : problems) {
    constexpr int fewest_nodes = 24;  // The peers want twice a window's width.
    problem.points = std::max(std::llround(factor * static_cast<double>(problem.points)), 1LL);
    problem.nodes = std::max(
        static_cast<int>(std::lround(problem.nodes * std::pow(factor, 1.0 / problem.dimensions))),
        fewest_nodes);
    problem.name = name_of(problem);
    // Shrinking can make two problems the same.
    bool const repeated = std::ranges::any_of(scaled, [&](SpreadProblem const& other) {
      return other.name == problem.name && other.purpose == problem.purpose;
    });
    if (!repeated) scaled.push_back(problem);
  }
  return scaled;
}

}  // namespace berth::bench
