// The file of a target that does not link Kokkos.

#if defined(BERTH_INTERCEPT) || (__cplusplus != 201103L && !defined(__clang_analyzer__))
#error "a target without Kokkos was changed"
#endif
