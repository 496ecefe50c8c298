// Values for reductions and scans.
#pragma once

#include <cstdint>

#include "support/random_hints.hpp"

namespace berth::test {

/// Aligned to one byte, so no size is a multiple of anything by luck.
template <int Size>
struct Bytes {
  std::uint8_t bytes[Size]{};

  static BERTH_FUNCTION Bytes of(std::int64_t item) {
    Bytes value;
    std::uint32_t const bits = noise(item);
    for (unsigned i = 0; i < Size; ++i)
      value.bytes[i] = static_cast<std::uint8_t>(bits * (2 * i + 1) >> 24);
    return value;
  }

  BERTH_FUNCTION Bytes& operator+=(Bytes const& other) {
    for (int i = 0; i < Size; ++i) bytes[i] = static_cast<std::uint8_t>(bytes[i] + other.bytes[i]);
    return *this;
  }

  friend bool operator==(Bytes const&, Bytes const&) = default;
};

/// `Count` maps `x -> a * x + b`. `+=` composes them, which does not commute.
template <int Count = 1>
struct Affine {
  struct Map {
    std::uint32_t a = 1;
    std::uint32_t b = 0;

    friend bool operator==(Map const&, Map const&) = default;
  };
  Map maps[Count]{};

  static BERTH_FUNCTION Affine of(std::int64_t item) {
    Affine value;
    for (unsigned i = 0; i < Count; ++i) value.maps[i] = {noise(item, i) | 1, noise(item, i + 99)};
    return value;
  }

  BERTH_FUNCTION Affine& operator+=(Affine const& then) {
    for (int i = 0; i < Count; ++i) {
      maps[i] = {then.maps[i].a * maps[i].a, then.maps[i].a * maps[i].b + then.maps[i].b};
    }
    return *this;
  }

  friend bool operator==(Affine const&, Affine const&) = default;
};

/// The items `[begin, end)`, joined by a plain loop.
template <class T>
BERTH_FUNCTION T serial_sum(std::int64_t begin, std::int64_t end) {
  T sum{};
  for (auto i = begin; i < end; ++i) sum += T::of(i);
  return sum;
}

}  // namespace berth::test
