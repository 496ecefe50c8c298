#if defined(BERTH_HAS_OPENMP) || defined(KOKKOS_VERSION)
#error "a file in C got Berth or Kokkos"
#endif

int in_c(int class) {
  return class + 1;
}
