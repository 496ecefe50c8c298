#pragma once

#include <cstddef>
#include <cstdint>

namespace berth::detail {

/// SplitMix64. Unlike the standard library's distributions, it gives the same order everywhere.
class Random {
 public:
  /// A number in `[0, bound)`.
  std::size_t below(std::size_t bound) {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return static_cast<std::size_t>((bits ^ (bits >> 31)) % bound);
  }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace berth::detail
