// Chains of kernels that each read what the one before wrote, as in an iterative solver. They show
// what overlapped launches gain, which an event between two kernels would prevent.

#include "suites/kokkos/chain.hpp"

#include <array>
#include <cstddef>
#include <string>

#include <berth/kokkos.hpp>

#include "harness/lineup.hpp"
#include "suites/kokkos/kokkos_instance.hpp"

namespace berth::bench {
namespace {

using Range = Kokkos::RangePolicy<Kokkos::DefaultExecutionSpace>;
using Reals = Kokkos::View<double*>;

constexpr int chain_length = 100;

/// Reads from the far end, so that a kernel that started too early would get old values.
struct Step {
  Reals from;
  Reals to;

  KOKKOS_FUNCTION void operator()(int i) const { to(i) = from(from.extent_int(0) - 1 - i) + 1; }
};

struct CountMistakes {
  Reals last;

  KOKKOS_FUNCTION void operator()(int i, int& count) const {
    count += last(i) == chain_length ? 0 : 1;
  }
};

void time_chain(Harness& harness, int log_items) {
  std::string const name = "chain/2^" + std::to_string(log_items);
  if (!harness.wants(name)) return;
  Range const range(kokkos::instance(), 0, 1 << log_items);
  Reals const even("even", std::size_t{1} << log_items);
  Reals const odd("odd", even.size());
  std::array const steps{Step{even, odd}, Step{odd, even}};
  auto const correct = [&] {
    int mistakes = 0;
    Kokkos::parallel_reduce("check", range, CountMistakes{even}, mistakes);
    return mistakes == 0;
  };
  Lineup<Kokkos::DefaultExecutionSpace> lineup{range.space(), [&] { Kokkos::deep_copy(even, 0); },
                                               correct};
  auto const add = [&](std::string const& contender, auto launch) {
    lineup.add(contender, [&steps, launch] {
      for (std::size_t i = 0; i < chain_length; ++i) launch(steps[i % 2]);
    });
  };
  add("berth", [&](Step const& step) { parallel_for("step", range, step); });
  add("berth/no-overlap",
      [&](Step const& step) { parallel_for("step", prefer(range, Overlap{false}), step); });
  add("kokkos", [&](Step const& step) { Kokkos::parallel_for("step", range, step); });
  harness.compare({.name = name, .series = "chain", .size = 1 << log_items}, lineup.contenders);
}

}  // namespace

void time_chains(Harness& harness) {
  for (int const log_items : {14, 20, 22, 24}) time_chain(harness, log_items);
}

}  // namespace berth::bench
