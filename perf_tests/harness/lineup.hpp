#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/harness.hpp"
#include "suites/kokkos/kokkos_peer.hpp"

namespace berth::bench {

/// The contenders of one case, which launch on one stream and write the same output.
template <class Space>
struct Lineup {
  Space space;
  std::function<void()> clear;
  std::function<bool()> correct;
  std::vector<Contender> contenders{};

  Contender& add(std::string const& name, std::function<void()> const& launch) {
    auto const check = [launch, this] {
      clear();
      space.fence();
      launch();
      space.fence();
      return correct() ? "" : "the output is wrong";
    };
    return contenders.emplace_back(Contender{name, launch, check});
  }

  template <class Launch>
  void add_kokkos([[maybe_unused]] Launch launch) {
#if BERTH_BENCH_KOKKOS
    add("kokkos", launch).unsupported = kokkos::start(detail::place_of(space));
#endif
  }
};

}  // namespace berth::bench
