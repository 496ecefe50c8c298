// Host memory that a thread keeps from one launch to the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#include <berth/backends/host/memory.hpp>

namespace berth::detail {

/// Borrows this thread's `T`, which keeps its allocations from one launch to the next. A launch
/// from inside a functor finds it taken, and gets a new one.
template <class T>
class Recycled {
 public:
  Recycled() : held_(spare() ? std::move(spare()) : std::make_unique<T>()) {}
  Recycled(Recycled const&) = delete;
  Recycled& operator=(Recycled const&) = delete;
  ~Recycled() { spare() = std::move(held_); }

  T* operator->() const { return held_.get(); }
  T& operator*() const { return *held_; }

 private:
  static std::unique_ptr<T>& spare() {
    thread_local std::unique_ptr<T> object;
    return object;
  }

  std::unique_ptr<T> held_;
};

/// Bytes that grow when they must. Each use derives its own type, and so has its own spare.
class HostArena {
 public:
  /// Unset memory, valid until the next call. Throws Error if there is not enough.
  std::byte* reserve(std::int64_t bytes) {
    if (auto const needed = static_cast<std::size_t>(bytes) + 1; needed > size_) {
      memory_.reset(Memory::allocate({}, needed));
      size_ = needed;
    }
    return static_cast<std::byte*>(memory_.get());
  }

 private:
  using Memory = HostMemory<std::nullptr_t>;

  struct Free {
    void operator()(void* memory) const { Memory::deallocate({}, memory); }
  };

  std::unique_ptr<void, Free> memory_;
  std::size_t size_ = 0;
};

}  // namespace berth::detail
