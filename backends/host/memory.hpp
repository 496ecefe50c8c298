// The memory of the spaces that run on the host.
#pragma once

#include <cstddef>
#include <cstring>
#include <new>

#include <berth/backends/memory/buffer.hpp>

namespace berth::detail {

template <class Space>
struct HostMemory {
  static void* allocate(Space const& /*space*/, std::size_t bytes) {
    void* const memory = ::operator new(bytes, std::align_val_t{buffer_alignment}, std::nothrow);
    if (memory == nullptr) fail("out of host memory: cannot allocate ", bytes, " bytes");
    return memory;
  }

  static void deallocate(Space const& /*space*/, void* memory) noexcept {
    ::operator delete(memory, std::align_val_t{buffer_alignment});
  }

  static void zero(Space const& /*space*/, void* memory, std::size_t bytes) {
    std::memset(memory, 0, bytes);
  }

  static void copy(Space const& /*space*/, void* to, void const* from, std::size_t bytes) {
    std::memmove(to, from, bytes);
  }
};

}  // namespace berth::detail
