// Random numbers for the inputs of the spread suite, the same on every execution space.
#pragma once

#include <cstdint>

#include <berth/berth.hpp>

namespace berth::bench {

/// Number `position` of SplitMix64's sequence, from 0 up to 1.
BERTH_INLINE_FUNCTION double split_mix(std::uint64_t position) {
  std::uint64_t bits = position * 0x9E3779B97F4A7C15U;
  bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ bits >> 27U) * 0x94D049BB133111EBU;
  return static_cast<double>((bits ^ bits >> 31U) >> 11U) * 0x1p-53;
}

}  // namespace berth::bench
