#pragma once

#include <Kokkos_Core.hpp>

namespace berth::bench::kokkos {

/// The instance that `start` made. Throws Error if there is none.
Kokkos::DefaultExecutionSpace const& instance();

}  // namespace berth::bench::kokkos
