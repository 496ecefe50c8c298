// A file of a target that links Kokkos, which does not include it.

#if defined(BERTH_HAS_OPENMP) || defined(KOKKOS_VERSION)
#error "a file without Kokkos got Berth or Kokkos"
#endif

extern int y1;  // <cmath> declares a function of this name.
