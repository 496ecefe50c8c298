// A quick hash of several numbers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace berth::detail {

/// A polynomial in the numbers. The powers are constants, so no product waits for another. All
/// bits of the result depend on all numbers.
template <class... Numbers>
constexpr std::size_t mixed_hash(Numbers... numbers) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  std::uint64_t power = 1;
  std::uint64_t hash = 0;
  ((hash += static_cast<std::uint64_t>(numbers) * (power *= golden_ratio)), ...);
  return static_cast<std::size_t>(hash ^ (hash >> 32));
}

}  // namespace berth::detail
