#pragma once

#include <array>
#include <cstddef>
#include <string>

#include <Kokkos_Core.hpp>

#include <berth/backends/kokkos/internals/version.hpp>
#include <berth/core/request.hpp>

namespace berth::detail::kokkos {

/// From version 5 on, Kokkos ends a program that launches before `initialize` or after `finalize`.
template <class Original>
void check_initialised([[maybe_unused]] Pattern pattern, [[maybe_unused]] std::string const& label,
                       [[maybe_unused]] Original const& policy) {
#if BERTH_KOKKOS_CHECKED && KOKKOS_VERSION >= 50000
  constexpr std::array calls{"parallel_for", "parallel_reduce", "parallel_scan"};
  Kokkos::Impl::CheckUsage<Kokkos::Impl::UsageRequires::insideExecEnv>::check(
      calls.at(static_cast<std::size_t>(pattern)), policy, label.c_str());
#endif
}

}  // namespace berth::detail::kokkos
