// Kernels as applications have them, written for Kokkos. Berth's defaults are set by them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <berth/kokkos.hpp>

#include "suites/kokkos/kokkos_instance.hpp"

namespace berth::bench::ordinary {

using Instance = Kokkos::DefaultExecutionSpace;
using Reals = Kokkos::View<double*>;
using Indices = Kokkos::View<int*>;

enum class Launcher : std::uint8_t { berth, tuned, kokkos };

/// One kernel with its data. All that it computes is in `out` and in what `launch` returns.
struct Workload {
  Reals out;
  std::function<double(std::string const& label, Launcher launcher)> launch;
};

struct Kernel {
  std::string name;  ///< "<kind>/<kernel>"
  std::function<Workload()> prepare;
};

std::vector<Kernel> loops();
std::vector<Kernel> boxes();
std::vector<Kernel> reductions_and_scans();

/// Numbers from 1 to 2 that depend on the seed.
Reals random_reals(int count, unsigned seed);
Reals zeros(int count);
/// `index(i)` for each i below `count`.
Indices indices(int count, std::function<int(int)> const& index);

KOKKOS_INLINE_FUNCTION unsigned scrambled(unsigned number) {
  number = (number ^ (number >> 16)) * 0x45d9f3bU;
  number = (number ^ (number >> 16)) * 0x45d9f3bU;
  return number ^ (number >> 16);
}

/// A chain of dependent steps that takes few registers, as in a Newton iteration.
KOKKOS_INLINE_FUNCTION double iterated(double x, int steps) {
  double y = x;
  for (int step = 0; step < steps; ++step) y = 0.25 * y * (3 - y) + 0.125 * x;
  return y;
}

inline Kokkos::RangePolicy<Instance> range(int items) {
  return {kokkos::instance(), 0, items};
}

template <class P, class Functor>
Workload loop(P const& policy, Functor const& functor) {
  return {functor.out, [=](std::string const& label, Launcher launcher) {
            switch (launcher) {
              case Launcher::berth: parallel_for(label, policy, functor); break;
              case Launcher::tuned: parallel_for(label, prefer(policy, Tuned{}), functor); break;
              case Launcher::kokkos: Kokkos::parallel_for(label, policy, functor); break;
            }
            return 0.0;
          }};
}

template <class P, class Functor, class... Results>
void reduce(std::string const& label, Launcher launcher, P const& policy, Functor const& functor,
            Results&&... results) {
  switch (launcher) {
    case Launcher::berth: parallel_reduce(label, policy, functor, results...); break;
    case Launcher::tuned:
      parallel_reduce(label, prefer(policy, Tuned{}), functor, results...);
      break;
    case Launcher::kokkos: Kokkos::parallel_reduce(label, policy, functor, results...); break;
  }
}

template <class P, class Functor>
Workload sum(P const& policy, Functor const& functor) {
  return {zeros(0), [=](std::string const& label, Launcher launcher) {
            double total = 0;
            reduce(label, launcher, policy, functor, total);
            return total;
          }};
}

}  // namespace berth::bench::ordinary
