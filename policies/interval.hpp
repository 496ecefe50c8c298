// A checked run of indices: the domain of a range, and one side of a box.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <berth/core/request.hpp>
#include <berth/core/support/integers.hpp>
#include <berth/core/support/portability.hpp>

namespace berth::detail {

/// The index type for two bounds: theirs, or int64_t if they differ.
template <class Begin, class End>
using IndexFor = std::conditional_t<std::is_same_v<Begin, End>, Begin, std::int64_t>;

/// `begin + offset`, where the sum fits `Index` but `offset` alone may not.
template <class Index, class Offset>
BERTH_INLINE_FUNCTION constexpr Index advance(Index begin, Offset offset) {
  using Unsigned = std::make_unsigned_t<Index>;
  return static_cast<Index>(static_cast<Unsigned>(begin) + static_cast<Unsigned>(offset));
}

template <Integer Index>
struct Interval {
  Index begin{};
  std::int64_t size = 0;

  /// Throws Error if a bound does not fit `Index`, or if `last` is before `first`.
  static constexpr Interval between(Integer auto first, Integer auto last) {
    auto const begin = checked<Index>("to fit the index type, the begin", first);
    auto const end = checked<Index>("to fit the index type, the end", last);
    if (end < begin) fail("the end (", end, ") is before the begin (", begin, ")");
    using Unsigned = std::make_unsigned_t<Index>;
    auto const size =
        static_cast<Unsigned>(static_cast<Unsigned>(end) - static_cast<Unsigned>(begin));
    return {begin, checked<std::int64_t>("the number of indices", size, 0)};
  }

  [[nodiscard]] constexpr Index end() const { return advance(begin, size); }
  [[nodiscard]] constexpr LaunchRequest request() const { return {.items = size}; }
};

}  // namespace berth::detail
