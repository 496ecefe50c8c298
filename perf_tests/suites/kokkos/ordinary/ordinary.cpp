// Times each ordinary kernel with no hint, once tuned, and as Kokkos launches it.

#include "suites/kokkos/ordinary/ordinary.hpp"

#include <chrono>
#include <cmath>
#include <cstddef>
#include <string>

#include "harness/cache_off.hpp"
#include "suites/kokkos/ordinary/workload.hpp"

namespace berth::bench {
namespace ordinary {
namespace {

struct FillRandomly {
  Reals out;
  unsigned seed;

  KOKKOS_FUNCTION void operator()(int i) const {
    out(i) = 1 + scrambled(static_cast<unsigned>(i) + scrambled(seed)) * 0x1p-32;
  }
};

/// Allows for another order of additions.
KOKKOS_FUNCTION bool agree(double value, double expected) {
  return Kokkos::abs(value - expected) <= 1e-9 * (1 + Kokkos::abs(expected));
}

struct CountMistakes {
  Reals out;
  Reals expected;

  KOKKOS_FUNCTION void operator()(int i, int& count) const {
    count += agree(out(i), expected(i)) ? 0 : 1;
  }
};

double launch_on_zeros(Workload const& work, std::string const& label, Launcher launcher) {
  Kokkos::deep_copy(kokkos::instance(), work.out, 0);
  double const result = work.launch(label, launcher);
  kokkos::instance().fence();
  return result;
}

/// Gives the online tuner its launches, and returns how many those were.
int let_tuner_learn(Workload const& work, std::string const& label) {
  constexpr int most_launches = 2'000;
  auto const end = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  int launches = 0;
  for (; launches < most_launches && std::chrono::steady_clock::now() < end; ++launches) {
    work.launch(label, Launcher::tuned);
    if (launches % 8 == 7) kokkos::instance().fence();
  }
  return launches;
}

void time_kernel(Harness& harness, std::string const& name, Workload const& work) {
  double const expected_result = launch_on_zeros(work, name, Launcher::kokkos);
  Reals const expected = zeros(work.out.extent_int(0));
  Kokkos::deep_copy(expected, work.out);
  auto const contender = [&](std::string const& title, Launcher launcher) {
    auto const check = [&, launcher] {
      double const result = launch_on_zeros(work, name, launcher);
      int mistakes = 0;
      Kokkos::parallel_reduce("check", range(expected.extent_int(0)),
                              CountMistakes{work.out, expected}, mistakes);
      return mistakes == 0 && agree(result, expected_result) ? "" : "it differs from Kokkos's";
    };
    return Contender{title, [&, launcher] { work.launch(name, launcher); }, check};
  };
  Contender tuned = contender("berth/tuned", Launcher::tuned);
  if (harness.options().variants) {
    tuned.remark = "after " + std::to_string(let_tuner_learn(work, name)) + " launches";
  }
  harness.compare({.name = name, .clock = Clock::wall}, {contender("berth", Launcher::berth), tuned,
                                                         contender("kokkos", Launcher::kokkos)});
}

}  // namespace

Reals zeros(int count) {
  Reals const out("reals", static_cast<std::size_t>(count));
  return out;
}

Reals random_reals(int count, unsigned seed) {
  Reals const out = zeros(count);
  Kokkos::parallel_for("fill", range(count), FillRandomly{out, seed});
  return out;
}

Indices indices(int count, std::function<int(int)> const& index) {
  Indices const out("indices", static_cast<std::size_t>(count));
  auto const on_host = Kokkos::create_mirror_view(out);
  for (int i = 0; i < count; ++i) on_host(i) = index(i);
  Kokkos::deep_copy(out, on_host);
  return out;
}

}  // namespace ordinary

void time_ordinary_kernels(Harness& harness) {
  CacheOff const off;
  for (auto const& kernels :
       {ordinary::loops(), ordinary::boxes(), ordinary::reductions_and_scans()}) {
    for (auto const& [kind_and_name, prepare] : kernels) {
      std::string const name = "ordinary/" + kind_and_name;
      if (harness.wants(name)) ordinary::time_kernel(harness, name, prepare());
    }
  }
}

}  // namespace berth::bench
