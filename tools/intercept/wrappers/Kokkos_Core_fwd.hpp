// This folder comes first on the include path of an intercepted target, so that a file gets Berth
// only if it includes Kokkos. Kokkos includes this header before it defines any launch.
#pragma GCC system_header

#include_next <Kokkos_Core_fwd.hpp>

#include <berth/tools/intercept/overloads.hpp>
