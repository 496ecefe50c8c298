// Reverses each row of a matrix through a team's scratch memory.

#include <iostream>
#include <numeric>
#include <vector>

#include <berth/berth.hpp>

int main() try {
  constexpr int rows = 1000;
  constexpr int columns = 300;
  std::vector<int> numbers(std::size_t{rows} * columns);
  std::iota(numbers.begin(), numbers.end(), 0);

  berth::DefaultSpace const space;
  berth::Buffer matrix(space, numbers);
  int* const cells = matrix.data();

  berth::TeamPolicy teams(space, rows, berth::AUTO);
  teams.set_scratch_size(0, berth::PerTeam(columns * sizeof(int)));
  berth::parallel_for(
      "reverse", berth::prefer(teams, berth::DesiredOccupancy{50}),
      BERTH_LAMBDA(berth::TeamMember const& member) {
        auto* const copy =
            static_cast<int*>(member.team_scratch(0).get_shmem(columns * sizeof(int)));
        int const row = member.league_rank() * columns;
        auto const each_column = berth::TeamThreadRange(member, columns);
        berth::parallel_for(each_column, [&](int j) { copy[j] = cells[row + j]; });
        member.team_barrier();
        berth::parallel_for(each_column, [&](int j) { cells[row + j] = copy[columns - 1 - j]; });
      });
  std::cout << "the first row now starts with " << matrix.to_host().front() << '\n';
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
