// The cost of a launch in a program that goes through many different tiny kernels, where what a
// library remembers of one kernel may be gone by its next launch.

#include "suites/kokkos/many_kernels.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "harness/cache_off.hpp"
#include "suites/kokkos/kokkos_instance.hpp"
#include "suites/kokkos/tiny_kernels.hpp"

namespace berth::bench {
namespace {

using Way = TinyKernel::Launch TinyKernel::*;

constexpr int items = tiny_kernel_items;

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
  [[nodiscard]] Contender contender(std::string const& name, Way way, int rounds = 0) const {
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
  static TinyKernel const& kernel_of(std::size_t step) {
    return tiny_kernels()[step % tiny_kernels().size()];
  }

  void launch(Way way, std::size_t step) const {
    (kernel_of(step).*way)(labels_[step], out_, static_cast<int>(step) * items);
  }

  void launch_all(Way way) const {
    for (std::size_t step = 0; step < labels_.size(); ++step) launch(way, step);
    kokkos::instance().fence();
  }

  [[nodiscard]] std::string mistake() const {
    auto const out = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, out_);
    for (int i = 0; i < out.extent_int(0); ++i) {
      int const step = i / items;
      if (out(i) != kernel_of(static_cast<std::size_t>(step)).factor * (i % items + 1)) {
        return "the output of launch " + std::to_string(step) + " is wrong";
      }
    }
    return {};
  }

  Kokkos::View<int*> out_;
  std::vector<std::string> labels_;
};

}  // namespace

void time_many_kernels(Harness& harness) {
  // The tuner's search takes several hundred launches of each label, too many for a long cycle.
  constexpr int most_rounds = 2'000;
  constexpr int most_launches = 1'000'000;
  auto const compiled_kernels = std::ssize(tiny_kernels());
  CacheOff const off;
  for (int const length : {1, 128, 1'024, 10'000}) {
    std::string name = "many/" + std::to_string(length);
    if (length > compiled_kernels) name += "-labels-of-" + std::to_string(compiled_kernels);
    if (!harness.wants(name)) continue;
    Cycle const cycle(name, length);
    int const rounds = std::min(most_rounds, most_launches / length);
    Contender tuned = cycle.contender("berth/tuned", &TinyKernel::tuned, rounds);
    tuned.remark = "after " + std::to_string(rounds) + " launches of each";
    harness.compare({.name = name, .clock = Clock::wall},
                    {cycle.contender("berth", &TinyKernel::plain), tuned,
                     cycle.contender("kokkos", &TinyKernel::by_kokkos)});
  }
}

}  // namespace berth::bench
