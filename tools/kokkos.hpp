// Berth for Kokkos's policies, reducers and Views: see docs/kokkos.md. Link Berth::kokkos.
#pragma once

#include <berth/backends/kokkos/dispatch.hpp>
#include <berth/backends/kokkos/views.hpp>
#include <berth/tools/berth.hpp>
