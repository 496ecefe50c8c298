// Host memory that a thread keeps from one launch to the next.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>

#include <berth/backends/host/memory.hpp>

namespace berth::detail {

/// Borrows this thread's `T`, which keeps its allocations from one launch to the next. A launch
/// from inside a functor finds it taken, and gets a new one.
template <class T>
class Recycled {
 public:
  Recycled()
      : held_(spare().object != nullptr ? std::exchange(spare().object, nullptr) : new T()) {}
  Recycled(Recycled const&) = delete;
  Recycled& operator=(Recycled const&) = delete;
  ~Recycled() {
    if (spare().thread_ends || spare().object != nullptr) return;
    thread_local AtThreadEnd const cleanup;
    spare().object = held_.release();
  }

  T* operator->() const { return held_.get(); }
  T& operator*() const { return *held_; }

 private:
  /// It has no destructor, so a launch from a static or thread-local destructor can still use it.
  struct Spare {
    T* object = nullptr;
    bool thread_ends = false;
  };

  struct AtThreadEnd {
    AtThreadEnd() = default;
    AtThreadEnd(AtThreadEnd const&) = delete;
    AtThreadEnd& operator=(AtThreadEnd const&) = delete;
    ~AtThreadEnd() {
      spare().thread_ends = true;
      delete std::exchange(spare().object, nullptr);
    }
  };

  static Spare& spare() {
    constinit thread_local Spare kept{};
    return kept;
  }

  std::unique_ptr<T> held_;
};

/// Bytes that grow when they must. Each use derives its own type, and so has its own spare.
class HostArena {
 public:
  /// Unset memory, valid until the next call. Throws Error if there is not enough.
  std::byte* reserve(std::int64_t bytes) {
    if (auto const needed = static_cast<std::size_t>(bytes) + 1; needed > size_) {
      // With room to grow, so that a need that rises at each step seldom allocates.
      std::size_t const size = std::max(needed, size_ + size_ / 4);
      memory_.reset();
      size_ = 0;
      memory_.reset(Memory::allocate({}, size));
      size_ = size;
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
