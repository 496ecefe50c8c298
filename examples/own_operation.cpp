// An operation of one's own: the row sums of a matrix, in two variants. It takes properties, rules
// and the tuner as `parallel_for` does. Try BERTH_HINTS='row sums: variant=thread-per-row'.

#include <array>
#include <cstdint>
#include <iostream>
#include <string_view>
#include <vector>

#include <berth/extend.hpp>

namespace {

namespace extend = berth::extend;
using Space = berth::DefaultSpace;

struct Matrix {
  int const* values;
  int* sums;
  int rows;
  int columns;

  [[nodiscard]] BERTH_FUNCTION int at(int row, int column) const {
    return values[std::int64_t{row} * columns + column];
  }
};

struct ThreadPerRow {
  Matrix matrix;

  BERTH_FUNCTION void operator()(int row) const {
    int sum = 0;
    for (int column = 0; column < matrix.columns; ++column) sum += matrix.at(row, column);
    matrix.sums[row] = sum;
  }
};

struct TeamPerRow {
  Matrix matrix;

  BERTH_FUNCTION void operator()(berth::TeamMember const& team) const {
    int const row = team.league_rank();
    int sum = 0;
    berth::parallel_reduce(
        berth::TeamThreadRange(team, matrix.columns),
        [&](int column, int& part) { part += matrix.at(row, column); }, sum);
    if (team.team_rank() == 0) matrix.sums[row] = sum;
  }
};

struct RowSums {
  static constexpr std::array<std::string_view, 2> variants{"thread-per-row", "team-per-row"};
  static constexpr extend::OperationTraits traits{.variants = variants, .composite = true};

  Space space;
  Matrix matrix;

  [[nodiscard]] berth::LaunchPlan plan(berth::LaunchRequest const& request) const {
    std::string_view variant = extend::asked_variant(traits, request);
    if (variant.empty()) variant = variants[matrix.columns < 256 ? 0 : 1];
    berth::LaunchPlan plan = variant == variants[0]
                                 ? extend::plan_part(request, threads(), ThreadPerRow{matrix})
                                 : extend::plan_part(request, teams(), TeamPerRow{matrix});
    plan.variant = variant;
    return plan;
  }

  void run(berth::LaunchPlan const& plan) const {
    extend::SameSettings const settings(plan.request);
    if (plan.variant == variants[0]) {
      berth::parallel_for(berth::prefer(threads(), settings), ThreadPerRow{matrix});
    } else {
      berth::parallel_for(berth::prefer(teams(), settings), TeamPerRow{matrix});
    }
  }

  [[nodiscard]] berth::RangePolicy<Space, void, int> threads() const {
    return {space, 0, matrix.rows};
  }
  [[nodiscard]] berth::TeamPolicy<Space> teams() const { return {space, matrix.rows, berth::AUTO}; }
};

}  // namespace

int main() try {
  constexpr int rows = 2000;
  constexpr int columns = 500;
  Space const space;
  berth::Buffer<int, Space> const values(space, std::vector<int>(std::size_t{rows} * columns, 3));
  berth::Buffer<int, Space> sums(space, rows);
  RowSums const operation{space, {values.data(), sums.data(), rows, columns}};

  // The policy says how much work there is, and carries the properties.
  berth::RangePolicy const policy(space, 0, rows);
  berth::Tuning const best =
      extend::tune_operation("row sums", policy, operation, {.measure = {.budget_seconds = 0.5}});
  std::cout << best
            << extend::explain_operation("row sums", berth::prefer(policy, best), operation);

  sums.zero();
  extend::launch("row sums", berth::prefer(policy, best), operation);
  std::cout << "The last row's sum is " << sums.to_host().back() << ".\n";
} catch (berth::Error const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
