// The suite `kokkos`: the same Kokkos policies, functors and Views, launched by Kokkos and by
// Berth.

#include <cstdint>
#include <string>

#include <berth/kokkos.hpp>

#include "harness/lineup.hpp"
#include "suites/kokkos/chain.hpp"
#include "suites/kokkos/kokkos_instance.hpp"
#include "suites/kokkos/many_kernels.hpp"
#include "suites/kokkos/ordinary/ordinary.hpp"

namespace berth::bench {
namespace {

using Instance = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Instance>;
using Integers = Kokkos::View<std::int32_t*>;

/// The sum of the first `count` inputs, which are its differences.
KOKKOS_FUNCTION std::int32_t inputs_before(int count) {
  return static_cast<std::int32_t>((static_cast<std::uint32_t>(count) * 2'654'435'761U) >> 12);
}

struct Arrays {
  Integers in;
  Integers out;
};

struct Fill : Arrays {
  KOKKOS_FUNCTION void operator()(int i) const { in(i) = inputs_before(i + 1) - inputs_before(i); }
};

struct Triple : Arrays {
  KOKKOS_FUNCTION void operator()(int i) const { out(i) = 3 * in(i); }
  [[nodiscard]] KOKKOS_FUNCTION std::int32_t expected(int i) const { return 3 * in(i); }
};

struct TripleRows : Triple {
  int row;

  KOKKOS_FUNCTION void operator()(int i, int j) const { Triple::operator()(i + row * j); }
};

struct Total : Arrays {
  KOKKOS_FUNCTION void operator()(int i, std::int32_t& sum) const { sum += in(i); }
};

struct Exclusive : Arrays {
  KOKKOS_FUNCTION void operator()(int i, std::int32_t& sum, bool final) const {
    std::int32_t const value = in(i);
    if (final) out(i) = sum;
    sum += value;
  }
  static KOKKOS_FUNCTION std::int32_t expected(int i) { return inputs_before(i); }
};

struct Inclusive : Arrays {
  KOKKOS_FUNCTION void operator()(int i, std::int32_t& sum, bool final) const {
    sum += in(i);
    if (final) out(i) = sum;
  }
  static KOKKOS_FUNCTION std::int32_t expected(int i) { return inputs_before(i + 1); }
};

template <class Work>
struct CountMistakes {
  Work work;

  KOKKOS_FUNCTION void operator()(int i, int& count) const {
    count += work.out(i) == work.expected(i) ? 0 : 1;
  }
};

Arrays filled(int size) {
  auto const length = static_cast<std::size_t>(size);
  Arrays arrays{Integers("in", length), Integers("out", length)};
  Kokkos::parallel_for("fill", Range(kokkos::instance(), 0, size), Fill{arrays});
  return arrays;
}

template <class Work>
Lineup<Instance> lineup_for(Work const& work) {
  auto const correct = [work] {
    int mistakes = 0;
    Kokkos::parallel_reduce("check", Range(kokkos::instance(), 0, work.out.extent_int(0)),
                            CountMistakes<Work>{work}, mistakes);
    return mistakes == 0;
  };
  return {kokkos::instance(), [work] { Kokkos::deep_copy(work.out, -1); }, correct};
}

Case streaming(std::string const& series, int log_items, int arrays) {
  std::int64_t const items = std::int64_t{1} << log_items;
  return Case{.name = series + "/2^" + std::to_string(log_items),
              .bytes_moved = static_cast<double>(arrays * items) * sizeof(std::int32_t),
              .series = series,
              .size = items};
}

void time_launch(Harness& harness, bool hinted) {
  std::string const name = hinted ? "launch/hint" : "launch/plain";
  if (!harness.wants(name)) return;
  Triple const work{filled(Mark::items)};
  auto lineup = lineup_for(work);
  auto const range = [] { return Range(kokkos::instance(), 0, Mark::items); };
  if (hinted) {
    namespace theirs = Kokkos::Experimental;
    lineup.add("berth", [&] { parallel_for("loop", prefer(range(), DesiredOccupancy{25}), work); });
    lineup.add("berth/tuned", [&] { parallel_for("loop", prefer(range(), Tuned{}), work); });
    lineup.add("kokkos", [&] {
      Kokkos::parallel_for("loop", theirs::prefer(range(), theirs::DesiredOccupancy(25)), work);
    });
  } else {
    lineup.add("berth", [&] { parallel_for("loop", range(), work); });
    lineup.add("kokkos", [&] { Kokkos::parallel_for("loop", range(), work); });
  }
  harness.compare({.name = name, .clock = Clock::wall}, lineup.contenders);
}

template <class P, class Work>
void time_loop(Harness& harness, Case const& problem, P const& policy, Work const& work) {
  auto lineup = lineup_for(work);
  lineup.add("berth", [&] { parallel_for("loop", policy, work); });
  lineup.add("kokkos", [&] { Kokkos::parallel_for("loop", policy, work); });
  harness.compare(problem, lineup.contenders);
}

void time_loops(Harness& harness, int log_items) {
  int const size = 1 << log_items;
  if (Case const problem = streaming("range/int32", log_items, 2); harness.wants(problem.name)) {
    time_loop(harness, problem, Range(kokkos::instance(), 0, size), Triple{filled(size)});
  }
  if (Case const problem = streaming("box/int32", log_items, 2); harness.wants(problem.name)) {
    using Order = Kokkos::Rank<2, Kokkos::Iterate::Left, Kokkos::Iterate::Left>;
    int const row = 1 << (log_items / 2);
    Kokkos::MDRangePolicy<Instance, Order, Kokkos::IndexType<int>> const box(
        kokkos::instance(), {0, 0}, {row, size / row});
    time_loop(harness, problem, box, TripleRows{{filled(size)}, row});
  }
}

void time_total(Harness& harness, int log_items) {
  Case const problem = streaming("reduce/int32", log_items, 1);
  if (!harness.wants(problem.name)) return;
  int const size = 1 << log_items;
  Range const range(kokkos::instance(), 0, size);
  Total const work{filled(size)};
  std::int32_t sum = 0;
  Lineup<Instance> lineup{range.space(), [&] { sum = -1; },
                          [&] { return sum == inputs_before(size); }};
  lineup.add("berth", [&] { parallel_reduce("sum", range, work, sum); });
  lineup.add("kokkos", [&] { Kokkos::parallel_reduce("sum", range, work, sum); });
  harness.compare(problem, lineup.contenders);
}

template <class Work>
void time_prefixes(Harness& harness, std::string const& series, int log_items) {
  Case const problem = streaming(series, log_items, 2);
  if (!harness.wants(problem.name)) return;
  Range const range(kokkos::instance(), 0, 1 << log_items);
  Work const work{filled(1 << log_items)};
  auto lineup = lineup_for(work);
  lineup.add("berth", [&] { parallel_scan("scan", range, work); });
  lineup.add("kokkos", [&] { Kokkos::parallel_scan("scan", range, work); });
  harness.compare(problem, lineup.contenders);
}

}  // namespace

void run_kokkos_suite(Harness& harness) {
  if (std::string const why = kokkos::start(harness.place()); !why.empty()) {
    throw Error("the suite kokkos needs another --space: " + why);
  }
  time_launch(harness, false);
  time_launch(harness, true);
  time_many_kernels(harness);
  time_chains(harness);
  time_ordinary_kernels(harness);
  int const largest = harness.place().threads == 0 ? 28 : 24;
  time_loops(harness, largest);
  for (int const log_items : {12, largest}) {
    time_total(harness, log_items);
    time_prefixes<Exclusive>(harness, "scan/int32", log_items);
    time_prefixes<Inclusive>(harness, "scan-inclusive/int32", log_items);
  }
}

}  // namespace berth::bench
