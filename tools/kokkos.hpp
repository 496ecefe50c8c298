// Berth for Kokkos's policies, reducers and Views: see docs/kokkos.md. Link Berth::kokkos.
#pragma once

// In an intercepted file, this brings in most of the headers below, which must not be under way.
#include <Kokkos_Core.hpp>

#include <berth/backends/kokkos/dispatch.hpp>
#include <berth/backends/kokkos/internals/nested_ranges.hpp>
#include <berth/backends/kokkos/views.hpp>
#include <berth/tools/berth.hpp>
