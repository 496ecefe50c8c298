// Ordinary loops over ranges and teams.

#include <algorithm>
#include <numbers>

#include "suites/kokkos/ordinary/workload.hpp"

namespace berth::bench::ordinary {
namespace {

struct Triad {
  Reals out, x, y;

  KOKKOS_FUNCTION void operator()(int i) const { out(i) = x(i) + 3 * y(i); }
};

Workload triad(int items) {
  return loop(range(items), Triad{zeros(items), random_reals(items, 1), random_reals(items, 2)});
}

struct Constant {
  Reals out;

  KOKKOS_FUNCTION void operator()(int i) const { out(i) = 1.5; }
};

struct IdealGas {
  Reals out, density, energy;

  KOKKOS_FUNCTION void operator()(int i) const {
    double const pressure = 0.4 * density(i) * energy(i);
    out(i) = pressure;
    out(density.extent_int(0) + i) = Kokkos::sqrt(1.4 * pressure / density(i));
  }
};

struct Iteration {
  Reals out, x;
  int steps;

  KOKKOS_FUNCTION void operator()(int i) const { out(i) = iterated(x(i), steps); }
};

Workload iteration(int items, int steps) {
  return loop(range(items), Iteration{zeros(items), random_reals(items, 1), steps});
}

/// The items near the end are far longer than the others.
struct GrowingIteration {
  Reals out, x;

  KOKKOS_FUNCTION void operator()(int i) const {
    double const place = 1.0 * i / x.extent_int(0);
    out(i) = iterated(x(i), static_cast<int>(2'000 * Kokkos::pow(place, 16)));
  }
};

struct RowProduct {
  Reals out, values, x;
  Indices starts, columns;

  KOKKOS_FUNCTION void operator()(int row) const {
    double total = 0;
    for (int at = starts(row); at < starts(row + 1); ++at) total += values(at) * x(columns(at));
    out(row) = total;
  }
};

/// The matrix of a stencil of `points` on a cube, in compressed rows.
RowProduct stencil_matrix(int side, int points) {
  int const rows = side * side * side;
  auto const column = [=](int at) {
    int const point = at % points * 26 / (points - 1);
    int const offset = point % 3 - 1 + side * (point / 3 % 3 - 1 + side * (point / 9 - 1));
    return std::clamp(at / points + offset, 0, rows - 1);
  };
  return {zeros(rows), random_reals(rows * points, 1), random_reals(rows, 2),
          indices(rows + 1, [=](int row) { return row * points; }), indices(rows * points, column)};
}

Workload sparse_product(int side, int points) {
  return loop(range(side * side * side), stencil_matrix(side, points));
}

struct DenseProduct {
  Reals out, matrix, x;
  int row_stride, column_stride;

  KOKKOS_FUNCTION void operator()(int row) const {
    double total = 0;
    for (int column = 0; column < x.extent_int(0); ++column) {
      total += matrix(row * row_stride + column * column_stride) * x(column);
    }
    out(row) = total;
  }
};

Workload dense_product(int rows, int columns, bool row_major) {
  return loop(range(rows),
              DenseProduct{zeros(rows), random_reals(rows * columns, 1), random_reals(columns, 2),
                           row_major ? columns : 1, row_major ? 1 : rows});
}

Indices random_indices(int count, int limit) {
  return indices(count, [=](int i) {
    return static_cast<int>(scrambled(static_cast<unsigned>(i)) % static_cast<unsigned>(limit));
  });
}

struct Gather {
  Reals out, x;
  Indices from;

  KOKKOS_FUNCTION void operator()(int i) const { out(i) = x(from(i)); }
};

struct Deposit {
  Reals out, x;
  Indices to;

  KOKKOS_FUNCTION void operator()(int i) const { Kokkos::atomic_add(&out(to(i)), x(i)); }
};

/// Finds a value's place in a sorted table, as in the lookup of a cross section.
struct TableLookup {
  Reals out, x;
  Indices table;

  KOKKOS_FUNCTION void operator()(int i) const {
    double const key = (x(i) - 1) * table(table.extent_int(0) - 1);
    int low = 0;
    for (int high = table.extent_int(0) - 1; high - low > 1;) {
      int const middle = (low + high) / 2;
      (table(middle) <= key ? low : high) = middle;
    }
    out(i) = low;
  }
};

/// The volume of a hexahedral element and the rate at which it changes, by Gauss quadrature.
struct Element {
  Reals out, position, velocity;
  int side;

  KOKKOS_FUNCTION void operator()(int element) const {
    int const nodes = position.extent_int(0) / 3;
    double x[8][3];
    double v[8][3];
    for (int corner = 0; corner < 8; ++corner) {
      int const node = element + corner % 2 + side * (corner / 2 % 2 + side * (corner / 4));
      for (int d = 0; d < 3; ++d) {
        x[corner][d] = position(d * nodes + node);
        v[corner][d] = velocity(d * nodes + node);
      }
    }
    double volume = 0;
    double rate = 0;
    for (double const point : {-std::numbers::inv_sqrt3, std::numbers::inv_sqrt3}) {
      double dx[3][3];
      double dv[3][3];
      gradient(x, point, dx);
      gradient(v, point, dv);
      volume += triple_product(dx[0], dx[1], dx[2]);
      rate += triple_product(dv[0], dx[1], dx[2]) + triple_product(dx[0], dv[1], dx[2]) +
              triple_product(dx[0], dx[1], dv[2]);
    }
    out(element) = volume;
    out(out.extent_int(0) / 2 + element) = rate;
  }

  static KOKKOS_FUNCTION void gradient(double const (&field)[8][3], double point,
                                       double (&result)[3][3]) {
    for (int axis = 0; axis < 3; ++axis) {
      for (int d = 0; d < 3; ++d) {
        result[axis][d] = 0;
        for (int corner = 0; corner < 8; ++corner) {
          double const sign[3]{corner % 2 * 2.0 - 1, (corner & 2) - 1.0, (corner & 4) * 0.5 - 1};
          result[axis][d] += field[corner][d] * sign[axis] * (1 + sign[(axis + 1) % 3] * point) *
                             (1 - sign[(axis + 2) % 3] * point);
        }
      }
    }
  }

  static KOKKOS_FUNCTION double triple_product(double const* a, double const* b, double const* c) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
  }
};

Workload elements(int side) {
  int const count = side * side * side;
  int const nodes = count + side * side + side + 1;
  return loop(range(count), Element{zeros(2 * count), random_reals(3 * nodes, 1),
                                    random_reals(3 * nodes, 2), side});
}

/// Lennard-Jones forces, from a list with the same number of neighbours for each atom.
struct PairForces {
  Reals out, position;
  Indices neighbours;

  KOKKOS_FUNCTION void operator()(int atom) const {
    int const atoms = position.extent_int(0) / 3;
    double force[3]{};
    for (int at = atom; at < neighbours.extent_int(0); at += atoms) {
      double apart[3];
      double square = 1;
      for (int d = 0; d < 3; ++d) {
        apart[d] = position(3 * atom + d) - position(3 * neighbours(at) + d);
        square += apart[d] * apart[d];
      }
      double const sixth = 1 / (square * square * square);
      for (int d = 0; d < 3; ++d) force[d] += apart[d] * sixth * (48 * sixth - 24) / square;
    }
    for (int d = 0; d < 3; ++d) out(3 * atom + d) = force[d];
  }
};

Workload pair_forces(int atoms, int each) {
  auto const near = [=](int at) {
    return (at % atoms + static_cast<int>(scrambled(static_cast<unsigned>(at)) % 512)) % atoms;
  };
  return loop(range(atoms), PairForces{zeros(3 * atoms), random_reals(3 * atoms, 1),
                                       indices(atoms * each, near)});
}

using Teams = Kokkos::TeamPolicy<Instance>;

/// A team takes four rows, and its vector lanes share each row.
struct TeamRowProduct : RowProduct {
  KOKKOS_FUNCTION void operator()(Teams::member_type const& team) const {
    int const first = 4 * team.league_rank();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first, first + 4), [&](int row) {
      double total = 0;
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team, starts(row), starts(row + 1)),
          [&](int at, double& part) { part += values(at) * x(columns(at)); }, total);
      Kokkos::single(Kokkos::PerThread(team), [&] { out(row) = total; });
    });
  }
};

/// A team smooths one line, which it keeps in scratch memory.
struct TeamSmoothing {
  using Line = Kokkos::View<double*, Instance::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  static constexpr int length = 512;

  Reals out, x;

  KOKKOS_FUNCTION void operator()(Teams::member_type const& team) const {
    int const first = length * team.league_rank();
    Line const line(team.team_scratch(0), length);
    auto const all = Kokkos::TeamThreadRange(team, length);
    Kokkos::parallel_for(all, [&](int i) { line(i) = x(first + i); });
    team.team_barrier();
    Kokkos::parallel_for(all, [&](int i) { out(first + i) = line(i) + line((i + 1) % length); });
  }
};

/// A team multiplies one row by a vector, and all add up to a bilinear form.
struct TeamBilinearForm {
  Reals matrix, x;

  KOKKOS_FUNCTION void operator()(Teams::member_type const& team, double& total) const {
    int const row = team.league_rank();
    int const side = x.extent_int(0);
    double product = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, side),
        [&](int column, double& part) { part += matrix(row * side + column) * x(column); },
        product);
    Kokkos::single(Kokkos::PerTeam(team), [&] { total += x(row) * product; });
  }
};

Workload team_smoothing(int lines) {
  Teams teams(kokkos::instance(), lines, Kokkos::AUTO);
  teams.set_scratch_size(0,
                         Kokkos::PerTeam(TeamSmoothing::Line::shmem_size(TeamSmoothing::length)));
  int const items = lines * TeamSmoothing::length;
  return loop(teams, TeamSmoothing{zeros(items), random_reals(items, 1)});
}

}  // namespace

std::vector<Kernel> loops() {
  constexpr int many = 1 << 24;
  return {
      {"stream/triad", [] { return triad(many); }},
      {"stream/fill", [] { return loop(range(many), Constant{zeros(many)}); }},
      {"stream/ideal-gas",
       [] {
         return loop(range(many),
                     IdealGas{zeros(2 * many), random_reals(many, 1), random_reals(many, 2)});
       }},
      {"short-loop/2^12", [] { return triad(1 << 12); }},
      {"short-loop/2^17", [] { return triad(1 << 17); }},
      {"short-loop/2^20", [] { return triad(1 << 20); }},
      {"long-items/few", [] { return iteration(4'096, 2'000); }},
      {"long-items/many", [] { return iteration(900'000, 500); }},
      {"long-items/uneven",
       [] {
         constexpr int items = 4'500'000;
         return loop(range(items), GrowingIteration{zeros(items), random_reals(items, 1)});
       }},
      {"sparse/27-a-row", [] { return sparse_product(100, 27); }},
      {"sparse/7-a-row", [] { return sparse_product(170, 7); }},
      {"sparse/few-rows", [] { return sparse_product(30, 27); }},
      {"dense/column-major", [] { return dense_product(4'000, 4'000, false); }},
      {"dense/row-major", [] { return dense_product(4'000, 4'000, true); }},
      {"dense/short-rows", [] { return dense_product(1'000'000, 32, true); }},
      {"indirect/gather",
       [] {
         return loop(range(many),
                     Gather{zeros(many), random_reals(many, 1), random_indices(many, many)});
       }},
      {"indirect/deposit",
       [] {
         return loop(range(many),
                     Deposit{zeros(1 << 18), random_reals(many, 1), random_indices(many, 1 << 18)});
       }},
      {"indirect/table-lookup",
       [] {
         constexpr int items = 5'000'000;
         return loop(range(items), TableLookup{zeros(items), random_reals(items, 1),
                                               indices(1 << 20, [](int i) { return 3 * i; })});
       }},
      {"heavy/elements", [] { return elements(100); }},
      {"heavy/few-elements", [] { return elements(30); }},
      {"heavy/pair-forces", [] { return pair_forces(256'000, 76); }},
      {"teams/rows",
       [] {
         return loop(Teams(kokkos::instance(), 80 * 80 * 80 / 4, Kokkos::AUTO,
                           std::min(8, Teams::vector_length_max())),
                     TeamRowProduct{stencil_matrix(80, 27)});
       }},
      {"teams/sum",
       [] {
         constexpr int side = 4'000;
         return sum(Teams(kokkos::instance(), side, Kokkos::AUTO),
                    TeamBilinearForm{random_reals(side * side, 1), random_reals(side, 2)});
       }},
      {"teams/scratch", [] { return team_smoothing(1 << 15); }},
  };
}

}  // namespace berth::bench::ordinary
