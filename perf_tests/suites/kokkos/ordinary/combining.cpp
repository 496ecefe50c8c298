// Ordinary reductions and scans over ranges.

#include <string>

#include "suites/kokkos/ordinary/workload.hpp"

namespace berth::bench::ordinary {
namespace {

struct Dot {
  Reals x, y;

  KOKKOS_FUNCTION void operator()(int i, double& total) const { total += x(i) * y(i); }
};

Workload dot(int items) {
  return sum(range(items), Dot{random_reals(items, 1), random_reals(items, 2)});
}

struct IterationSum {
  Reals x;
  int steps;

  KOKKOS_FUNCTION void operator()(int i, double& total) const { total += iterated(x(i), steps); }
};

Workload iteration_sum(int items, int steps) {
  return sum(range(items), IterationSum{random_reals(items, 1), steps});
}

using LeastAndWhere = Kokkos::MinLoc<double, int>;

struct FindLeast {
  Reals x;

  KOKKOS_FUNCTION void operator()(int i, LeastAndWhere::value_type& least) const {
    if (x(i) < least.val) least = {x(i), i};
  }
};

Workload least(int items) {
  FindLeast const functor{random_reals(items, 1)};
  return {zeros(0), [=](std::string const& label, Launcher launcher) {
            LeastAndWhere::value_type found{};
            reduce(label, launcher, range(items), functor, LeastAndWhere(found));
            return found.val + found.loc;
          }};
}

struct Moments {
  Reals x;

  KOKKOS_FUNCTION void operator()(int i, double& total, double& squares, double& most) const {
    total += x(i);
    squares += x(i) * x(i);
    most = Kokkos::max(most, x(i));
  }
};

Workload moments(int items) {
  Moments const functor{random_reals(items, 1)};
  return {zeros(0), [=](std::string const& label, Launcher launcher) {
            double total = 0;
            double squares = 0;
            double most = 0;
            reduce(label, launcher, range(items), functor, total, squares,
                   Kokkos::Max<double>(most));
            return (total + squares) * most;
          }};
}

struct ColumnSums {
  using value_type = double[];
  static constexpr int columns = 8;

  Reals x;
  int value_count = columns;

  KOKKOS_FUNCTION void operator()(int row, value_type totals) const {
    int const rows = x.extent_int(0) / value_count;
    for (int column = 0; column < value_count; ++column) totals[column] += x(column * rows + row);
  }
};

Workload column_sums(int rows) {
  ColumnSums const functor{random_reals(rows * ColumnSums::columns, 1)};
  Reals const out = zeros(ColumnSums::columns);
  return {out, [=](std::string const& label, Launcher launcher) {
            reduce(label, launcher, range(rows), functor, out);
            return 0.0;
          }};
}

struct Compaction {
  Reals out, x;
  int steps;  ///< What it takes to decide whether an item is kept.

  KOKKOS_FUNCTION void operator()(int i, int& kept, bool final) const {
    if (iterated(x(i), steps) < 0 || x(i) > 1.5) return;
    if (final) out(kept) = x(i);
    ++kept;
  }
};

Workload compaction(int items, int steps) {
  Compaction const functor{zeros(items), random_reals(items, 1), steps};
  return {functor.out, [=](std::string const& label, Launcher launcher) {
            int kept = 0;
            switch (launcher) {
              case Launcher::berth: parallel_scan(label, range(items), functor, kept); break;
              case Launcher::tuned:
                parallel_scan(label, prefer(range(items), Tuned{}), functor, kept);
                break;
              case Launcher::kokkos:
                Kokkos::parallel_scan(label, range(items), functor, kept);
                break;
            }
            return 1.0 * kept;
          }};
}

}  // namespace

std::vector<Kernel> reductions_and_scans() {
  return {
      {"dot/2^11", [] { return dot(1 << 11); }},
      {"dot/2^17", [] { return dot(1 << 17); }},
      {"dot/2^24", [] { return dot(1 << 24); }},
      {"long-sum/500", [] { return iteration_sum(500, 2'000); }},
      {"long-sum/4096", [] { return iteration_sum(4'096, 2'000); }},
      {"long-sum/many", [] { return iteration_sum(900'000, 500); }},
      {"reducers/min-loc", [] { return least(1 << 23); }},
      {"reducers/three", [] { return moments(1 << 23); }},
      {"reducers/array", [] { return column_sums(1 << 21); }},
      {"compaction/few", [] { return compaction(20'000, 0); }},
      {"compaction/many", [] { return compaction(1 << 24, 0); }},
      {"compaction/long-items", [] { return compaction(20'000, 1'000); }},
  };
}

}  // namespace berth::bench::ordinary
