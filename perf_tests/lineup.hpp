#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/timing.hpp"
#include "harness.hpp"
#include "peers.hpp"

namespace berth::bench {

/// The contenders of one case. A sample is a batch of launches and one fence.
template <class Space>
struct Lineup {
  Space space;
  int batch;
  std::function<void()> clear;
  std::function<bool()> correct;
  std::vector<Contender> contenders{};

  template <class Launch, class Fence>
  void add(std::string const& name, Launch launch, Fence fence) {
    contenders.push_back({.name = name,
                          .run =
                              [=, this] {
                                return apps::seconds_for([&] {
                                         for (int i = 0; i < batch; ++i) launch();
                                         fence();
                                       }) /
                                       batch;
                              },
                          .check =
                              [=, this] {
                                clear();
                                space.fence();
                                launch();
                                fence();
                                return correct() ? "" : "the output is wrong";
                              }});
  }

  template <class Launch>
  void add(std::string const& name, Launch launch) {
    add(name, launch, [this] { space.fence(); });
  }

  template <class Launch>
  void add_kokkos([[maybe_unused]] Launch launch) {
#if BERTH_BENCH_KOKKOS
    add("kokkos", launch, kokkos::fence);
    contenders.back().unsupported = kokkos::start(Space::name());
#endif
  }
};

}  // namespace berth::bench
