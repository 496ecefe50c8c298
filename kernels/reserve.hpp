// Sizes a Buffer that is used again and again.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include <berth/extend.hpp>

namespace berth::detail::buffers {

/// Makes `buffer` hold from `size` elements to twice as many, whose values are then unset. A buffer
/// that grows gets room to spare, so that a size that creeps upwards seldom allocates.
template <class T, class Space>
void reserve(Buffer<T, Space>& buffer, Integer auto size) {
  auto const needed = extend::checked<std::size_t>("the size of a Buffer", size, 0);
  std::size_t const held = buffer.size();
  if (held >= needed && held - needed <= needed) return;
  Space const space = buffer.space();
  buffer = Buffer<T, Space>(space, 0);  // Freed first, so that the two are never held together.
  buffer = Buffer<T, Space>(space, held < needed ? std::max(needed, held + held / 4) : needed,
                            Uninitialized{});
}

/// As `reserve`, but it never gives memory back.
template <class T, class Space>
void grow(Buffer<T, Space>& buffer, Integer auto size) {
  if (std::cmp_less(buffer.size(), size)) reserve(buffer, size);
}

}  // namespace berth::detail::buffers
