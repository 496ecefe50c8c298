// Host-only code that a launch on Kokkos's GPU must reject, as in misuse/host_only.cpp.

#include <berth/kokkos.hpp>

// NOLINTBEGIN(misc-use-internal-linkage,readability-convert-member-functions-to-static)

struct HostOnlyLoop {
  void operator()(int /*i*/) const {}
};
struct HostOnlyReduction {
  void operator()(int /*i*/, int& /*sum*/) const {}
};
struct HostOnlyScan {
  void operator()(int /*i*/, int& /*sum*/, bool /*final*/) const {}
};
struct HostOnlyReducer : Kokkos::Max<int> {
  using reducer = HostOnlyReducer;
  using Max::Max;
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): that is the misuse
  void join(int& /*into*/, int const& /*from*/) const {}
};

struct Sound {
  KOKKOS_FUNCTION void operator()(int /*i*/, int& /*value*/) const {}
};

void launch_all() {
  Kokkos::RangePolicy<> const range(0, 1);
  int sum = 0;
  berth::parallel_for(range, HostOnlyLoop{});
  berth::parallel_reduce(range, HostOnlyReduction{}, sum);
  berth::parallel_scan(range, HostOnlyScan{}, sum);
  berth::parallel_reduce(range, Sound{}, HostOnlyReducer(sum));
}

// NOLINTEND(misc-use-internal-linkage,readability-convert-member-functions-to-static)
