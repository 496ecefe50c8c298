// Only this folder uses what is not in Kokkos's public API. This file says for which versions that
// has been checked. With any other, Berth does without it.
#pragma once

#include <Kokkos_Macros.hpp>

// cmake/BerthInterceptBinding.cmake has the same versions.
#if !defined(BERTH_KOKKOS_CHECKED)
#if KOKKOS_VERSION / 100 == 304 || (KOKKOS_VERSION >= 40200 && KOKKOS_VERSION < 50100)
#define BERTH_KOKKOS_CHECKED 1
#else
#define BERTH_KOKKOS_CHECKED 0
#endif
#endif
