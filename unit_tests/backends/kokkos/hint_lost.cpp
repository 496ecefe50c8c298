// Must not compile: Kokkos would drop the hint unseen.

#include <berth/kokkos.hpp>

#if !defined(__clang_analyzer__)
void lose_a_hint() {
  auto const policy = berth::prefer(Kokkos::RangePolicy<>(0, 10), berth::DesiredOccupancy{25});
  Kokkos::parallel_for("lost", policy, [](int /*i*/) {});
}
#endif
