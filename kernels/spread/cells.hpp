// The values in a grid, real or complex, and how kernels move them.
#pragma once

#include <cstddef>
#include <type_traits>

#include <berth/extend.hpp>

namespace berth::detail::spread {

/// An array that an `int` indexes. It is aligned so that a GPU moves up to 16 bytes of it at once.
template <class T, int Size, std::size_t Alignment = alignof(T)>
struct alignas(Alignment) FixedArray {
  T items[static_cast<std::size_t>(Size)];

  BERTH_INLINE_FUNCTION constexpr T& operator[](int i) { return items[i]; }
  BERTH_INLINE_FUNCTION constexpr T const& operator[](int i) const { return items[i]; }
};

/// A real number, or the two parts of a complex one.
template <class Real, int Parts>
using Cell = FixedArray<Real, Parts, Parts * sizeof(Real)>;

/// From a Cell to the user's type of value, or back.
template <class To, class From>
  requires(sizeof(To) == sizeof(From))
BERTH_INLINE_FUNCTION To converted(From const& from) {
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

template <class To, class From>
BERTH_INLINE_FUNCTION To& viewed_as(From* address) {
  return *reinterpret_cast<To*>(address);
}

template <class Real, int Parts, std::size_t Alignment>
BERTH_INLINE_FUNCTION auto operator*(FixedArray<Real, Parts, Alignment> cell, Real factor) {
  for (int part = 0; part < Parts; ++part) cell[part] *= factor;
  return cell;
}

template <class Real, int Parts, std::size_t Alignment>
BERTH_INLINE_FUNCTION void operator+=(FixedArray<Real, Parts, Alignment>& sum,
                                      FixedArray<Real, Parts, Alignment> const& cell) {
  for (int part = 0; part < Parts; ++part) sum[part] += cell[part];
}

template <class Real, int Parts, std::size_t Alignment>
BERTH_INLINE_FUNCTION bool is_zero(FixedArray<Real, Parts, Alignment> const& cell) {
  return cell[0] == 0 && cell[Parts - 1] == 0;
}

template <class Real, int Parts, std::size_t Alignment>
BERTH_INLINE_FUNCTION void add_parts(FixedArray<Real, Parts, Alignment>* sum,
                                     FixedArray<Real, Parts, Alignment> const& cell) {
  for (int part = 0; part < Parts; ++part) atomic_add(&(*sum)[part], cell[part]);
}

/// Asks for a cell of the grid to be brought into the device's cache, and does not wait for it.
BERTH_INLINE_FUNCTION void prefetch([[maybe_unused]] void const* cell) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(cell)));
#endif
}

/// Adds atomically to a cell that is not in scratch memory.
template <class Real, int Parts, std::size_t Alignment>
BERTH_INLINE_FUNCTION void add_to_grid(FixedArray<Real, Parts, Alignment>* sum,
                                       FixedArray<Real, Parts, Alignment> const& cell) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if constexpr (std::is_same_v<Real, float> && Parts == 2) {
    asm volatile("red.global.add.v2.f32 [%0], {%1, %2};"
                 :
                 : "l"(__cvta_generic_to_global(sum)), "f"(cell[0]), "f"(cell[1]));
    return;
  }
#endif
  add_parts(sum, cell);
}

}  // namespace berth::detail::spread
