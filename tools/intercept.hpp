// Sends every top-level Kokkos::parallel_for, _reduce and _scan of a file through Berth: see
// docs/interception.md. It must come before Kokkos's headers, as with `-include
// berth/intercept.hpp`. It does nothing in C, or in a file that cannot find Kokkos.
#pragma once

#if defined(__cplusplus) && defined(__has_include)
#if __has_include(<Kokkos_Core.hpp>)

#if defined(KOKKOS_PARALLEL_HPP) && !defined(BERTH_DETAIL_INTERCEPTS)
#error "berth: include <berth/intercept.hpp> before any of Kokkos's headers"
#endif

#include <berth/tools/intercept/overloads.hpp>

// Kokkos's calls to itself see only the overloads that are declared before them.
#include <Kokkos_Core.hpp>

#include <berth/tools/intercept/launch.hpp>

#endif
#endif
