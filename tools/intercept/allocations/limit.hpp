// How much freed device memory an intercepted program keeps.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace berth::detail {

inline constexpr std::size_t default_allocation_cache_bytes = std::size_t{256} << 20;

/// Reads a value of BERTH_ALLOCATION_CACHE_MIB as bytes. None if it is not a count.
std::optional<std::size_t> parse_allocation_cache_limit(std::string_view mebibytes);

/// What that variable says, but 0 while a rule gives every launch to Kokkos.
std::size_t allocation_cache_limit();

}  // namespace berth::detail
