// <Kokkos_Core.hpp> includes this header last. A wrapper of that one itself would be passed over by
// the libraries that are installed beside it and include it in quotes.
#pragma GCC system_header

#include_next <Kokkos_AcquireUniqueTokenImpl.hpp>

#include <berth/tools/intercept/launch.hpp>
