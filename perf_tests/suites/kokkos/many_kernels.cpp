// The cost of a launch in a program that goes through many different tiny kernels, where what a
// library remembers of one kernel may be gone by its next launch.

#include "suites/kokkos/many_kernels.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <berth/kokkos.hpp>

#include "harness/cache_off.hpp"
#include "suites/kokkos/kokkos_instance.hpp"

namespace berth::bench {
namespace {

using Range = Kokkos::RangePolicy<Kokkos::DefaultExecutionSpace>;
using Integers = Kokkos::View<int*>;

constexpr int compiled_kernels = BERTH_BENCH_KERNELS;
constexpr int items = 256;

/// A kernel for each `Factor`, so that the output shows which one ran.
template <int Factor>
struct Multiples {
  Integers out;
  int first;

  KOKKOS_FUNCTION void operator()(int i) const { out(first + i) = Factor * (i + 1); }
};

using Launch = void (*)(std::string const& label, Integers const& out, int first);

/// The ways to launch one kernel.
struct Kernel {
  Launch plain;
  Launch tuned;
  Launch by_kokkos;
};

template <int Factor>
struct Launches {
  static Range range() { return {kokkos::instance(), 0, items}; }

  static void plain(std::string const& label, Integers const& out, int first) {
    parallel_for(label, range(), Multiples<Factor>{out, first});
  }
  static void tuned(std::string const& label, Integers const& out, int first) {
    parallel_for(label, prefer(range(), Tuned{}), Multiples<Factor>{out, first});
  }
  static void by_kokkos(std::string const& label, Integers const& out, int first) {
    Kokkos::parallel_for(label, range(), Multiples<Factor>{out, first});
  }
};

template <int... Index>
constexpr std::array<Kernel, sizeof...(Index)> make_kernels(std::integer_sequence<int, Index...>) {
  return {Kernel{&Launches<Index + 1>::plain, &Launches<Index + 1>::tuned,
                 &Launches<Index + 1>::by_kokkos}...};
}

constexpr auto kernels = make_kernels(std::make_integer_sequence<int, compiled_kernels>{});

/// Launches that follow each other in a cycle. Each has its own label and its own part of the
/// output. Beyond the compiled kernels, they start again with the first.
class Cycle {
 public:
  Cycle(std::string const& name, int length)
      : out_("out", static_cast<std::size_t>(length) * items) {
    labels_.reserve(static_cast<std::size_t>(length));
    for (int i = 0; i < length; ++i) labels_.push_back(name + "/" + std::to_string(i));
  }

  /// A run is the next launch, so the time is that of one. Before its check, the contender goes
  /// through the whole cycle `rounds` times.
  [[nodiscard]] Contender contender(std::string const& name, Launch Kernel::* way,
                                    int rounds = 0) const {
    auto const run = [this, way, next = std::size_t{0}]() mutable {
      launch(way, next);
      if (++next == labels_.size()) next = 0;
    };
    auto const check = [this, way, rounds] {
      for (int round = 0; round < rounds; ++round) launch_all(way);
      Kokkos::deep_copy(out_, -1);
      launch_all(way);
      return mistake();
    };
    return {name, run, check};
  }

 private:
  void launch(Launch Kernel::* way, std::size_t step) const {
    (kernels[step % kernels.size()].*way)(labels_[step], out_, static_cast<int>(step) * items);
  }

  void launch_all(Launch Kernel::* way) const {
    for (std::size_t step = 0; step < labels_.size(); ++step) launch(way, step);
    kokkos::instance().fence();
  }

  [[nodiscard]] std::string mistake() const {
    auto const out = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, out_);
    for (int i = 0; i < out.extent_int(0); ++i) {
      int const step = i / items;
      if (out(i) != (step % compiled_kernels + 1) * (i % items + 1)) {
        return "the output of launch " + std::to_string(step) + " is wrong";
      }
    }
    return {};
  }

  Integers out_;
  std::vector<std::string> labels_;
};

}  // namespace

void time_many_kernels(Harness& harness) {
  // The tuner's search takes several hundred launches of each label, too many for a long cycle.
  constexpr int most_rounds = 2'000;
  constexpr int most_launches = 1'000'000;
  CacheOff const off;
  for (int const length : {1, 128, 1'024, 10'000}) {
    std::string name = "many/" + std::to_string(length);
    if (length > compiled_kernels) name += "-labels-of-" + std::to_string(compiled_kernels);
    if (!harness.wants(name)) continue;
    Cycle const cycle(name, length);
    int const rounds = std::min(most_rounds, most_launches / length);
    Contender tuned = cycle.contender("berth/tuned", &Kernel::tuned, rounds);
    tuned.remark = "after " + std::to_string(rounds) + " launches of each";
    harness.compare({.name = name, .clock = Clock::wall},
                    {cycle.contender("berth", &Kernel::plain), tuned,
                     cycle.contender("kokkos", &Kernel::by_kokkos)});
  }
}

}  // namespace berth::bench
