// How host threads add to a grid that they share.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <thread>

namespace berth::detail::spread {

/// Locks one address range of the grid at a time. A tile can then be added with vector
/// instructions, where atomics would add a number at a time.
class StripedLock {
 public:
  static constexpr std::uintptr_t stretch_bytes = 1 << 14;

  StripedLock() = default;
  StripedLock(StripedLock const&) = delete;
  StripedLock& operator=(StripedLock const&) = delete;
  ~StripedLock() { release(); }

  template <class Real>
  void add(Real* to, Real const* from, std::int64_t size) {
    while (size > 0) {
      auto const address = reinterpret_cast<std::uintptr_t>(to);
      hold(address / stretch_bytes);
      auto const room = (stretch_bytes - address % stretch_bytes) / sizeof(Real);
      auto const now = std::min(size, static_cast<std::int64_t>(room));
      for (std::int64_t i = 0; i < now; ++i) to[i] += from[i];
      to += now;
      from += now;
      size -= now;
    }
  }

 private:
  struct alignas(64) Flag {
    std::atomic<bool> taken;
  };

  void hold(std::uintptr_t stretch) {
    static std::array<Flag, 1021> flags{};  // A prime, so that planes do not share them.
    Flag& flag = flags[stretch % flags.size()];
    if (held_ == &flag) return;
    release();
    for (int tries = 0; flag.taken.load(std::memory_order_relaxed) ||
                        flag.taken.exchange(true, std::memory_order_acquire);) {
      if (++tries % 4096 == 0) std::this_thread::yield();
    }
    held_ = &flag;
  }

  void release() {
    if (held_ != nullptr) held_->taken.store(false, std::memory_order_release);
  }

  Flag* held_ = nullptr;
};

}  // namespace berth::detail::spread
