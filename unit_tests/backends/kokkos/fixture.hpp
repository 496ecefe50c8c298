// The tests run on Kokkos's default execution space. nvcc takes no KOKKOS_LAMBDA in the body of a
// test, so those stand in functions of their own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include <berth/kokkos.hpp>

#include "support/errors.hpp"

namespace berth::test {

using Exec = Kokkos::DefaultExecutionSpace;
using HostExec = Kokkos::DefaultHostExecutionSpace;
using Ints = Kokkos::View<int*>;

template <class... Traits>
using KokkosRange = Kokkos::RangePolicy<Exec, Traits...>;

inline constexpr bool on_gpu = !std::is_same_v<Exec, HostExec>;

/// Whether Berth makes the launches on this space itself.
template <class Space = Exec>
bool is_berths() {
  std::string_view const name = Space::name();
  return name == "Serial" || name == "OpenMP" || name == "Cuda";
}

class WithKokkos : public ::testing::Test {
 protected:
  void SetUp() override {
#if defined(KOKKOS_ENABLE_CUDA)
    if (Cuda::device_count() == 0) GTEST_SKIP() << "no GPU is present";
#endif
    if (!Kokkos::is_initialized()) Kokkos::initialize();
  }
};

struct KokkosEnd : ::testing::Environment {
  void TearDown() override {
    if (Kokkos::is_initialized()) Kokkos::finalize();
  }
};

inline auto const* const kokkos_end = ::testing::AddGlobalTestEnvironment(new KokkosEnd);

template <class View>
auto values_of(View const& view) {
  auto const mirror = Kokkos::create_mirror_view(view);
  Kokkos::deep_copy(mirror, view);
  return std::vector<typename View::non_const_value_type>(mirror.data(),
                                                          mirror.data() + mirror.size());
}

inline TuneOptions in_brief() {
  return {.measure = {.budget_seconds = 0.2, .batch_seconds = 1e-5, .warm_up_seconds = 0},
          .retune = true};
}

/// Writes each launch as "kind label;", where the semicolon is its end.
struct Listener {
  static inline std::string heard;

  template <unsigned char kind>
  static void begin(char const* label, std::uint32_t /*device*/, std::uint64_t* event) {
    heard += std::string{char{kind}, ' '} + label;
    *event = kind;
  }

  template <unsigned char kind>
  static void end(std::uint64_t event) {
    heard += event == kind ? ";" : "?";
  }

  static void listen(bool on) {
    namespace tools = Kokkos::Tools::Experimental;
    tools::set_begin_parallel_for_callback(on ? &begin<'f'> : nullptr);
    tools::set_end_parallel_for_callback(on ? &end<'f'> : nullptr);
    tools::set_begin_parallel_reduce_callback(on ? &begin<'r'> : nullptr);
    tools::set_end_parallel_reduce_callback(on ? &end<'r'> : nullptr);
    tools::set_begin_parallel_scan_callback(on ? &begin<'s'> : nullptr);
    tools::set_end_parallel_scan_callback(on ? &end<'s'> : nullptr);
  }
};

struct Visit {
  Ints visits;

  KOKKOS_FUNCTION void operator()(int i) const { Kokkos::atomic_add(&visits(i), 1); }
};

/// Adds up the indices, and in a scan stores what came before each.
struct AddIndices {
  Kokkos::View<std::int64_t*> before{};

  KOKKOS_FUNCTION void operator()(int i, std::int64_t& sum) const { sum += i; }
  KOKKOS_FUNCTION void operator()(int i, std::int64_t& sum, bool final) const {
    if (final && before.size() > 0) before(i) = sum;
    sum += i;
  }
};

}  // namespace berth::test
