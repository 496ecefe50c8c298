// One part of the tiny kernels: BERTH_BENCH_KERNELS of them, from BERTH_BENCH_FIRST_KERNEL on.

#include "suites/kokkos/tiny_kernels.hpp"

#include <utility>

#include <berth/kokkos.hpp>

#include "suites/kokkos/kokkos_instance.hpp"

namespace berth::bench {
namespace {

using Range = Kokkos::RangePolicy<Kokkos::DefaultExecutionSpace>;
using Integers = Kokkos::View<int*>;

/// A kernel for each `Factor`, so that the output shows which one ran.
template <int Factor>
struct Multiples {
  Integers out;
  int first;

  KOKKOS_FUNCTION void operator()(int i) const { out(first + i) = Factor * (i + 1); }
};

template <int Factor>
struct Launches {
  static Range range() { return {kokkos::instance(), 0, tiny_kernel_items}; }

  static void plain(std::string const& label, Integers const& out, int first) {
    parallel_for(label, range(), Multiples<Factor>{out, first});
  }
  static void tuned(std::string const& label, Integers const& out, int first) {
    parallel_for(label, prefer(range(), Tuned{}), Multiples<Factor>{out, first});
  }
  static void by_kokkos(std::string const& label, Integers const& out, int first) {
    Kokkos::parallel_for(label, range(), Multiples<Factor>{out, first});
  }

  static constexpr TinyKernel all() { return {Factor, &plain, &tuned, &by_kokkos}; }
};

template <int... Index>
bool add_kernels(std::integer_sequence<int, Index...> /*indices*/) {
  tiny_kernels().insert(tiny_kernels().end(),
                        {Launches<BERTH_BENCH_FIRST_KERNEL + Index>::all()...});
  return true;
}

[[maybe_unused]] bool const added =
    add_kernels(std::make_integer_sequence<int, BERTH_BENCH_KERNELS>{});

}  // namespace
}  // namespace berth::bench
